//! All that the line asks of the machine where work runs.

use std::error::Error;

use afk_protocol::{
    Branch, Candidate, CheckResult, CommitId, Landing, Proof, SessionCommand, Spend, TreeId, TurnEnd,
};
use async_trait::async_trait;
use tokio_util::sync::CancellationToken;

use crate::Run;

/// Why a step could not be taken at all. The line only passes it on to a person.
pub type Breakdown = Box<dyn Error + Send + Sync>;

/// Each method is safe to repeat, whether the last call finished, failed or was killed. One that takes `stop`
/// ends its processes and returns early when that is cancelled.
#[async_trait]
pub trait Daemon: Send + Sync {
    /// Makes the agent's checkout, holding the candidate if there is one, and runs the install step in it.
    /// Returns the install command that failed, if one did.
    async fn prepare(&self, run: &Run, stop: &CancellationToken) -> Result<Option<CheckResult>, Breakdown>;

    /// Gives the agent one turn. `None` if its checkout is gone.
    async fn build(
        &self,
        run: &Run,
        brief: &SessionCommand,
        stop: &CancellationToken,
    ) -> Result<Option<Built>, Breakdown>;

    /// Commits the files in the agent's checkout. `None` if it is gone.
    async fn capture(&self, run: &Run, message: &str, saving: Saving) -> Result<Option<Captured>, Breakdown>;

    /// Commits work that was done before the run began.
    async fn take_in(&self, run: &Run, tree: &TreeId, message: &str) -> Result<Candidate, Breakdown>;

    /// Runs the gate of the candidate's base on a clean checkout of the candidate.
    async fn prove(
        &self,
        run: &Run,
        candidate: &Candidate,
        stop: &CancellationToken,
    ) -> Result<Proof, Breakdown>;

    /// Applies the candidate to the target's tip.
    async fn rebase(&self, run: &Run, candidate: &Candidate) -> Result<Rebase, Breakdown>;

    /// Moves the target from the candidate's base to the candidate.
    async fn land(&self, run: &Run, candidate: &Candidate) -> Result<Landing, Breakdown>;

    /// Whether the target has been moved to the commit.
    async fn has_landed(&self, run: &Run, commit: &CommitId) -> Result<bool, Breakdown>;

    /// The totals of the run's session as they are now. The run's own are from the end of the last turn.
    async fn spend(&self, run: &Run) -> Result<Spend, Breakdown>;

    /// Gives the user the candidate as a branch of its own.
    async fn publish(&self, run: &Run, candidate: &Candidate) -> Result<Branch, Breakdown>;

    /// Removes the run's checkouts. Its candidates stay.
    async fn clean_up(&self, run: &Run) -> Result<(), Breakdown>;
}

#[derive(Clone, Debug)]
pub struct Built {
    pub end: TurnEnd,
    pub spend: Spend,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Saving {
    /// It may land, so it is signed if the user signs.
    Finished,
    Unfinished,
}

#[derive(Clone, Debug)]
pub struct Captured {
    pub candidate: Candidate,
    /// Those of the run's conflicts that still hold markers.
    pub unresolved: Vec<String>,
}

#[derive(Clone, Debug)]
pub enum Rebase {
    /// The target has not moved.
    Needless,
    Clean(Candidate),
    /// The candidate holds conflict markers in these paths.
    Conflict(Candidate, Vec<String>),
}
