//! What the agent may do, what it must ask a person, and what they can answer.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::UserMessage;

/// Something that work cannot go on without.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Request {
    Question {
        question: String,
    },
    Plan {
        plan: String,
    },
    /// A file tool wants `path`, which has no link in it. With no `grant`, it can be allowed only once.
    Path {
        tool: String,
        path: PathBuf,
        is_write: bool,
        grant: Option<Grant>,
    },
    /// `reason` follows the words "the command".
    Command {
        command: String,
        reason: String,
        is_unsandboxed: bool,
    },
}

impl Request {
    /// What allowing it for longer than once would grant.
    pub fn grant(&self) -> Option<Grant> {
        match self {
            Self::Question { .. } | Self::Plan { .. } => None,
            Self::Path { grant, .. } => grant.clone(),
            Self::Command { command, is_unsandboxed: true, .. } => Some(Grant::Unsandboxed(command.clone())),
            Self::Command { command, .. } => Some(Grant::Command(command.clone())),
        }
    }
}

impl fmt::Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Question { question: text } | Self::Plan { plan: text } => f.write_str(text),
            Self::Path { tool, path, .. } => write!(f, "{tool} needs approval for {}", path.display()),
            Self::Command { command, reason, .. } => write!(f, "`{command}` needs approval: it {reason}"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Answer {
    Allow {
        scope: Scope,
    },
    /// The agent is told, and goes on.
    Deny,
    /// The turn ends here. This is also how a plan is rejected.
    Dismiss,
    /// The answer to a question. To anything else it means "no; do this instead".
    Reply(UserMessage),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    Once,
    Session,
    /// In every session of this project.
    Always,
}

/// Something that a person has allowed for longer than once.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Grant {
    /// For file tools, at and below this path.
    Read(PathBuf),
    Write(PathBuf),
    /// A further part of the workspace, for commands too.
    Folder(PathBuf),
    /// Exactly this command line.
    Command(String),
    Unsandboxed(String),
}

impl fmt::Display for Grant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Read(path) => write!(f, "read {}", path.display()),
            Self::Write(path) => write!(f, "read and write {}", path.display()),
            Self::Folder(path) => write!(f, "work in {}", path.display()),
            Self::Command(command) => write!(f, "run `{command}`"),
            Self::Unsandboxed(command) => write!(f, "run `{command}` outside the sandbox"),
        }
    }
}

/// How much the agent may do without a person's consent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", try_from = "String")]
#[schemars(!try_from)]
pub enum PermissionMode {
    #[default]
    Default,
    Plan,
    Autonomous,
    BypassPermissions,
}

impl PermissionMode {
    pub const ALL: [Self; 4] = [Self::Default, Self::Plan, Self::Autonomous, Self::BypassPermissions];

    /// The next in the cycle that one key steps through. Autonomous is only ever left that way.
    pub fn next(self) -> Self {
        match self {
            Self::Default => Self::Plan,
            Self::Plan => Self::BypassPermissions,
            Self::BypassPermissions | Self::Autonomous => Self::Default,
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Default => "works in the project, and asks before it goes further",
            Self::Plan => "only reads, and ends in a plan for you to approve",
            Self::Autonomous => "works in the project, and is refused instead of asking",
            Self::BypassPermissions => "no sandbox and no approvals",
        }
    }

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
