//! The commands that a session takes and the events that make up its log.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Answer, CallId, Check, CommitId, Effort, Exit, FileEdit, Grant, Limit, PermissionMode, Reply, Request,
    RunId, RuntimeName, SavedSession, SessionId, Shipment, Task, ToolResult, TreeId, Usage, UserMessage,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum SessionCommand {
    /// Starts a turn, or answers the open request. During a turn, it is queued.
    Say(UserMessage),
    /// A message for later, which is never taken for an answer. One with the same key is replaced.
    Queue(Queued),
    Unqueue {
        key: String,
    },
    /// Finish a turn that was cut short.
    Continue,
    /// End the turn or chore, keeping what is done and what is queued.
    Stop,
    /// Holds only while that call's request is open, so the first answer wins.
    Answer {
        call: CallId,
        answer: Answer,
    },
    Set {
        setting: Setting,
    },
    /// Refused during a turn.
    Do {
        chore: Chore,
    },
    /// Asks an owner that is idle, and has no person in front of it, to let go of the session.
    Release,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Queued {
    pub message: UserMessage,
    /// It goes into the running turn at the next tool boundary, and does not wait for the turn's end.
    pub is_urgent: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Setting {
    /// `provider/name`, from the next turn on.
    Model(String),
    /// From the next turn on, with a model that it can drive.
    Runtime {
        name: RuntimeName,
        model: String,
    },
    /// None leaves it to the model.
    Effort(Option<Effort>),
    Mode(PermissionMode),
    Name(String),
    Grant(Grant),
    Revoke(Grant),
}

/// Work that a session does between turns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Chore {
    /// Replaces the conversation with a summary, which attends to `focus`.
    Summarise {
        focus: String,
    },
    ClearResults,
    /// A person's own command.
    Shell {
        command: String,
    },
    /// The project's install step, in a new checkout and under that step's own sandbox.
    Install {
        commands: Vec<Check>,
    },
    /// `overwrite` names the files to put back although they hold edits that are not the agent's.
    Rewind {
        to: Position,
        what: Rewinding,
        overwrite: Vec<String>,
        /// `to` is where the session stood before an earlier rewind.
        is_undo: bool,
    },
    Ship(Shipment),
}

/// The moment just after an event.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Position {
    pub session: SessionId,
    pub seq: u64,
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.session, self.seq)
    }
}

impl FromStr for Position {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = |(session, seq): (&str, &str)| {
            Some(Self { session: SessionId::new(session), seq: seq.parse().ok()? })
        };
        text.split_once('.').and_then(parse).ok_or("that is not a session's id, a dot and a number")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Rewinding {
    Both,
    Conversation,
    Files,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum SessionEvent {
    /// The conversation begins. The system prompt is stored so that a resumed session sends the same bytes.
    Started {
        workspace: PathBuf,
        system_prompt: String,
    },
    /// The conversation begins as another stood, whose events are referred to and not copied.
    Forked {
        from: Position,
        workspace: PathBuf,
        title: String,
        turns: u64,
    },
    /// A process has taken over from one that stopped in the middle of a turn or a chore.
    TakenUp,
    Set {
        setting: Setting,
    },
    Queued(Queued),
    Unqueued {
        key: String,
    },
    /// Work begins or resumes.
    TurnStarted {
        #[serde(default, skip_serializing_if = "RuntimeName::is_native")]
        runtime: RuntimeName,
        model: String,
        mode: PermissionMode,
    },
    /// A queued message with the same key leaves the queue.
    UserMessage(UserMessage),
    /// Something that afk itself tells the model.
    Note {
        text: String,
    },
    /// The model is told what it may now do.
    Briefed {
        permissions: String,
    },
    /// Something that afk tells the person, and not the model.
    Warning {
        text: String,
    },
    Reply(Reply),
    ToolResult(ToolResult),
    /// The call has not started, and waits for a person.
    Asked {
        call: CallId,
        request: Request,
    },
    Answered {
        call: CallId,
        answer: Answer,
    },
    /// A request failed and will be sent again. Text that it had streamed is void.
    Retry {
        attempt: u32,
        of: u32,
        delay_ms: u64,
        error: String,
    },
    /// The model refused a request, so some attachments now go as text or as a note.
    AttachmentsWithheld {
        which: Withholding,
    },
    /// The first `count` tool results no longer go to the model, to make room in its window.
    ResultsCleared {
        count: usize,
    },
    Compacted(Compaction),
    /// A reply that is no part of the conversation, such as a summary; or any that another runtime was given.
    Spent {
        usage: Usage,
        cost_usd: Option<f64>,
        /// The size of the conversation, if this was a step of it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        context_tokens: Option<u64>,
    },
    /// It knows all of the conversation so far.
    RuntimeSaved(SavedSession),
    /// A workflow's next turn is this role's, which has a conversation of its own.
    StageBegan {
        /// Tells this stage from every other of the session.
        key: String,
        label: String,
        role: String,
        memory: Memory,
    },
    /// The workspace's files, before anything of this turn or rewind could change them.
    Snapshotted {
        tree: TreeId,
    },
    /// What differs between the last snapshot and `tree`.
    FilesChanged {
        tree: TreeId,
        edits: Vec<FileEdit>,
    },
    /// The session is again as it was at `to`.
    Rewound {
        to: Position,
        what: Rewinding,
    },
    /// A run's work goes on in another checkout.
    Moved {
        workspace: PathBuf,
    },
    ShellRan {
        command: String,
        output: String,
        exit: Option<Exit>,
    },
    /// The session's changes so far have been handed to this run.
    Shipping {
        run: RunId,
    },
    /// The session's changes so far have landed.
    Shipped {
        run: RunId,
        commit: CommitId,
    },
    StopRequested,
    TurnEnded {
        end: TurnEnd,
    },
    ChoreStarted {
        chore: Chore,
    },
    ChoreEnded {
        error: Option<String>,
    },
}

/// What a role knows as its stage begins.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Memory {
    Fresh {
        system_prompt: String,
    },
    /// Its conversation as it stood there.
    Resumed {
        from: Position,
    },
}

/// All that the model's context is made from, in place of every earlier event.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Compaction {
    pub system_prompt: String,
    pub summary: String,
    /// The user's own words and any approved plan, which no summary is trusted with.
    pub goals: Vec<String>,
    pub tasks: Vec<Task>,
    /// The message that the model has yet to answer.
    pub unanswered: Option<UserMessage>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Withholding {
    Documents,
    /// Those that no reply has followed yet.
    NewImages,
    Images,
    /// The refusal had another cause, so all are offered again.
    Nothing,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "state", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum TurnEnd {
    Completed {
        text: String,
    },
    WaitingForYou {
        question: String,
    },
    WaitingForQuota {
        error: String,
        #[schemars(with = "Option<String>")]
        resets_at: Option<Timestamp>,
    },
    LimitReached {
        limit: Limit,
    },
    Stopped,
    Failed {
        error: String,
    },
}

impl TurnEnd {
    /// Why the turn ended, if neither the agent nor a person meant it to.
    pub fn trouble(&self) -> Option<String> {
        match self {
            Self::WaitingForQuota { error, .. } | Self::Failed { error } => Some(error.clone()),
            Self::LimitReached { limit } => Some(limit.to_string()),
            Self::Completed { .. } | Self::WaitingForYou { .. } | Self::Stopped => None,
        }
    }
}
