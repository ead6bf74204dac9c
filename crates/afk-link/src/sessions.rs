//! Finding, reading, following and steering sessions.

use std::path::PathBuf;

use afk_protocol::{
    Action, Attachment, BlobId, CallId, Effort, FileChange, Frame, Menu, PermissionMode, Position, ProjectId,
    Queued, Record, Request, Response, RunId, RuntimeName, SessionEvent, SessionId, Spend, Task, UserMessage,
};
use afk_store::{Change, SessionFilter, Shelf, Tally};
use async_trait::async_trait;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::{broadcast, mpsc};

use crate::Outcome;

#[async_trait]
pub trait Sessions {
    fn changes(&self) -> broadcast::Receiver<Change>;

    /// The most recently used first, each as of the start or end of its latest turn.
    async fn sessions(&self, query: SessionFilter<'_>, most: u32) -> Outcome<Vec<Session>>;

    async fn count_sessions(&self, query: SessionFilter<'_>) -> Outcome<Tally>;

    async fn session(&self, id: &SessionId) -> Outcome<Session>;

    /// Safe to repeat with the same id.
    async fn start(&self, id: &SessionId, new: NewSession) -> Outcome<Session>;

    async fn perform(&self, id: &SessionId, action: Action) -> Outcome<Response>;

    /// The last `most` events up to `end`, or up to now.
    async fn transcript(&self, id: &SessionId, end: Option<Position>, most: u32) -> Outcome<Transcript>;

    /// A session that does not exist yet is waited for.
    fn follow(&self, id: &SessionId, after: u64) -> mpsc::Receiver<Frame<SessionEvent, Session>>;

    /// Those that have not landed.
    async fn session_changes(&self, id: &SessionId) -> Outcome<Changes>;

    async fn diagnostics(&self, id: &SessionId) -> Outcome<Diagnostics>;

    async fn export(&self, id: &SessionId, format: &str) -> Outcome<Export>;

    async fn complete_path(&self, id: &SessionId, typed: String) -> Outcome<Vec<String>>;

    async fn shelve(&self, id: &SessionId, shelf: Shelf) -> Outcome<()>;

    async fn delete(&self, id: &SessionId) -> Outcome<()>;

    async fn attach(&self, name: &str, bytes: Vec<u8>) -> Outcome<Attachment>;

    async fn blob(&self, id: &BlobId) -> Outcome<Vec<u8>>;
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Session {
    pub id: SessionId,
    pub project_id: ProjectId,
    /// The project's root.
    pub project: String,
    /// Where the agent works.
    pub workspace: String,
    /// The start of the first message.
    pub title: String,
    pub name: Option<String>,
    pub state: State,
    /// What halted it, if that was not a person.
    pub trouble: Option<String>,
    pub runtime: RuntimeName,
    pub model: Option<String>,
    pub effort: Option<Effort>,
    pub mode: PermissionMode,
    pub turns: u64,
    pub spend: Spend,
    #[schemars(with = "String")]
    pub updated_at: Timestamp,
    /// The last event that all this accounts for.
    pub seq: u64,
    pub is_archived: bool,
    /// It works in a checkout of its own.
    pub is_isolated: bool,
    /// Another process holds it, such as a terminal's.
    pub is_elsewhere: bool,
    /// The run whose agent it is.
    pub run_id: Option<RunId>,
    /// The latest run that its changes were handed to.
    pub shipping: Option<RunId>,
    /// The last event that may have changed a file, or 0 if every change is known to have landed.
    pub changed_at: u64,
    pub queue: Vec<Queued>,
    pub tasks: Vec<Task>,
    pub context_tokens: u64,
    pub request: Option<OpenRequest>,
    /// In a search, the words around the first match.
    pub r#match: Option<String>,
}

impl Session {
    pub fn label(&self) -> &str {
        self.name.as_deref().unwrap_or(&self.title)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "SessionState")]
pub enum State {
    Idle,
    Working,
    Stopping,
    Waiting,
    /// Its last turn was stopped, or failed.
    Halted,
    /// Its process died in the middle of work.
    Interrupted,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct OpenRequest {
    pub call: CallId,
    pub request: Request,
    /// The answers on offer. A question has none, and is answered in words.
    pub menu: Option<Menu>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewSession {
    /// A folder of the project.
    pub path: PathBuf,
    /// As it would be typed: it may also be a `/command` or a `!command`.
    pub message: UserMessage,
    pub runtime: Option<RuntimeName>,
    pub model: Option<String>,
    pub effort: Option<Effort>,
    pub mode: Option<PermissionMode>,
    #[serde(default)]
    pub isolation: Isolation,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Isolation {
    #[default]
    InPlace,
    /// A checkout of the current branch, which nothing else touches.
    Checkout,
}

/// A part of a conversation as it stands: without what was rewound, and with what a fork took from its parent.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Transcript {
    /// Oldest first.
    pub items: Vec<Said>,
    /// The cursor of the part before it.
    pub next: Option<String>,
    /// Where to follow the session from, if this is the newest part.
    pub seq: u64,
}

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "TranscriptItem")]
pub struct Said {
    /// The one in whose log the event is.
    pub session: SessionId,
    #[serde(flatten)]
    pub record: Record<SessionEvent>,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Changes {
    pub files: Vec<FileChange>,
    /// In git's format. A file that someone else changed between two of the agent's edits occurs twice.
    pub patch: String,
    /// The patch lacks some files, because they are too long.
    pub is_cut: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Diagnostics {
    /// Labels and values.
    #[schemars(with = "Vec<Vec<String>>")]
    pub fields: Vec<(String, String)>,
    pub context_window: Option<u64>,
}

pub struct Export {
    pub file_name: String,
    pub text: String,
}
