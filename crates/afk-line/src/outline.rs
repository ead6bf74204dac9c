//! A run's workflow as it is shown: the graph without its prompts, and how far the run has come.

use afk_protocol::workflow::{Course, Edge, Entry, Node, Onward, StopReason, Workflow};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Run;

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "WorkflowOutline")]
pub struct Outline {
    pub name: String,
    /// A pipeline that is a program has none.
    pub nodes: Vec<Place>,
    pub start: Option<String>,
    pub stop_reasons: Vec<StopReason>,
    /// The turns that have ended, in order.
    pub steps: Vec<Step>,
    /// The turn that has begun and not ended.
    pub current: Option<Step>,
    pub max_steps: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "WorkflowNode")]
pub struct Place {
    pub id: String,
    pub label: String,
    pub role: String,
    pub readonly: bool,
    /// These two are the run's unless they are given.
    pub runtime: Option<String>,
    pub model: Option<String>,
    pub ways: Vec<Way>,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "WorkflowWay")]
pub struct Way {
    /// Only a judge has routes.
    pub route: Option<String>,
    pub edge: Edge,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "WorkflowStep")]
pub struct Step {
    pub node: String,
    pub label: String,
    pub route: Option<String>,
}

impl Outline {
    pub fn of(run: &Run) -> Option<Self> {
        let workflow = run.spec.workflow.as_ref()?;
        let flow = if let Course::Flow(flow) = &workflow.course { Some(flow) } else { None };
        let step = |entry: &Entry| match entry {
            Entry::Turn { assignment, route, .. } => Some(Step {
                node: assignment.node.clone(),
                label: assignment.label.clone(),
                route: route.clone(),
            }),
            _ => None,
        };
        Some(Self {
            name: workflow.name.clone(),
            nodes: flow.iter().flat_map(|flow| &flow.nodes).map(|node| place(node, workflow)).collect(),
            start: flow.map(|flow| flow.start.clone()),
            stop_reasons: workflow.stop_reasons.clone(),
            steps: run.journal.iter().filter_map(step).collect(),
            current: run.assignment.clone().map(|turn| Step {
                node: turn.node,
                label: turn.label,
                route: None,
            }),
            max_steps: workflow.max_steps,
        })
    }
}

fn place(node: &Node, workflow: &Workflow) -> Place {
    let role = workflow.roles.get(&node.role).cloned().unwrap_or_default();
    let ways = match node.onward.clone() {
        Onward::Stage { edge } => vec![Way { route: None, edge }],
        Onward::Judge { routes } => {
            routes.into_iter().map(|route| Way { route: Some(route.id), edge: route.edge }).collect()
        }
    };
    let Node { id, label, .. } = node.clone();
    Place {
        id,
        label,
        role: node.role.clone(),
        readonly: role.readonly,
        runtime: role.runtime,
        model: role.model,
        ways,
    }
}
