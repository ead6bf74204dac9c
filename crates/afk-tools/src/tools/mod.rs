//! The built-in tools. Each is the type of its own arguments.
//!
//! Descriptions are sent with every request, so each word must earn its place.

mod ask_user;
mod bash;
mod change_file;
mod choose_route;
mod read_file;
mod search;
mod task_list;
mod workspace_diff;

use std::path::{Path, PathBuf};

use afk_config::Secrets;
use afk_protocol::{CommitId, ContentHash, Product, SeenFile, ToolSpec};
use afk_workspace::{Output, Workspace, WorkspaceError, Workspaces};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub(crate) use ask_user::{AskUser, ProposePlan};
pub(crate) use bash::{Bash, Job};
pub(crate) use change_file::{EditFile, WriteFile};
pub(crate) use choose_route::ChooseRoute;
pub(crate) use read_file::ReadFile;
pub(crate) use search::{Glob, Grep};
pub(crate) use task_list::TaskList;
pub(crate) use workspace_diff::WorkspaceDiff;

use crate::attachment::Intake;
use crate::permissions::{Need, Permissions};
use crate::{Effect, Seen};

pub(crate) trait Tool: DeserializeOwned {
    const NAME: &'static str;
    const EFFECT: Effect;
    const DESCRIPTION: &'static str;
    const REQUIRED: &'static [&'static str];

    /// The `properties` of its JSON Schema.
    fn properties() -> Value;

    fn need(&self) -> Need<'_>;

    async fn run(self, context: Context<'_>) -> Result<Report, Refusal>;

    fn spec() -> ToolSpec {
        let schema = json!({"type": "object", "properties": Self::properties(), "required": Self::REQUIRED});
        let parameters = serde_json::value::to_raw_value(&schema).unwrap_or_default();
        ToolSpec { name: Self::NAME, description: Self::DESCRIPTION, parameters }
    }
}

pub(crate) struct Context<'a> {
    /// The one that the call was permitted in.
    pub workspace: &'a Workspace,
    pub workspaces: &'a Workspaces,
    pub intake: &'a Intake,
    /// Is shown the end of a running command's output.
    pub watcher: &'a (dyn Fn(&str) + Sync),
    pub permissions: &'a Permissions,
    pub secrets: &'a Secrets,
    pub base: Option<&'a CommitId>,
    pub routes: &'a [String],
    pub seen: &'a Seen,
    /// The call's path as it was resolved and permitted.
    pub path: PathBuf,
}

impl Context<'_> {
    /// A path as the model should repeat it.
    fn show(&self, path: &Path) -> String {
        path.strip_prefix(&self.workspace.plan().workdir).unwrap_or(path).display().to_string()
    }

    fn seen_as(&self, bytes: &[u8]) -> Option<SeenFile> {
        Some(SeenFile { path: self.path.clone(), hash: ContentHash::of(bytes) })
    }

    fn diff(&self, old: &str, new: &str) -> Option<Product> {
        let (old, new) = (self.secrets.mask(old), self.secrets.mask(new));
        Some(Product::Diff(crate::diff::between(self.show(&self.path), &old, &new)))
    }

    fn cannot(&self, verb: &str) -> impl Fn(WorkspaceError) -> Refusal {
        move |error| format!("Cannot {verb} {}: {error}", self.show(&self.path)).into()
    }

    /// A line that may be very long, masked before it is cut.
    fn clip(&self, line: &str, limit: usize) -> String {
        if line.len() <= limit {
            return line.to_owned();
        }
        let masked = self.secrets.mask_fragment(line);
        format!("{} [line cut]", &masked[..masked.floor_char_boundary(limit)])
    }
}

#[derive(Default)]
pub(crate) struct Report {
    pub output: Output,
    /// Follows the output, and is never cut.
    pub footer: String,
    pub is_error: bool,
    pub seen: Option<SeenFile>,
    pub product: Option<Product>,
}

impl Report {
    fn success(text: String) -> Self {
        Self { output: text.into(), ..Self::default() }
    }

    pub(crate) fn failure(text: String) -> Self {
        Self { is_error: true, ..Self::success(text) }
    }
}

/// Why a call did nothing, written so that the model can take the right next step.
pub(crate) struct Refusal(pub String);

impl From<String> for Refusal {
    fn from(reason: String) -> Self {
        Self(reason)
    }
}

impl From<&str> for Refusal {
    fn from(reason: &str) -> Self {
        Self(reason.to_owned())
    }
}

impl From<WorkspaceError> for Refusal {
    fn from(error: WorkspaceError) -> Self {
        match error {
            WorkspaceError::Gone(_) => Self(format!(
                "Interrupted: {error}. The call may have had effects, and background jobs are gone. \
                    Check before you retry."
            )),
            _ => Self(error.to_string()),
        }
    }
}
