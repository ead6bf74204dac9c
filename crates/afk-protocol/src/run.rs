//! The commands that a run takes and the events that make up its log.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::workflow::{Assignment, Entry, StopReason, Workflow};
use crate::{
    Attachment, Branch, CommitId, Effort, Gate, Inspection, Limits, PermissionMode, Proof, RunId,
    RuntimeName, SessionId, Spend, Stage, TreeId,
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
    pub source: Source,
    /// With this, nothing is committed, and `target` and `base` are empty.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub in_place: Option<InPlace>,
    /// With none, the task is one turn.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub workflow: Option<Workflow>,
    /// Where the workflow's artifacts go, in a folder named for the run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub artifacts: Option<PathBuf>,
    pub target: Branch,
    /// The target is this remote's branch, and not the local one.
    pub remote: Option<String>,
    /// The target's tip, or what `work` was done on.
    pub base: CommitId,
    /// The files that `base` is to have, where the work was done before the run began.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub work: Option<TreeId>,
    /// The paths of that work which hold conflict markers, for the run's agent to resolve.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conflicts: Vec<String>,
    /// The commit message of that work, if it has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// These must end before it starts.
    pub after: Vec<RunId>,
    /// Commands that replace the ones in the base's settings.
    pub gate: Gate,
    /// False to leave a proven branch and not move the target.
    pub land: bool,
    /// True to wait for a person's approval once the change is proven.
    pub review: bool,
    /// Approves in advance its changes to tests, and to what defines the gate.
    pub allow_test_changes: bool,
    pub committer: Identity,
    /// Of work that someone else made.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub author: Option<Identity>,
    #[serde(default)]
    pub attribution: Attribution,
    pub session: SessionId,
    #[serde(default, skip_serializing_if = "RuntimeName::is_native")]
    pub runtime: RuntimeName,
    /// Work that is already done needs none.
    pub model: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub effort: Option<Effort>,
    pub limits: Limits,
    pub turn_time_ms: Option<u64>,
    pub check_time_ms: u64,
    /// How many runs may work at once.
    pub slots: u32,
}

impl RunSpec {
    /// The target as git's users name it, such as `origin/main`.
    pub fn destination(&self) -> String {
        self.remote.as_ref().map_or(self.target.to_string(), |remote| format!("{remote}/{}", self.target))
    }
}

/// A run in the user's own working tree, whose session may be older than it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct InPlace {
    pub workdir: PathBuf,
    /// The session's name.
    pub key: String,
    pub mode: PermissionMode,
    /// The session's last event before the run, and its totals then.
    pub since: u64,
    pub spent_before: Spend,
}

/// Where a run's task or work comes from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Source {
    #[default]
    Task,
    /// An entry of the project's list.
    Issue {
        number: u32,
    },
    /// A session's changes, which the user's working files may hold too.
    Session,
    /// Work that was made by hand.
    Branch {
        name: Branch,
    },
    Revert {
        run: RunId,
    },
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum RunCommand {
    Answer {
        text: String,
    },
    /// Holds only while `commit` is still the candidate.
    Approve {
        commit: CommitId,
        /// Who approves. afk fills this in.
        #[serde(default)]
        by: String,
    },
    Reject {
        reason: Option<String>,
    },
    /// Sends a change that awaits approval or has stopped back to the agent.
    Revise {
        text: String,
    },
    Cancel,
    /// Go on after a stop, with a new allowance. What is given here replaces what the run had.
    Resume {
        runtime: Option<RuntimeName>,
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
    Submitted(Box<RunSpec>),
    Entered {
        stage: Stage,
    },
    /// A process has taken over from one that stopped in the middle of a stage.
    TakenUp,
    /// The session's totals after a turn.
    Spent(Spend),
    /// The workflow calls for this turn.
    Assigned(Assignment),
    Noted {
        entry: Entry,
    },
    /// Why the workflow has ended, or cannot go on.
    Stopped {
        reason: StopReason,
    },
    /// All that a run in place has changed, up to this event of its session.
    Changed {
        files: Vec<FileChange>,
        session_seq: u64,
    },
    /// The target moved while the run was queued, and it starts from this commit.
    Based {
        base: CommitId,
    },
    /// The run starts from work that is already done.
    HandedIn(Candidate),
    /// The agent's checkout was committed, or a rebase has carried the change to other paths.
    Captured(Candidate),
    Proved(Proof),
    Inspected(Box<Inspection>),
    /// The landing checks failed with only this change on the target's tip.
    Ejected(Proof),
    /// The gate was run on the base, to see whether a failure is the change's.
    BaseTried(Proof),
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
