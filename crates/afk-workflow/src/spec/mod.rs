//! A workflow as people write it, in every spelling. The doc comments of fields are what an editor shows.

mod shape;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

pub(crate) use shape::{Named, Short, parse};

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct WorkflowSpec {
    /// If a plugin has a workflow of this name, the other keys change that one.
    pub name: Option<String>,
    pub description: Option<String>,
    /// `flow`, `agent` or `pipeline`. The other keys already say which it is.
    #[serde(rename = "kind")]
    pub _kind: Option<String>,
    /// `flow`, or the name of a plugin's program.
    pub pipeline: Option<String>,
    pub roles: Named<RoleSpec>,
    pub stages: Named<StageSpec>,
    /// Another name for `stages`.
    pub steps: Named<StageSpec>,
    /// With no flow, the stages run in the order in which they are written.
    pub flow: Option<FlowSpec>,
    /// A flow may be written here too. A program gets all of these.
    #[schemars(with = "OptionsSchema")]
    pub options: Map<String, Value>,
    pub stop_reasons: Named<StopSpec>,
}

#[derive(JsonSchema)]
#[schemars(rename = "WorkflowOptions")]
struct OptionsSchema {
    #[schemars(rename = "flow")]
    _flow: Option<FlowSpec>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
pub(crate) struct RoleSpec {
    /// A plugin's agent, whose text joins the system prompt.
    pub agent: Option<String>,
    pub runtime: Option<String>,
    pub model: Option<String>,
    pub readonly: Option<bool>,
    pub skills: Option<Vec<String>>,
    /// Whether it remembers its earlier turns. By default only a role that writes does.
    pub session: Option<bool>,
}

impl RoleSpec {
    pub(crate) fn over(self, lower: &Self) -> Self {
        Self {
            agent: self.agent.or_else(|| lower.agent.clone()),
            runtime: self.runtime.or_else(|| lower.runtime.clone()),
            model: self.model.or_else(|| lower.model.clone()),
            readonly: self.readonly.or(lower.readonly),
            skills: self.skills.or_else(|| lower.skills.clone()),
            session: self.session.or(lower.session),
        }
    }
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct StageSpec {
    pub role: Option<String>,
    pub label: Option<String>,
    /// A file, relative to the plugin's folder or the project's root.
    pub prompt: Option<String>,
    pub prompt_text: Option<String>,
    pub agent: Option<String>,
    pub runtime: Option<String>,
    pub model: Option<String>,
    pub readonly: Option<bool>,
    pub skills: Option<Vec<String>>,
    pub session: Option<bool>,
    #[serde(skip)]
    pub is_prompt_in_plugin: bool,
}

impl StageSpec {
    /// What it says itself about who takes its turn.
    pub(crate) fn traits(&self) -> RoleSpec {
        let Self { agent, runtime, model, readonly, skills, session, .. } = self.clone();
        RoleSpec { agent, runtime, model, readonly, skills, session }
    }

    pub(crate) fn over(self, lower: &Self) -> Self {
        let RoleSpec { agent, runtime, model, readonly, skills, session } =
            self.traits().over(&lower.traits());
        let role = self.role.as_ref().or(lower.role.as_ref()).cloned();
        let label = self.label.as_ref().or(lower.label.as_ref()).cloned();
        let prompted = if self.prompt.is_some() || self.prompt_text.is_some() { self } else { lower.clone() };
        Self { role, label, agent, runtime, model, readonly, skills, session, ..prompted }
    }
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct FlowSpec {
    /// The first node, by default.
    pub start: Option<String>,
    pub nodes: Named<NodeSpec>,
    /// Instead of `nodes`: stages that follow each other.
    #[serde(alias = "sequence")]
    pub steps: Vec<Short<NodeSpec>>,
    /// A judge that follows `steps`.
    pub judge: Option<Short<JudgeSpec>>,
    /// The routes of `judge`.
    pub routes: Named<RouteSpec>,
    pub max_steps: Option<u32>,
    pub max_visits_per_node: Option<u32>,
    pub stop_reasons: Named<StopSpec>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct NodeSpec {
    /// Only in `steps`, where it is the stage's name by default.
    pub id: Option<String>,
    /// `stage` (or `step`), or `judge`.
    #[serde(rename = "type")]
    pub kind: Option<String>,
    /// The node's own name, by default.
    #[serde(alias = "step")]
    pub stage: Option<String>,
    #[serde(alias = "judge")]
    pub next: Option<String>,
    #[serde(alias = "stop")]
    pub stop_reason: Option<String>,
    /// Put the turn's output to a person, and give their answer to `next`.
    pub ask: Option<bool>,
    /// Beside a stop: ask a person instead, and go on at the start.
    #[serde(alias = "continuation")]
    pub reply: Option<Value>,
    pub routes: Option<Vec<RouteSpec>>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct JudgeSpec {
    pub id: Option<String>,
    #[serde(alias = "step")]
    pub stage: Option<String>,
    /// The step that leads to the judge: the last, by default.
    pub after: Option<String>,
    pub routes: Named<RouteSpec>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct RouteSpec {
    pub id: Option<String>,
    /// When the judge should choose it.
    pub description: Option<String>,
    /// Only beside `steps`: a stage to run before `next` or the stop.
    pub step: Option<String>,
    pub next: Option<String>,
    #[serde(alias = "stop")]
    pub stop_reason: Option<String>,
    /// Put the judge's report to a person, and give their answer to `next`.
    pub ask: Option<bool>,
    /// Beside a stop: ask a person instead, and go on at the start.
    #[serde(alias = "continuation")]
    pub reply: Option<Value>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct StopSpec {
    pub successful: bool,
    pub label: Option<String>,
    /// Not used: the colour follows from `successful`.
    #[serde(rename = "tone")]
    pub _tone: Option<String>,
}

impl From<String> for WorkflowSpec {
    fn from(name: String) -> Self {
        Self { name: Some(name), ..Self::default() }
    }
}

impl From<String> for NodeSpec {
    fn from(stage: String) -> Self {
        Self { stage: Some(stage), ..Self::default() }
    }
}

impl From<String> for JudgeSpec {
    fn from(stage: String) -> Self {
        Self { stage: Some(stage), ..Self::default() }
    }
}

impl WorkflowSpec {
    /// Leaves every stage in `stages`, the flow in `flow` and every stop reason in `stop_reasons`.
    pub(crate) fn read(value: &Value, place: &str, warnings: &mut Vec<String>) -> Result<Self, String> {
        let Short(mut spec): Short<Self> = parse(value, place, warnings)?;
        spec.stages.overlay(std::mem::take(&mut spec.steps), StageSpec::over);
        if spec.program().is_none()
            && let Some(flow) = spec.options.shift_remove("flow")
        {
            if spec.flow.is_some() {
                return Err("it has both `flow` and `options.flow`; keep one".to_owned());
            }
            spec.flow = parse(&flow, &format!("`options.flow` of {place}"), warnings)?;
        }
        if let Some(flow) = &mut spec.flow {
            spec.stop_reasons.overlay(std::mem::take(&mut flow.stop_reasons), |upper, _| upper);
        }
        Ok(spec)
    }

    pub(crate) fn program(&self) -> Option<&str> {
        self.pipeline.as_deref().filter(|name| !matches!(*name, "flow" | "agent"))
    }

    pub(crate) fn overlay(&mut self, upper: Self) {
        self.pipeline = upper.pipeline.or(self.pipeline.take());
        self.flow = upper.flow.or(self.flow.take());
        self.roles.overlay(upper.roles, RoleSpec::over);
        self.stages.overlay(upper.stages, StageSpec::over);
        self.stop_reasons.overlay(upper.stop_reasons, |upper, _| upper);
        self.options.extend(upper.options);
    }
}
