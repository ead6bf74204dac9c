//! The part of the settings file that is about workflows.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::spec::{Short, WorkflowSpec};

/// A plugin that is built in, or a folder with an `afk-dev.plugin.json`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "a plugin is a name, a path, {\"name\": ...} or {\"path\": ...}")]
pub enum PluginRef {
    /// The built-in plugin of this name if there is one, and otherwise a path.
    Text(String),
    Path {
        /// Relative to the project's root.
        path: String,
    },
    Name {
        /// A built-in plugin, such as `code-review-and-fix`.
        name: String,
    },
}

impl Default for PluginRef {
    fn default() -> Self {
        Self::Name { name: "code-review-and-fix".to_owned() }
    }
}

/// The name of a workflow, changes to a plugin's workflow, or a workflow of the project's own.
// It is parsed only when it is used, so that a bad graph leaves the other settings readable.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct WorkflowSettings(#[schemars(with = "Short<WorkflowSpec>")] pub Value);

impl WorkflowSettings {
    pub fn name(&self) -> Option<&str> {
        self.0.as_str().or_else(|| self.0.get("name")?.as_str())
    }

    /// Whether it says what to run, and so needs no plugin's workflow under it.
    pub(crate) fn has_course(&self) -> bool {
        let has = |pointer| self.0.pointer(pointer).is_some_and(|value| !value.is_null());
        let is_program = self.0["pipeline"].as_str().is_some_and(|name| name != "flow");
        is_program || ["/flow", "/options/flow", "/stages", "/steps"].into_iter().any(has)
    }
}

/// Limits that overrule a workflow's own.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct PipelineSettings {
    /// Turns of an agent in one run.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = 1_000))]
    pub max_steps: Option<u32>,
    /// Visits to any one node of a flow.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = 1_000))]
    pub max_visits_per_node: Option<u32>,
}
