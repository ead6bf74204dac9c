//! Collecting commands and reasons, and putting them in the order of a gate.

use std::borrow::Cow;

use afk_protocol::{Check, Gate};

use crate::{Proposal, command::Command, folder::Folder};

/// In the order that they run, so the cheap checks come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stage {
    Install,
    Build,
    Format,
    Lint,
    Types,
    Test,
    Browser,
}

struct Step<'a> {
    folder: Folder<'a>,
    stage: Stage,
    line: String,
}

#[derive(Default)]
pub(crate) struct Plan<'a> {
    steps: Vec<Step<'a>>,
    /// The tools that proposed scripts run, and where.
    wrapped: Vec<(String, String)>,
    reasons: Vec<String>,
}

impl<'a> Plan<'a> {
    pub(crate) fn add(&mut self, folder: Folder<'a>, stage: Stage, line: impl Into<String>) {
        let line = line.into();
        let tool = Command::split(&line).iter().find_map(Command::native_tool);
        match tool {
            Some(tool) if self.wrapped.contains(&(folder.dir().to_owned(), tool.clone())) => {
                self.note(folder, format!("`{tool}` left out: a package script already runs it"));
            }
            _ => self.steps.push(Step { folder, stage, line }),
        }
    }

    /// Records that a proposed script runs `command` in `dir`, so that it is not proposed again.
    pub(crate) fn wraps(&mut self, dir: &str, command: &Command) {
        self.wrapped.extend(command.native_tool().map(|tool| (dir.to_owned(), tool)));
    }

    pub(crate) fn has(&self, folder: Folder, stage: Stage) -> bool {
        self.steps.iter().any(|step| step.folder == folder && step.stage == stage)
    }

    pub(crate) fn say(&mut self, reason: String) {
        if !self.reasons.contains(&reason) {
            self.reasons.push(reason);
        }
    }

    pub(crate) fn note(&mut self, folder: Folder, reason: impl AsRef<str>) {
        match folder.is_root() {
            true => self.say(reason.as_ref().to_owned()),
            false => self.say(format!("{}: {}", folder.dir(), reason.as_ref())),
        }
    }

    /// Keeps the value, or says why there is none.
    pub(crate) fn or_say<T>(&mut self, read: Result<T, String>) -> Option<T> {
        read.map_err(|reason| self.say(reason)).ok()
    }

    pub(crate) fn finish(mut self) -> Proposal {
        self.steps.sort_by_key(|step| step.stage);
        let mut gate = Gate::default();
        for Step { folder, stage, line } in &self.steps {
            let part = match stage {
                Stage::Install => &mut gate.install,
                Stage::Build => &mut gate.build,
                _ => &mut gate.checks,
            };
            part.push(Check::Shell(match folder.is_root() {
                true => line.clone(),
                false => format!("cd {} && {line}", quote_path(folder.dir())),
            }));
        }
        // A gate without a check is never green.
        if gate.checks.is_empty() {
            gate.checks = std::mem::take(&mut gate.build);
            self.say(match gate.checks.is_empty() {
                true => "no check found: add a command that fails when the project is broken".to_owned(),
                false => "the build stands in as the check, since no other was found".to_owned(),
            });
        }
        Proposal { gate, reasons: self.reasons }
    }
}

pub(crate) fn quote(word: &str) -> String {
    // Only a NUL makes quoting fail, and that is allowed here.
    shlex::Quoter::new().allow_nul(true).quote(word).map(Cow::into_owned).unwrap_or_default()
}

/// A path that no program takes for an option.
pub(crate) fn quote_path(path: &str) -> String {
    match path.starts_with(['-', '+']) {
        true => quote(&format!("./{path}")),
        false => quote(path),
    }
}
