//! Making a workflow out of what was written.

use afk_protocol::workflow::{Course, Flow, Node, Role, StopReason, Workflow};
use serde_json::Value;

use super::cast::Cast;
use super::graph::Graph;
use super::instructions;
use super::library::Library;
use super::plugin::Plugin;
use crate::PipelineSettings;
use crate::engine::{stop, template};
use crate::error::hint;
use crate::spec::{FlowSpec, Named, RoleSpec, Short, StageSpec, WorkflowSpec};

const MAX_STEPS: &str = "maxSteps";
const MAX_VISITS: &str = "maxVisitsPerNode";
const HIGHEST_LIMIT: u64 = 1_000;
const TASK_PROMPT: &str = "{{task}}";

pub(super) struct Assembly<'a> {
    pub library: &'a Library,
    pub owner: Option<&'a Plugin>,
    pub spec: &'a WorkflowSpec,
    pub limits: &'a PipelineSettings,
    /// From the command line.
    pub options: &'a [(String, String)],
}

impl Assembly<'_> {
    pub(super) fn workflow(&self, name: &str, warnings: &mut Vec<String>) -> Result<Workflow, String> {
        if self.spec.roles.get(Role::MAIN).is_some_and(|main| main.readonly == Some(true)) {
            return Err("role `main` makes repairs, so it cannot be read-only; use another name".to_owned());
        }
        let stop_reasons = self.stop_reasons(warnings);
        let (course, roles) = match self.spec.program() {
            Some(pipeline) => (self.program(pipeline)?, self.spec.roles.clone()),
            None => self.flow(&stop_reasons, warnings)?,
        };
        let mut workflow = Workflow {
            name: name.to_owned(),
            course,
            roles: [(Role::MAIN.to_owned(), Role::default())].into(),
            max_steps: self.limit(MAX_STEPS, self.limits.max_steps, |flow| flow.max_steps)?.unwrap_or(20),
            stop_reasons,
        };
        for (name, spec) in roles.0 {
            let instructions = instructions::of_role(self.library, self.owner, &spec)
                .map_err(|error| format!("role `{name}`: {error}"))?;
            let readonly = spec.readonly == Some(true);
            workflow
                .roles
                .insert(name, Role { runtime: spec.runtime, model: spec.model, readonly, instructions });
        }
        Ok(workflow)
    }

    fn stop_reasons(&self, warnings: &mut Vec<String>) -> Vec<StopReason> {
        let mut reasons = Vec::new();
        for (id, spec) in &self.spec.stop_reasons.0 {
            if stop::built_in(id).is_some() {
                warnings.push(format!("stop reason `{id}` is built in, so its declaration is ignored"));
                continue;
            }
            let label = spec.label.as_ref().unwrap_or(id).clone();
            reasons.push(StopReason { id: id.clone(), label, successful: spec.successful });
        }
        reasons
    }

    /// The command line overrules the settings, and they the workflow.
    fn limit(
        &self,
        key: &str,
        setting: Option<u32>,
        own: fn(&FlowSpec) -> Option<u32>,
    ) -> Result<Option<u32>, String> {
        let given = self.options.iter().rfind(|(other, _)| other == key).map(|(_, text)| option_value(text));
        let value = (given.or(setting.map(Value::from)))
            .or_else(|| self.spec.options.get(key).cloned())
            .or_else(|| self.spec.flow.as_ref().and_then(own).map(Value::from));
        let checked = |value: Value| match value.as_u64() {
            Some(number @ 1..=HIGHEST_LIMIT) => Ok(number as u32),
            _ => Err(format!("`{key}` must be a whole number from 1 to {HIGHEST_LIMIT}, not {value}")),
        };
        value.map(checked).transpose()
    }

    fn program(&self, name: &str) -> Result<Course, String> {
        let pipelines = || self.library.pipelines(self.owner);
        let Some((plugin, pipeline)) = pipelines().find(|(_, pipeline)| pipeline.name == name) else {
            let known = pipelines().map(|(_, pipeline)| pipeline.name.as_str()).chain(["flow"]);
            return Err(self.library.missing("pipeline", name, hint(name, known)).to_string());
        };
        let mut options = self.spec.options.clone();
        options.extend(self.options.iter().map(|(key, text)| (key.clone(), option_value(text))));
        plugin.program(pipeline, options).map(Course::Program)
    }

    fn flow(
        &self,
        stops: &[StopReason],
        warnings: &mut Vec<String>,
    ) -> Result<(Course, Named<RoleSpec>), String> {
        let is_unknown = |key: &&String| ![MAX_STEPS, MAX_VISITS].contains(&key.as_str());
        if let Some(key) = self.options.iter().map(|(key, _)| key).find(is_unknown) {
            return Err(format!("unknown option `{key}`; a flow takes `{MAX_STEPS}` and `{MAX_VISITS}`"));
        }
        let ignored = self.spec.options.keys().filter(is_unknown);
        warnings.extend(ignored.map(|key| format!("unknown key `options.{key}` is ignored")));

        let stages = &self.spec.stages;
        let steps = stages.names().map(|name| Short(name.to_owned().into())).collect();
        let in_order = FlowSpec { steps, ..FlowSpec::default() };
        let graph = Graph::of(self.spec.flow.as_ref().unwrap_or(&in_order), stops, warnings)?;
        let unused = stages.names().filter(|name| graph.nodes.iter().all(|node| node.stage != *name));
        warnings.extend(unused.map(|name| format!("stage `{name}` is used by no node")));

        let undefined = StageSpec::default();
        let mut cast = Cast::new(&self.spec.roles);
        let mut nodes = Vec::new();
        for vertex in graph.nodes {
            let at_node = |cause| format!("node `{}`: {cause}", vertex.id);
            let stage = stages.get(&vertex.stage).unwrap_or(&undefined);
            let (role, is_fresh) = cast.assign(&vertex.stage, stage).map_err(at_node)?;
            let prompt = self.prompt(stage).map_err(at_node)?;
            let unknown = template::unknown(&prompt).into_iter();
            warnings.extend(
                unknown.map(|name| at_node(format!("unknown placeholder `{{{{{name}}}}}` stays as it is"))),
            );
            let label = stage.label.clone().unwrap_or(vertex.stage);
            nodes.push(Node { id: vertex.id, label, role, prompt, is_fresh, onward: vertex.onward });
        }
        let roles = cast.finish(&mut nodes, warnings);
        let visits =
            self.limit(MAX_VISITS, self.limits.max_visits_per_node, |flow| flow.max_visits_per_node)?;
        let flow = Flow { start: graph.start, nodes, max_visits_per_node: visits.unwrap_or(10) };
        Ok((Course::Flow(flow), roles))
    }

    fn prompt(&self, stage: &StageSpec) -> Result<String, String> {
        let files = &self.library.files;
        let text = match (&stage.prompt, &stage.prompt_text) {
            (Some(_), Some(_)) => return Err("it has both `prompt` and `promptText`; keep one".to_owned()),
            (None, None) => Ok(TASK_PROMPT.to_owned()),
            (None, Some(text)) => Ok(text.clone()),
            (Some(path), None) => match self.owner.filter(|_| stage.is_prompt_in_plugin) {
                Some(plugin) => plugin.read(path, files),
                None => files.read(&files.root.join(path)),
            },
        };
        match text.map_err(|error| format!("its prompt file: {error}"))?.trim() {
            "" => Err("its prompt is empty".to_owned()),
            text => Ok(text.to_owned()),
        }
    }
}

fn option_value(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|_| text.into())
}
