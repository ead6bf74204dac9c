//! A plugin's manifest and files, on disk or built in.

use std::path::{Path, PathBuf};

use afk_protocol::workflow::Program;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::files::{self, Files};
use crate::spec::parse;
use crate::{PluginRef, WorkflowError};

const MANIFEST: &str = "afk-dev.plugin.json";

type Embedded = &'static [(&'static str, &'static str)];

macro_rules! embed {
    ($plugin:literal: $($file:literal),+) => {
        ($plugin, &[$(($file, include_str!(concat!("../../plugins/", $plugin, "/", $file)))),+])
    };
}

pub(super) const BUILT_IN: [(&str, Embedded); 2] = [
    embed!("single": "afk-dev.plugin.json"),
    embed!("code-review-and-fix":
        "afk-dev.plugin.json", "agents/reviewer.md", "agents/judge.md",
        "prompts/implement.md", "prompts/verify.md", "prompts/judge.md", "prompts/apply.md"
    ),
];

enum Home {
    Folder(PathBuf),
    Embedded(Embedded),
}

pub(super) struct Plugin {
    pub manifest: Manifest,
    pub warnings: Vec<String>,
    home: Home,
}

#[derive(Deserialize)]
pub(super) struct Manifest {
    pub name: String,
    pub description: Option<String>,
    #[serde(default)]
    pub agents: Vec<Resource>,
    #[serde(default)]
    pub skills: Vec<Resource>,
    /// Each is parsed when it is used, so that a bad one leaves the rest usable.
    #[serde(default)]
    pub workflows: Map<String, Value>,
    #[serde(default)]
    pub pipelines: Vec<Pipeline>,
    #[serde(rename = "$schema")]
    _schema: Option<Value>,
    #[serde(rename = "schemaVersion")]
    _schema_version: Option<Value>,
}

#[derive(Deserialize)]
pub(super) struct Resource {
    pub name: String,
    pub path: String,
}

#[derive(Deserialize)]
pub(super) struct Pipeline {
    pub name: String,
    command: Option<Command>,
    module: Option<String>,
    #[serde(rename = "export")]
    _export: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a command is a line or a list of words")]
enum Command {
    Line(String),
    Words(Vec<String>),
}

impl Plugin {
    pub(super) fn open(reference: &PluginRef, files: &Files) -> Result<Self, WorkflowError> {
        let is_built_in = |name: &str| BUILT_IN.iter().any(|(other, _)| *other == name);
        match reference {
            PluginRef::Name { name } => Self::built_in(name),
            PluginRef::Text(name) if is_built_in(name) => Self::built_in(name),
            PluginRef::Text(name) if !name.contains('/') && !files::is_present(&files.root.join(name)) => {
                Self::built_in(name)
            }
            PluginRef::Text(path) | PluginRef::Path { path } => {
                let real = files.resolve(&files.root.join(path))?;
                let (manifest, folder) = match real.parent() {
                    Some(folder) if !real.is_dir() => (real.clone(), folder.to_owned()),
                    _ => (real.join(MANIFEST), real),
                };
                Self::parse(path, &files.read(&manifest)?, Home::Folder(folder))
            }
        }
    }

    pub(super) fn built_in(name: &str) -> Result<Self, WorkflowError> {
        let found = BUILT_IN.iter().find(|(other, _)| *other == name).map(|(_, embedded)| *embedded);
        let embedded =
            found.ok_or_else(|| WorkflowError::unknown("built-in plugin", name, BUILT_IN.map(|it| it.0)))?;
        Self::parse(name, &embedded_text(embedded, MANIFEST)?, Home::Embedded(embedded))
    }

    fn parse(name: &str, text: &str, home: Home) -> Result<Self, WorkflowError> {
        let broken = |cause| WorkflowError::Plugin { name: name.to_owned(), cause };
        let value: Option<Value> = jsonc_parser::parse_to_serde_value(text, &Default::default())
            .map_err(|error| broken(format!("{MANIFEST} is not valid JSON: {error}")))?;
        let value = value.filter(Value::is_object);
        let value = value.ok_or_else(|| broken(format!("{MANIFEST} must hold a JSON object")))?;
        let mut warnings = Vec::new();
        let manifest = parse(&value, &format!("the manifest of `{name}`"), &mut warnings).map_err(broken)?;
        Ok(Self { manifest, warnings, home })
    }

    pub(super) fn folder(&self) -> Option<&Path> {
        match &self.home {
            Home::Folder(folder) => Some(folder),
            Home::Embedded(_) => None,
        }
    }

    pub(super) fn has(&self, path: &str) -> bool {
        match &self.home {
            Home::Folder(folder) => files::is_present(&folder.join(path)),
            Home::Embedded(embedded) => embedded.iter().any(|(other, _)| *other == path),
        }
    }

    pub(super) fn read(&self, path: &str, files: &Files) -> Result<String, WorkflowError> {
        match &self.home {
            Home::Folder(folder) => files.read(&folder.join(path)),
            Home::Embedded(embedded) => embedded_text(embedded, path),
        }
    }

    pub(super) fn program(
        &self,
        pipeline: &Pipeline,
        options: Map<String, Value>,
    ) -> Result<Program, String> {
        let refusal =
            |cause: &str| format!("pipeline `{}` of plugin `{}` {cause}", pipeline.name, self.manifest.name);
        let words = match (&pipeline.command, &pipeline.module) {
            (Some(Command::Words(words)), _) => words.clone(),
            (Some(Command::Line(line)), _) => {
                shlex::split(line).ok_or_else(|| refusal("has an unclosed quote in its `command`"))?
            }
            (None, Some(_)) => {
                return Err(refusal(
                    "is a JavaScript `module`, which afk cannot load. Write a program that speaks JSON-RPC on \
                     standard input and output, as docs/workflows.md describes, and name it with \
                     \"command\": [\"node\", \"./pipeline.mjs\"]",
                ));
            }
            (None, None) => Vec::new(),
        };
        if words.first().is_none_or(String::is_empty) {
            return Err(refusal("needs a `command`"));
        }
        let folder = self.folder().ok_or_else(|| refusal("has no folder"))?;
        let root = folder.to_str().ok_or_else(|| refusal("is in a folder whose name is not UTF-8"))?;
        // The line is split first, so a space in the folder's name stays in its word.
        let expand = |word: &String| match word.strip_prefix("./") {
            Some(inner) => format!("{root}/{inner}"),
            None => word.replace("${pluginRoot}", root),
        };
        let argv = words.iter().map(expand).collect();
        Ok(Program { folder: folder.to_owned(), argv, options: Value::Object(options).to_string() })
    }
}

fn embedded_text(embedded: Embedded, path: &str) -> Result<String, WorkflowError> {
    match embedded.iter().find(|(other, _)| *other == path) {
        Some((_, text)) => Ok(files::decode(text.as_bytes())),
        None => Err(WorkflowError::File { path: path.into(), cause: "it does not exist".to_owned() }),
    }
}
