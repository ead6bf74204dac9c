//! Where a run stands on the line.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Branch, Candidate, CommitId, Proof, RunId, SessionCommand};

/// A move of the target that the lander is about to make, or may have made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Intent {
    /// This run's change, on top of those before it.
    pub candidate: Candidate,
    pub from: CommitId,
    pub to: CommitId,
    /// The runs that land together, in order.
    pub batch: Vec<RunId>,
    /// The landing checks on `to`. Absent if that is the very tree that passed the whole gate.
    pub proof: Option<Proof>,
}

/// What came of an attempt to move the target.
#[derive(Clone, Debug, PartialEq)]
pub enum Landing {
    Landed,
    /// The branch is no longer where it was. Nothing was changed.
    Moved,
    /// Going on would touch the user's work, for this reason. With no `paths`, any change would.
    Blocked {
        reason: String,
        paths: Vec<String>,
    },
    /// The branch has moved, and for this reason its working tree has not followed.
    Stranded(String),
}

/// Where a run stands. The first five are work in progress; in the others no process is needed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "state", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Stage {
    Queued {
        /// Absent until it has had to wait.
        reason: Option<String>,
        /// The run that must end first. This wait needs no process.
        after: Option<RunId>,
        /// Where it goes on, if it had already begun.
        then: Option<Box<Stage>>,
    },
    /// A checkout is being made, holding the work so far, and the install step runs in it.
    Workstation {
        then: SessionCommand,
    },
    Build {
        brief: SessionCommand,
    },
    Prove,
    /// In the merge queue. With an `intent`, the target may already have moved.
    Land {
        intent: Option<Box<Intent>>,
    },
    Shipped {
        commit: CommitId,
    },
    /// Proven and left on a branch of its own, as asked.
    Proven {
        commit: CommitId,
        branch: Branch,
    },
    /// Done in place, and any checks pass.
    Completed,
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
    pub const NEW: Self = Self::Queued { reason: None, after: None, then: None };
    pub const READY: Self = Self::Land { intent: None };

    /// The last two are only ever reported: they say more of a stage that is stored under another name.
    pub const NAMES: &[&str] = &[
        "queued",
        "workstation",
        "build",
        "prove",
        "land",
        "shipped",
        "proven",
        "completed",
        "waiting_for_you",
        "waiting_for_quota",
        "awaiting_approval",
        "needs_a_human",
        "failed",
        "cancelled",
        "base_moved",
        "parked",
    ];

    /// The name that the stage serialises under.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Queued { .. } => "queued",
            Self::Workstation { .. } => "workstation",
            Self::Build { .. } => "build",
            Self::Prove => "prove",
            Self::Land { .. } => "land",
            Self::Shipped { .. } => "shipped",
            Self::Proven { .. } => "proven",
            Self::Completed => "completed",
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
        self.needs_a_slot() || matches!(self, Self::Queued { .. } | Self::Land { .. })
    }

    pub fn needs_a_slot(&self) -> bool {
        matches!(self, Self::Workstation { .. } | Self::Build { .. } | Self::Prove)
    }

    /// The names of the stages that are work in progress.
    pub const WORKING: &[&str] = Self::NAMES.split_at(5).0;

    /// Those in which a run goes no further without a person.
    pub const WAITING: &[&str] =
        &["waiting_for_you", "waiting_for_quota", "awaiting_approval", "needs_a_human"];

    pub fn has_ended(&self) -> bool {
        matches!(
            self,
            Self::Shipped { .. }
                | Self::Proven { .. }
                | Self::Completed
                | Self::Failed { .. }
                | Self::Cancelled { .. }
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
            Self::Queued { reason, .. } => reason.as_deref(),
            _ => None,
        }
    }
}
