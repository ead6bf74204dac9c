//! The daemon's share in a run.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use afk_line::{Daemon, Run};
use afk_protocol::{Attachment, Branch, Check, Effort, RunCommand, RunId, RunSpec, RuntimeName, Source};
use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Changes, Outcome};

#[async_trait]
pub trait Work {
    /// Settles all that a run needs, before anything is spent on it.
    async fn survey(&self, new: NewRun) -> Outcome<RunSpec>;

    /// A person's command as it may be stored: with secrets masked, and any model known to be usable.
    async fn screen(&self, run: &Run, command: RunCommand) -> Outcome<RunCommand>;

    /// What takes the run's steps, with its submitter's environment if that was kept. One that `only_ends` it is given
    /// whatever has become of the project.
    async fn worker(&self, run: &RunId, root: &Path, only_ends: bool) -> Outcome<Arc<dyn Daemon>>;

    fn has_kept_environment(&self, run: &RunId) -> bool;

    /// An issue's text as it may be stored, with secrets masked.
    fn screen_issue(&self, root: &Path, text: &str) -> Outcome<String>;

    /// As they are now, even while the agent is at work.
    async fn run_changes(&self, run: &Run) -> Outcome<Changes>;

    /// Puts the run's work on a new branch of the user's repository.
    async fn branch(&self, run: &Run) -> Outcome<Branch>;
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct NewRun {
    /// A folder of the project.
    pub path: PathBuf,
    /// Optional with a `source`: the commit message for a branch, or the reason for a revert.
    #[serde(default)]
    pub task: String,
    #[serde(default)]
    pub source: Source,
    /// True works in the project's own folder, and commits nothing.
    #[serde(default)]
    pub in_place: bool,
    /// The name of the session that a run in place goes on in. By default it is made from the task.
    pub session_key: Option<String>,
    /// One of the project's. With none, a run in place takes the project's own, and any other is one turn.
    pub workflow: Option<String>,
    /// These runs must end first.
    #[serde(default)]
    pub after: Vec<RunId>,
    #[serde(default)]
    pub attachments: Vec<Attachment>,
    pub runtime: Option<RuntimeName>,
    pub model: Option<String>,
    pub effort: Option<Effort>,
    /// The branch to start from and land on.
    pub onto: Option<Branch>,
    /// These replace the ones in that branch's settings.
    #[serde(default)]
    pub install: Vec<Check>,
    #[serde(default)]
    pub build: Vec<Check>,
    #[serde(default)]
    pub fast_checks: Vec<Check>,
    #[serde(default)]
    pub checks: Vec<Check>,
    /// False leaves the proven change on a new branch. The default is the project's.
    pub land: Option<bool>,
    /// True waits for approval once the change is proven.
    #[serde(default)]
    pub review: bool,
    /// Approves in advance its changes to tests, and to what defines the gate.
    #[serde(default)]
    pub allow_test_changes: bool,
}
