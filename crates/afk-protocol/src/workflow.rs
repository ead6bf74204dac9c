//! A workflow as a run holds it, with every file read and every name resolved, and the record of going through one.

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::CheckResult;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Workflow {
    pub name: String,
    pub course: Course,
    /// The one named [`Role::MAIN`] is always there.
    pub roles: BTreeMap<String, Role>,
    /// Turns of an agent.
    pub max_steps: u32,
    /// The workflow's own, besides those that are built in.
    pub stop_reasons: Vec<StopReason>,
}

impl Workflow {
    pub fn is_read_only(&self, role: &str) -> bool {
        self.roles.get(role).is_some_and(|role| role.readonly)
    }
}

/// What decides the next step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Course {
    Flow(Flow),
    Program(Program),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Flow {
    pub start: String,
    pub nodes: Vec<Node>,
    pub max_visits_per_node: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Node {
    pub id: String,
    pub label: String,
    pub role: String,
    /// With its `{{placeholders}}` still in it.
    pub prompt: String,
    /// The role starts each visit with no memory of its earlier turns.
    pub is_fresh: bool,
    pub onward: Onward,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Onward {
    Stage { edge: Edge },
    Judge { routes: Vec<Route> },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Route {
    pub id: String,
    pub description: String,
    pub edge: Edge,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Edge {
    Next {
        node: String,
    },
    /// The turn's output is put to a person, and `node` gets their answer.
    Ask {
        node: String,
    },
    Stop {
        reason: String,
    },
}

/// A third party's pipeline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Program {
    /// The plugin's, which the program may read.
    pub folder: PathBuf,
    pub argv: Vec<String>,
    /// A JSON object.
    pub options: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Role {
    /// These two are the run's unless they are given.
    pub runtime: Option<String>,
    pub model: Option<String>,
    pub readonly: bool,
    /// Its agent's text and its skills, for the system prompt.
    pub instructions: String,
}

impl Role {
    /// The role that repairs go to, and that a person talks with afterwards. It is never read-only.
    pub const MAIN: &str = "main";
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StopReason {
    pub id: String,
    pub label: String,
    pub successful: bool,
}

impl StopReason {
    pub const COMPLETED: &str = "completed";
    pub const MAX_STEPS: &str = "max_steps";
    pub const MAX_VISITS: &str = "max_visits";
    pub const AGENT_FAILED: &str = "agent_failed";
    pub const AGENT_TIMED_OUT: &str = "agent_timed_out";
    pub const CHECKS_FAILED: &str = "checks_failed";
    pub const INVALID_FLOW_CONFIG: &str = "invalid_flow_config";
    pub const INVALID_JUDGE_DECISION: &str = "invalid_judge_decision";
    pub const CANCELLED: &str = "cancelled";
}

/// One turn that a workflow calls for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Assignment {
    pub node: String,
    pub label: String,
    pub role: String,
    /// The role starts with no memory of its earlier turns.
    pub is_fresh: bool,
    /// A judge must choose one of these.
    pub routes: Vec<String>,
}

/// What has happened in a workflow. The next step follows from these alone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[schemars(rename = "WorkflowEntry")]
pub enum Entry {
    Turn {
        assignment: Assignment,
        output: String,
        route: Option<String>,
    },
    /// With no results, the project has no checks.
    Checks {
        results: Vec<CheckResult>,
    },
    /// A person's answer to the workflow's question.
    Answer {
        text: String,
    },
    /// Something that a pipeline's program has reported.
    Event {
        message: String,
    },
    /// A person has resumed the run, so steps and visits count from here.
    Renewed,
}
