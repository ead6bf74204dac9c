//! From settings and plugins to workflows and skills.

mod assemble;
mod cast;
mod files;
mod graph;
mod instructions;
mod library;
mod plugin;
mod shorthand;

use std::path::{Path, PathBuf};

use afk_protocol::workflow::Workflow;

use self::{assemble::Assembly, library::Library};
use crate::error::hint;
use crate::spec::WorkflowSpec;
use crate::{PipelineSettings, PluginRef, WorkflowError, WorkflowSettings};

#[derive(Clone, Copy, Debug)]
pub struct Sources<'a> {
    /// The project, as an absolute path.
    pub root: &'a Path,
    pub plugins: &'a [PluginRef],
    pub workflow: Option<&'a WorkflowSettings>,
    pub pipeline: &'a PipelineSettings,
    /// Plugin or skill folders outside the project that the user has allowed.
    pub outside: &'a [PathBuf],
}

#[derive(Clone, Debug, PartialEq)]
pub struct Loaded {
    pub workflow: Workflow,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Offer {
    pub name: String,
    /// Empty if there is none.
    pub description: String,
}

/// With no `name`: the settings' workflow, else the first of the listed plugins, else `single`.
///
/// `options` are the pairs of `--pipeline-option KEY=VALUE`.
pub fn load(
    sources: Sources,
    name: Option<&str>,
    options: &[(String, String)],
) -> Result<Loaded, WorkflowError> {
    let library = Library::open(sources);
    let default = library.default_name(sources.workflow);
    let name = name.map_or(default.clone(), Ok)?;
    let settings = sources.workflow.filter(|settings| !settings.0.is_null() && default == Ok(name));
    let found = library.workflows().find(|(_, other, _)| *other == name);
    if found.is_none() && !settings.is_some_and(WorkflowSettings::has_course) {
        let offers = offers(&library, sources.workflow);
        let known = offers.iter().map(|offer| offer.name.as_str());
        return Err(library.missing("workflow", name, hint(name, known)));
    }

    let invalid = |cause| WorkflowError::Invalid { workflow: name.to_owned(), cause };
    let mut warnings: Vec<String> = library.broken().map(ToString::to_string).collect();
    let mut spec = WorkflowSpec::default();
    if let Some((plugin, _, value)) = found {
        warnings.extend_from_slice(&plugin.warnings);
        let place = format!("plugin `{}`", plugin.manifest.name);
        spec = WorkflowSpec::read(value, &place, &mut warnings).map_err(invalid)?;
        for (_, stage) in &mut spec.stages.0 {
            stage.is_prompt_in_plugin = true;
        }
    }
    if let Some(settings) = settings {
        spec.overlay(WorkflowSpec::read(&settings.0, "the settings", &mut warnings).map_err(invalid)?);
    }
    let owner = found.map(|(plugin, ..)| plugin);
    let assembly = Assembly { library: &library, owner, spec: &spec, limits: sources.pipeline, options };
    let workflow = assembly.workflow(name, &mut warnings).map_err(invalid)?;
    Ok(Loaded { workflow, warnings })
}

/// The workflows that can be named, the default first. Their graphs are not checked.
pub fn offered(sources: Sources) -> Vec<Offer> {
    offers(&Library::open(sources), sources.workflow)
}

fn offers(library: &Library, settings: Option<&WorkflowSettings>) -> Vec<Offer> {
    let mut offers: Vec<Offer> = Vec::new();
    for (plugin, name, value) in library.workflows() {
        if offers.iter().all(|offer| offer.name != name) {
            let description = value["description"].as_str().or(plugin.manifest.description.as_deref());
            offers.push(Offer { name: name.to_owned(), description: description.unwrap_or_default().into() });
        }
    }
    if let Ok(name) = library.default_name(settings) {
        let listed = offers.extract_if(.., |offer| offer.name == name).next();
        if listed.is_some() || settings.is_some_and(WorkflowSettings::has_course) {
            let own = settings.and_then(|settings| settings.0["description"].as_str()).map(str::to_owned);
            let description = own.or(listed.map(|offer| offer.description)).unwrap_or_default();
            offers.insert(0, Offer { name: name.to_owned(), description });
        }
    }
    offers
}

/// The text that these skills add to a system prompt. With no names, no file is touched.
pub fn skills(sources: Sources, names: &[String]) -> Result<String, WorkflowError> {
    if names.is_empty() {
        return Ok(String::new());
    }
    instructions::skills(&Library::open(sources), None, names)
}
