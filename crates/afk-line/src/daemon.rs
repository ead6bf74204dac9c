//! All that the line asks of the machine where work runs.

use std::fmt::Display;

use afk_protocol::{
    Branch, Candidate, CheckResult, CommitId, Landing, Proof, SessionCommand, Spend, TreeId, TurnEnd,
};
use tokio_util::sync::CancellationToken;

use crate::Run;

/// Each method is safe to repeat, whether the last call finished, failed or was killed. One that takes `stop`
/// ends its processes and returns early when that is cancelled.
pub trait Daemon: Sync {
    type Error: Display + Send;

    /// Makes the agent's checkout, holding the candidate if there is one, and runs the install step in it.
    /// Returns the install command that failed, if one did.
    fn prepare(&self, run: &Run, stop: &CancellationToken) -> impl Outcome<Option<CheckResult>, Self::Error>;

    /// Gives the agent one turn. `None` if its checkout is gone.
    fn build(
        &self,
        run: &Run,
        brief: &SessionCommand,
        stop: &CancellationToken,
    ) -> impl Outcome<Option<Built>, Self::Error>;

    /// Commits the files in the agent's checkout. `None` if it is gone.
    fn capture(
        &self,
        run: &Run,
        message: &str,
        saving: Saving,
    ) -> impl Outcome<Option<Captured>, Self::Error>;

    /// Commits work that was done before the run began.
    fn take_in(&self, run: &Run, tree: &TreeId, message: &str) -> impl Outcome<Candidate, Self::Error>;

    /// Runs the gate of the candidate's base on a clean checkout of the candidate.
    fn prove(
        &self,
        run: &Run,
        candidate: &Candidate,
        stop: &CancellationToken,
    ) -> impl Outcome<Proof, Self::Error>;

    /// Applies the candidate to the target's tip.
    fn rebase(&self, run: &Run, candidate: &Candidate) -> impl Outcome<Rebase, Self::Error>;

    /// Moves the target from the candidate's base to the candidate.
    fn land(&self, run: &Run, candidate: &Candidate) -> impl Outcome<Landing, Self::Error>;

    /// Whether the target has been moved to the commit.
    fn has_landed(&self, run: &Run, commit: &CommitId) -> impl Outcome<bool, Self::Error>;

    /// The totals of the run's session as they are now. The run's own are from the end of the last turn.
    fn spend(&self, run: &Run) -> impl Outcome<Spend, Self::Error>;

    /// Gives the user the candidate as a branch of its own.
    fn publish(&self, run: &Run, candidate: &Candidate) -> impl Outcome<Branch, Self::Error>;

    /// Removes the run's checkouts. Its candidates stay.
    fn clean_up(&self, run: &Run) -> impl Outcome<(), Self::Error>;
}

/// A future result that may move between threads.
pub trait Outcome<T, E>: Future<Output = Result<T, E>> + Send {}

impl<T, E, F: Future<Output = Result<T, E>> + Send> Outcome<T, E> for F {}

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
