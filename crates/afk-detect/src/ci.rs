//! What a project's CI and commit hooks run: the evidence that it uses a tool, and with which flags.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::Value;

use crate::{
    command::Command,
    folder::{Folder, file_name},
    makefile::{self, Makefile},
    plan::Plan,
};

const MAX_WORKFLOWS: usize = 30;
const HOOKS: &str = ".pre-commit-config.yaml";
const TASK_RUNNERS: &[&str] = &["tox", "nox", "task", "just", "poe", "hatch", "pdm", "invoke", "mise"];
const COMMAND_KEYS: &[&str] = &["run", "script", "command", "commands"];

#[derive(Default)]
pub(crate) struct Ci {
    commands: Vec<Command>,
    actions: Vec<String>,
    hooks: Vec<HookSource>,
}

#[derive(Deserialize)]
struct HookFile {
    repos: Vec<HookSource>,
}

#[derive(Deserialize)]
struct HookSource {
    rev: Option<String>,
    #[serde(default)]
    hooks: Vec<Hook>,
}

#[derive(Deserialize)]
struct Hook {
    id: String,
    /// Only a local hook has its command here.
    entry: Option<String>,
}

pub(crate) fn wanted(root: Folder<'_>) -> Vec<&str> {
    let mut names = workflows(root);
    names.extend(root.has(HOOKS).then_some(HOOKS));
    names.extend(shell_scripts(root));
    names
}

fn workflows(root: Folder<'_>) -> Vec<&str> {
    let places =
        [".github/workflows/", ".forgejo/workflows/", ".gitea/workflows/", ".circleci/", ".gitlab-ci."];
    let paths = places.into_iter().flat_map(|place| root.starting_with(place));
    let mut paths: Vec<_> = paths.filter(|path| path.ends_with(".yml") || path.ends_with(".yaml")).collect();
    paths.sort_by_key(|path| !["ci", "test", "lint", "check"].iter().any(|word| path.contains(word)));
    paths.truncate(MAX_WORKFLOWS);
    paths
}

/// The scripts that CI is likely to call in place of the tools.
fn shell_scripts(root: Folder<'_>) -> impl Iterator<Item = &str> {
    let is_likely =
        |path: &&str| ["check", "lint", "test", "ci"].contains(&file_name(path).trim_end_matches(".sh"));
    ["script/", "scripts/", "ci/"]
        .into_iter()
        .flat_map(move |place| root.starting_with(place))
        .filter(is_likely)
        .take(8)
}

impl Ci {
    pub(crate) fn read(root: Folder, plan: &mut Plan) -> Self {
        let mut ci = Self::default();
        for path in workflows(root) {
            if let Some(workflow) = plan.or_say(root.yaml(path)) {
                ci.gather("", &workflow);
            }
        }
        ci.follow(root);
        if root.has(HOOKS) {
            ci.hooks = plan.or_say(root.yaml::<HookFile>(HOOKS)).map(|file| file.repos).unwrap_or_default();
        }
        let entries =
            ci.hooks.iter().flat_map(|source| &source.hooks).filter_map(|hook| hook.entry.as_deref());
        ci.commands.extend(entries.flat_map(Command::split));
        ci
    }

    /// Adds what the make targets and shell scripts that CI calls run in their turn.
    fn follow(&mut self, root: Folder) {
        let mut found = Vec::new();
        if let Some(text) = makefile::NAMES.iter().find_map(|name| root.text(name)) {
            let makefile = Makefile::read(text);
            let goals: BTreeSet<_> =
                self.commands.iter().filter_map(|command| command.after("make")).flatten().collect();
            found.extend(goals.into_iter().flat_map(|goal| makefile.reach(goal).1));
        }
        for path in shell_scripts(root)
            .filter(|path| self.commands.iter().any(|command| command.has(&[path, &format!("./{path}")])))
        {
            // A variable often stands in front of the tool, as in `${BIN}ruff`.
            found.extend(Command::split(&root.text(path).unwrap_or_default().replace('}', "}/")));
        }
        self.commands.extend(found.into_iter().filter(|command| !command.is_idle()));
    }

    /// Goes by key alone, since every CI service nests its steps differently.
    fn gather(&mut self, key: &str, value: &Value) {
        match value {
            Value::String(action) if key == "uses" => self.actions.push(action.clone()),
            Value::String(script) if COMMAND_KEYS.contains(&key) => {
                self.commands.extend(Command::split(script).into_iter().filter(|command| !command.is_idle()));
            }
            Value::Array(items) => items.iter().for_each(|item| self.gather(key, item)),
            Value::Object(fields) => fields.iter().for_each(|(key, field)| self.gather(key, field)),
            _ => {}
        }
    }

    pub(crate) fn commands(&self) -> &[Command] {
        &self.commands
    }

    pub(crate) fn calls(&self, tool: &str) -> impl Iterator<Item = &Command> {
        self.commands.iter().filter(move |command| command.runs(tool))
    }

    pub(crate) fn runs(&self, tool: &str) -> bool {
        self.calls(tool).next().is_some()
    }

    /// Whether CI is known to run `usual`, and shows every command that it runs. A tool that such a CI does
    /// without is likely to fail on code that was never held to it.
    pub(crate) fn is_plain(&self, usual: &str) -> bool {
        self.runs(usual) && !TASK_RUNNERS.iter().any(|runner| self.runs(runner))
    }

    pub(crate) fn passes(&self, tool: &str, flags: &[&str]) -> bool {
        self.calls(tool).any(|command| command.has(flags))
    }

    pub(crate) fn uses_action(&self, name: &str) -> bool {
        self.actions.iter().any(|action| action.to_ascii_lowercase().contains(name))
    }

    pub(crate) fn has_hook(&self, ids: &[&str]) -> bool {
        self.hook_source(ids).is_some()
    }

    /// A hook that is pinned to a commit has no version to give.
    pub(crate) fn hook_version(&self, ids: &[&str]) -> Option<&str> {
        let version = self.hook_source(ids)?.rev.as_deref()?.trim_start_matches('v');
        let is_version = version.contains('.') && version.chars().all(|c| c.is_ascii_digit() || c == '.');
        is_version.then_some(version)
    }

    fn hook_source(&self, ids: &[&str]) -> Option<&HookSource> {
        self.hooks.iter().find(|source| source.hooks.iter().any(|hook| ids.contains(&hook.id.as_str())))
    }
}
