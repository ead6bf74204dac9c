//! The commands that a run takes and the events that make up its log.

use std::path::PathBuf;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Attachment, Branch, CommitId, Effort, Gate, Limits, Proof, SessionCommand, SessionId, Spend, TreeId,
};

/// What was asked for. Fixed when the run is submitted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RunSpec {
    pub task: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Attachment>,
    pub root: PathBuf,
    /// Where below `root` the user was.
    pub folder: Option<PathBuf>,
    pub target: Branch,
    pub base: CommitId,
    /// The files that `base` is to have, where the work was done before the run began.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub work: Option<TreeId>,
    /// The paths of that work which hold conflict markers, for the run's agent to resolve.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conflicts: Vec<String>,
    /// Commands that replace the ones in the base's settings.
    pub gate: Gate,
    /// False to leave a proven branch and not move the target.
    pub land: bool,
    /// True to wait for a person's approval once the change is proven.
    pub review: bool,
    pub author: Identity,
    #[serde(default)]
    pub attribution: Attribution,
    pub session: SessionId,
    pub model: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub effort: Option<Effort>,
    pub limits: Limits,
    pub check_time_ms: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Identity {
    pub name: String,
    pub email: String,
}

impl Identity {
    /// For a user who has not told git who they are.
    pub fn afk() -> Self {
        Self { name: "afk".to_owned(), email: "afk@localhost".to_owned() }
    }
}

/// How a commit says that afk made it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Attribution {
    /// `Afk-Run`, with the run's id.
    #[default]
    Trailer,
    /// That, and `Co-authored-by`.
    CoAuthor,
    None,
}

/// Work that was done in a session, as the files that `target` would have with it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Shipment {
    pub target: Branch,
    pub base: CommitId,
    pub tree: TreeId,
    /// The paths in which it clashes with `base`, and so holds conflict markers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conflicts: Vec<String>,
    pub message: String,
    pub gate: Gate,
}

/// The agent's work as one commit on `base`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Candidate {
    pub commit: CommitId,
    pub tree: TreeId,
    pub base: CommitId,
    pub message: String,
    pub files: Vec<FileChange>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FileChange {
    pub path: String,
    pub added: u64,
    pub removed: u64,
}

/// What came of an attempt to move the target to the candidate.
#[derive(Clone, Debug, PartialEq)]
pub enum Landing {
    Landed,
    /// The branch is no longer at the candidate's base. Nothing was changed.
    Moved,
    /// Going on would touch the user's work, for this reason.
    Blocked(String),
    /// The branch has moved, and for this reason its working tree has not followed.
    Stranded(String),
}

/// Where a run stands. The first five are work in progress; in the others no process is needed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "state", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Stage {
    Queued,
    /// A checkout is being made, holding the work so far, and the install step runs in it.
    Workstation {
        then: SessionCommand,
    },
    Build {
        brief: SessionCommand,
    },
    Prove,
    /// With an `intent`, the target may already have moved to that commit.
    Land {
        intent: Option<CommitId>,
    },
    Shipped {
        commit: CommitId,
    },
    /// Proven and left on a branch of its own, as asked.
    Proven {
        commit: CommitId,
        branch: Branch,
    },
    WaitingForYou {
        question: String,
    },
    WaitingForQuota {
        reason: String,

        #[schemars(with = "Option<String>")]
        resets_at: Option<Timestamp>,
    },
    AwaitingApproval {
        reason: String,
    },
    NeedsAHuman {
        reason: String,
        retry: Box<Stage>,
    },
    Failed {
        reason: String,
        retry: Box<Stage>,
    },
    Cancelled {
        reason: String,
    },
}

impl Stage {
    pub const NAMES: &[&str] = &[
        "queued",
        "workstation",
        "build",
        "prove",
        "land",
        "shipped",
        "proven",
        "waiting_for_you",
        "waiting_for_quota",
        "awaiting_approval",
        "needs_a_human",
        "failed",
        "cancelled",
    ];

    /// The name that the stage serialises under.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Queued => "queued",
            Self::Workstation { .. } => "workstation",
            Self::Build { .. } => "build",
            Self::Prove => "prove",
            Self::Land { .. } => "land",
            Self::Shipped { .. } => "shipped",
            Self::Proven { .. } => "proven",
            Self::WaitingForYou { .. } => "waiting_for_you",
            Self::WaitingForQuota { .. } => "waiting_for_quota",
            Self::AwaitingApproval { .. } => "awaiting_approval",
            Self::NeedsAHuman { .. } => "needs_a_human",
            Self::Failed { .. } => "failed",
            Self::Cancelled { .. } => "cancelled",
        }
    }

    /// The stage's name as people read it.
    pub fn label(&self) -> String {
        self.name().replace('_', " ")
    }

    pub fn is_working(&self) -> bool {
        matches!(
            self,
            Self::Queued | Self::Workstation { .. } | Self::Build { .. } | Self::Prove | Self::Land { .. }
        )
    }

    /// The names of the stages that are work in progress.
    pub const WORKING: &[&str] = Self::NAMES.split_at(5).0;

    /// Those in which a run goes no further without a person.
    pub const WAITING: &[&str] =
        &["waiting_for_you", "waiting_for_quota", "awaiting_approval", "needs_a_human"];

    pub fn has_ended(&self) -> bool {
        matches!(
            self,
            Self::Shipped { .. } | Self::Proven { .. } | Self::Failed { .. } | Self::Cancelled { .. }
        )
    }

    /// Why the run waits or stopped.
    pub fn reason(&self) -> Option<&str> {
        match self {
            Self::WaitingForYou { question: reason }
            | Self::WaitingForQuota { reason, .. }
            | Self::AwaitingApproval { reason }
            | Self::NeedsAHuman { reason, .. }
            | Self::Failed { reason, .. }
            | Self::Cancelled { reason } => Some(reason),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum RunCommand {
    Answer {
        text: String,
    },
    /// Holds only while `commit` is still the candidate.
    Approve {
        commit: CommitId,
    },
    Reject {
        reason: Option<String>,
    },
    /// Sends a change that awaits approval back to the agent.
    Revise {
        text: String,
    },
    Cancel,
    /// Go on after a stop, with a new allowance. What is given here replaces what the run had.
    Resume {
        model: Option<String>,
        #[serde(default)]
        gate: Gate,
    },
}

/// Changes of stage are recorded, not derived, so an old log reads the same after the line's rules change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum RunEvent {
    /// The first event.
    Submitted(RunSpec),
    Entered {
        stage: Stage,
    },
    /// A process has taken over from one that stopped in the middle of a stage.
    TakenUp,
    /// The session's totals after a turn.
    Spent(Spend),
    /// The run starts from work that is already done, and that the user's working files hold too.
    HandedIn(Candidate),
    /// The agent's checkout was committed.
    Captured(Candidate),
    Proved(Proof),
    /// The candidate goes back to the agent.
    Repairing {
        attempt: u32,
        of: u32,
    },
    /// The target moved, and the candidate applied cleanly to its new tip.
    Rebased(Candidate),
    /// The target moved, and the candidate now holds conflict markers in `paths`.
    Conflicted {
        candidate: Candidate,
        paths: Vec<String>,
    },
    /// A person's command was accepted.
    Commanded {
        command: RunCommand,
    },
}
