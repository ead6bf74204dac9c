//! The one path that every tool call takes: validate, permit, run in the workspace, mask and cap.
//!
//! Whatever goes wrong on the way is a result for the model, never the end of the session.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use afk_config::{Config, Secrets};
use afk_protocol::{CommitId, ContentHash, ToolCall, ToolResult, ToolSpec};
use afk_store::Blobs;
use afk_workspace::Workspace;

use crate::arguments;
use crate::permissions::Permissions;
use crate::tools::{
    AskUser, Bash, Context, EditFile, Glob, Grep, Job, ReadFile, Refusal, Report, Tool, WorkspaceDiff,
    WriteFile,
};

/// The most of one result that a model is shown.
pub(crate) const MAX_RESULT_BYTES: usize = 32_000;

/// The content of each file as the model last knew it.
pub type Seen = HashMap<PathBuf, ContentHash>;

/// What a call may do, which decides what it may run beside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Reads,
    Acts,
    Asks,
}

pub enum Outcome {
    Result(ToolResult),
    /// The call's result will be a person's answer to this.
    Question(String),
}

/// The one list of built-in tools, in the order in which they are offered.
macro_rules! built_in {
    ($($tool:ident),*) => {
        const NAMES: &[&str] = &[$($tool::NAME),*];

        impl Pipeline {
            pub fn specs() -> Vec<ToolSpec> {
                vec![$($tool::spec()),*]
            }

            pub fn effect(call: &ToolCall) -> Effect {
                match call.name.as_str() {
                    $($tool::NAME => $tool::EFFECT,)*
                    _ => Effect::Reads,
                }
            }

            async fn dispatch(&self, call: &ToolCall, seen: &Seen) -> Result<Report, Refusal> {
                match call.name.as_str() {
                    $($tool::NAME => self.run::<$tool>(call, seen).await,)*
                    name => Err(format!("There is no tool named `{name}`. The tools are {}.", NAMES.join(", ")).into()),
                }
            }
        }
    };
}

built_in!(Bash, Job, ReadFile, WriteFile, EditFile, Glob, Grep, WorkspaceDiff, AskUser);

pub struct Pipeline {
    workspace: Workspace,
    permissions: Permissions,
    secrets: Secrets,
    blobs: Blobs,
    base: Option<CommitId>,
}

impl Pipeline {
    /// `base` is the commit that the work started from, if that is not simply HEAD.
    pub fn new(config: Arc<Config>, workspace: Workspace, blobs: Blobs, base: Option<CommitId>) -> Self {
        Self { secrets: config.secrets(), permissions: Permissions::new(config), workspace, blobs, base }
    }

    pub fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    pub fn secrets(&self) -> &Secrets {
        &self.secrets
    }

    pub async fn call(&self, call: &ToolCall, seen: &Seen) -> Outcome {
        let report =
            self.dispatch(call, seen).await.unwrap_or_else(|Refusal(reason)| Report::failure(reason));
        // Masked first: a cut could otherwise leave a piece of a secret that is no longer recognised.
        let output = report.output.masked(&self.secrets);
        if Self::effect(call) == Effect::Asks && !report.is_error {
            return Outcome::Question(output.within(MAX_RESULT_BYTES));
        }
        let full_output =
            output.exceeds(MAX_RESULT_BYTES).then(|| self.blobs.put(output.text().as_bytes()).ok());
        let parts = [
            output.within(MAX_RESULT_BYTES).trim_end_matches('\n').to_owned(),
            self.secrets.mask(&report.footer),
        ];
        let text: Vec<String> = parts.into_iter().filter(|part| !part.trim().is_empty()).collect();
        Outcome::Result(ToolResult {
            call: call.id.clone(),
            output: if text.is_empty() { "(no output)".to_owned() } else { text.join("\n") },
            is_error: report.is_error,
            full_output: full_output.flatten(),
            seen: report.seen,
        })
    }

    async fn run<T: Tool>(&self, call: &ToolCall, seen: &Seen) -> Result<Report, Refusal> {
        let tool: T = arguments::parse(&call.arguments)?;
        let path = self.permissions.permit(tool.need(), &self.workspace).await?;
        let context = Context {
            workspace: &self.workspace,
            permissions: &self.permissions,
            secrets: &self.secrets,
            base: self.base.as_ref(),
            seen,
            path,
        };
        tool.run(context).await
    }
}
