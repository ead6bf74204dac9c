//! The commands that a session takes and the events that make up its log.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{CallId, Limit, Reply, ToolResult};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum SessionCommand {
    /// A message from the person, or their answer to the open question. A `key` makes it safe to send twice.
    Say { text: String, key: Option<String> },
    /// Finish a turn that was cut short.
    Continue,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum SessionEvent {
    /// The first event. The system prompt is stored so that a resumed session sends the same bytes.
    Started {
        workspace: PathBuf,
        system_prompt: String,
    },
    /// Work begins or resumes.
    TurnStarted {
        model: String,
        mode: PermissionMode,
    },
    /// While a question is open, this is its answer. A message whose `key` is in the log is not stored again.
    UserMessage {
        text: String,
        key: Option<String>,
    },
    /// Something that afk itself tells the model.
    Note {
        text: String,
    },
    /// Something that afk tells the person, and not the model.
    Warning {
        text: String,
    },
    Reply(Reply),
    ToolResult(ToolResult),
    /// The call's result will be a person's answer.
    Question {
        call: CallId,
        question: String,
    },
    /// A request failed and will be sent again. Text that it had streamed is void.
    Retry {
        attempt: u32,
        of: u32,
        delay_ms: u64,
        error: String,
    },
    /// The first `count` tool results no longer go to the model, to make room in its window.
    ResultsCleared {
        count: usize,
    },
    TurnEnded {
        end: TurnEnd,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "state", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum TurnEnd {
    Completed { text: String },
    WaitingForYou { question: String },
    WaitingForQuota { error: String, resets_at: Option<Timestamp> },
    LimitReached { limit: Limit },
    Stopped,
    Failed { error: String },
}

/// How much the agent may do without a person's consent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum PermissionMode {
    #[default]
    Default,
    Plan,
    Autonomous,
    BypassPermissions,
}

impl PermissionMode {
    const ALL: [Self; 4] = [Self::Default, Self::Plan, Self::Autonomous, Self::BypassPermissions];

    pub fn name(self) -> &'static str {
        match self {
            Self::Default => "default",
            Self::Plan => "plan",
            Self::Autonomous => "autonomous",
            Self::BypassPermissions => "bypassPermissions",
        }
    }
}

impl fmt::Display for PermissionMode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for PermissionMode {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::ALL.into_iter().find(|mode| mode.name().eq_ignore_ascii_case(text)).ok_or_else(|| {
            format!("`{text}` is not a permission mode; use one of {}", Self::ALL.map(Self::name).join(", "))
        })
    }
}

impl TryFrom<String> for PermissionMode {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<PermissionMode> for String {
    fn from(mode: PermissionMode) -> Self {
        mode.name().to_owned()
    }
}
