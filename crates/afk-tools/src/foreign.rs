//! The pipeline's share in a call that another runtime makes and carries out itself: permit it, then mask and cap.

use std::path::PathBuf;

use afk_protocol::{CallId, Diff, Product, Request, Task, ToolResult};
use afk_workspace::Workspaces;

use crate::permissions::{Hold, Need};
use crate::tools::{Refusal, Report};
use crate::{Consent, Pipeline, diff};

/// What such a call would do.
#[derive(Clone, Debug, PartialEq)]
pub enum Deed {
    Run(String),
    Read(PathBuf),
    Write(PathBuf),
}

pub enum Ruling {
    Allowed,
    Refused(String),
    Ask(Request),
}

/// What such a call yields besides its text.
#[derive(Debug)]
pub enum Yield {
    Change { path: String, old: String, new: String },
    Patch { path: String, hunks: String },
    Tasks(Vec<Task>),
}

impl Pipeline {
    /// `workspaces` holds the one that the runtime lives in.
    pub async fn rule(
        &self,
        tool: &str,
        deeds: &[Deed],
        workspaces: &Workspaces,
        consent: Consent<'_>,
    ) -> Ruling {
        for deed in deeds {
            let need = match deed {
                Deed::Run(command) => Need::Shell { command, is_unsandboxed: false },
                // The sandbox itself decides what can be read, and cannot be left for one call.
                Deed::Read(_) if workspaces.current().is_sandboxed() => continue,
                Deed::Read(path) => Need::Read(path),
                Deed::Write(path) if workspaces.current().is_sandboxed() => Need::WriteInProject(path),
                Deed::Write(path) => Need::Write(path),
            };
            match self.permissions.permit(tool, need, workspaces, consent).await {
                Ok(_) => {}
                Err(Hold::Refused(Refusal(reason))) => return Ruling::Refused(reason),
                Err(Hold::Ask(request)) => return Ruling::Ask(request),
            }
        }
        Ruling::Allowed
    }

    pub fn result(&self, call: CallId, output: String, is_error: bool, yielded: Option<Yield>) -> ToolResult {
        let mask = |text: &str| self.secrets().mask(text);
        let product = yielded.map(|yielded| match yielded {
            Yield::Change { path, old, new } => Product::Diff(diff::between(path, &mask(&old), &mask(&new))),
            Yield::Patch { path, hunks } => {
                Product::Diff(diff::of_hunks(Diff { path, added: 0, removed: 0, hunks: mask(&hunks) }))
            }
            Yield::Tasks(tasks) => Product::Tasks(
                tasks.into_iter().map(|task| Task { text: mask(&task.text), ..task }).collect(),
            ),
        });
        self.conclude(call, Report { output: output.into(), is_error, product, ..Report::default() })
    }
}
