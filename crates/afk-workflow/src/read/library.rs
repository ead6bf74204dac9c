//! The plugins that a project has, and finding a workflow or a program among them.

use serde_json::Value;

use super::files::Files;
use super::plugin::{BUILT_IN, Pipeline, Plugin};
use crate::{Sources, WorkflowError, WorkflowSettings};

const SINGLE: &str = "single";
/// The name of a project's own workflow that gives itself none.
const UNNAMED: &str = "project";

pub(super) struct Library {
    pub files: Files,
    listed: Vec<Result<Plugin, WorkflowError>>,
    built_in: Vec<Plugin>,
}

impl Library {
    pub(super) fn open(sources: Sources) -> Self {
        let files = Files::new(sources.root, sources.outside);
        let listed = sources.plugins.iter().map(|plugin| Plugin::open(plugin, &files)).collect();
        let built_in = BUILT_IN.iter().flat_map(|(name, _)| Plugin::built_in(name)).collect();
        Self { files, listed, built_in }
    }

    /// A plugin that is not listed lends its agents and skills to no workflow but its own.
    pub(super) fn in_reach<'a>(&'a self, owner: Option<&'a Plugin>) -> impl Iterator<Item = &'a Plugin> {
        owner.into_iter().chain(self.listed.iter().flatten())
    }

    pub(super) fn broken(&self) -> impl Iterator<Item = &WorkflowError> {
        self.listed.iter().filter_map(|plugin| plugin.as_ref().err())
    }

    /// Where two have the same name, the first is meant.
    pub(super) fn workflows(&self) -> impl Iterator<Item = (&Plugin, &str, &Value)> {
        self.listed.iter().flatten().chain(&self.built_in).flat_map(|plugin| {
            plugin.manifest.workflows.iter().map(move |(name, value)| (plugin, name.as_str(), value))
        })
    }

    pub(super) fn pipelines<'a>(
        &'a self,
        owner: Option<&'a Plugin>,
    ) -> impl Iterator<Item = (&'a Plugin, &'a Pipeline)> {
        self.in_reach(owner).flat_map(|plugin| plugin.manifest.pipelines.iter().map(move |it| (plugin, it)))
    }

    pub(super) fn default_name<'a>(
        &'a self,
        settings: Option<&'a WorkflowSettings>,
    ) -> Result<&'a str, WorkflowError> {
        if let Some(name) = settings.and_then(WorkflowSettings::name) {
            return Ok(name);
        }
        if settings.is_some_and(WorkflowSettings::has_course) {
            return Ok(UNNAMED);
        }
        for plugin in &self.listed {
            // Passing over a broken one would quietly run some other workflow than the project's.
            if let Some(name) = plugin.as_ref().map_err(Clone::clone)?.manifest.workflows.keys().next() {
                return Ok(name);
            }
        }
        Ok(SINGLE)
    }

    /// Adds to an error about a missing name that a broken plugin may be the reason.
    pub(super) fn missing(&self, kind: &'static str, name: &str, hint: String) -> WorkflowError {
        let hint = match self.broken().next() {
            Some(error) => format!("it may be in a plugin that did not load: {error}"),
            None => hint,
        };
        WorkflowError::Unknown { kind, name: name.to_owned(), hint }
    }
}
