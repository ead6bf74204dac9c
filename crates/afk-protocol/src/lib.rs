//! The ids, commands and events that every part of afk shares.
//!
//! Front ends send commands and receive events. The serialised form of an event is a stored format: add
//! variants and optional fields, and never rename one.

mod gate;
mod id;
mod message;
mod run;
mod session;
mod spend;
mod update;

pub use gate::{Check, CheckResult, Exit, Gate, Proof};
pub use id::{
    BlobId, Branch, CallId, CommitId, ContentHash, ProjectId, RunId, SessionId, TreeId, random_name,
};
pub use message::{Block, Origin, Reasoning, Reply, SeenFile, Stop, ToolCall, ToolResult, ToolSpec};
pub use run::{Candidate, FileChange, Identity, Landing, RunCommand, RunEvent, RunSpec, Stage};
pub use session::{PermissionMode, SessionCommand, SessionEvent, TurnEnd};
pub use spend::{Limit, Limits, Spend, Usage};
pub use update::{Delta, Observer, Record, Update};
