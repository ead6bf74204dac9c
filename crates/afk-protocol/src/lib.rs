//! The ids, commands and events that every part of afk shares.
//!
//! Front ends send commands and receive events. The serialised form of an event is a stored format: add
//! variants and optional fields, and never rename one.

mod edit;
mod effort;
mod finding;
mod gate;
mod id;
mod menu;
mod message;
mod permission;
mod proof;
mod run;
mod runtime;
mod session;
mod setup;
mod slash;
mod spend;
mod stage;
mod standing;
pub mod text;
mod update;
pub mod workflow;

pub use edit::{Author, FileEdit, Version};
pub use effort::Effort;
pub use finding::{Finding, FindingKind, Inspection, Probe, Weighed};
pub use gate::{Check, Exit, Gate};
pub use id::{
    BlobId, Branch, CallId, CommitId, ContentHash, ProjectId, RunId, SessionId, TreeId, random_name, spell,
};
pub use menu::{Action, Choice, Delivery, Menu, Part, Response, Search};
pub use message::{
    Attachment, Block, Diff, Media, Origin, Product, Reasoning, Reply, SeenFile, Stop, Task, TaskStatus,
    ToolCall, ToolResult, ToolSpec, UserMessage,
};
pub use permission::{Answer, Grant, PermissionMode, Request, Scope};
pub use proof::{CheckResult, Evidence, Proof, TestCounts};
pub use run::{
    Attribution, Candidate, FileChange, Identity, InPlace, RunCommand, RunEvent, RunSpec, Shipment, Source,
};
pub use runtime::{RuntimeName, SavedFile, SavedSession};
pub use session::{
    Chore, Compaction, Memory, Position, Queued, Rewinding, SessionCommand, SessionEvent, Setting, TurnEnd,
    Withholding,
};
pub use setup::{Issue, ProjectSetup};
pub use slash::Slash;
pub use spend::{Limit, Limits, Spend, Usage};
pub use stage::{Intent, Landing, Stage};
pub use standing::{Phase, Standing, Status};
pub use update::{Activity, Delta, Frame, Observer, Progress, Record, Update};
