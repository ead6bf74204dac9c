//! All that the line asks of the machine where work runs.

use std::error::Error;

use afk_protocol::workflow::{Program, Workflow};
use afk_protocol::{
    Branch, Candidate, CheckResult, CommitId, FileChange, Finding, Gate, Intent, Landing, ProjectSetup,
    Proof, SessionCommand, Spend, TreeId, TurnEnd,
};
use afk_store::Resource;
use afk_workflow::Next;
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

    /// Asks a pipeline's program for the next step. `None` if `stop` was cancelled.
    async fn consult(
        &self,
        run: &Run,
        workflow: &Workflow,
        program: &Program,
        stop: &CancellationToken,
    ) -> Result<Option<Next>, Breakdown>;

    /// Runs the build and the checks of a run in place, on the files as they are.
    async fn check_in_place(&self, run: &Run, stop: &CancellationToken) -> Result<Proof, Breakdown>;

    /// Commits the files in the agent's checkout. `None` if it is gone.
    async fn capture(&self, run: &Run, message: &str, saving: Saving) -> Result<Option<Captured>, Breakdown>;

    /// Commits work that was done before the run began.
    async fn take_in(&self, run: &Run, tree: &TreeId, message: &str) -> Result<Candidate, Breakdown>;

    /// The commit that the run's target is at now.
    async fn tip(&self, run: &Run) -> Result<CommitId, Breakdown>;

    /// The run's commands, as `base` defines those that it was not given.
    async fn gate(&self, run: &Run, base: &CommitId) -> Result<Gate, Breakdown>;

    /// Reads the change, and runs nothing of it.
    async fn audit(
        &self,
        run: &Run,
        candidate: &Candidate,
        gate: &Gate,
        setup: &ProjectSetup,
    ) -> Result<Audited, Breakdown>;

    /// Runs a gate on a clean checkout.
    async fn run_gate(&self, trial: &Trial<'_>, stop: &CancellationToken) -> Result<Proof, Breakdown>;

    /// Applies the candidate to another commit.
    async fn rebase(&self, run: &Run, candidate: &Candidate, onto: &CommitId) -> Result<Rebase, Breakdown>;

    /// Moves the target as intended, if it is still where the intent starts.
    async fn land(&self, run: &Run, intent: &Intent) -> Result<Landing, Breakdown>;

    /// The first of the commits that the target has been moved to, if there is one.
    async fn find_landed(&self, run: &Run, commits: &[CommitId]) -> Result<Option<CommitId>, Breakdown>;

    /// The totals of the run's session as they are now. The run's own are from the end of the last turn.
    async fn spend(&self, run: &Run) -> Result<Spend, Breakdown>;

    /// Gives the user the candidate as a branch of its own.
    async fn publish(&self, run: &Run, candidate: &Candidate) -> Result<Branch, Breakdown>;

    /// Frees the run's checkout unless it holds unsaved work, and forgets the environment of a run that has ended.
    /// Its candidates stay.
    async fn clean_up(&self, run: &Run) -> Result<(), Breakdown>;
}

#[derive(Clone, Debug)]
pub struct Built {
    pub end: TurnEnd,
    pub spend: Spend,
    /// A judge's choice.
    pub route: Option<String>,
    /// For a run in place: all that it has changed, and the last event of its session.
    pub changed: Option<(Vec<FileChange>, u64)>,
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
    Clean(Candidate),
    /// The candidate holds conflict markers in these paths.
    Conflict(Candidate, Vec<String>),
}

/// What a proof calls the hook that judges a commit's message.
pub const MESSAGE_HOOK: &str = "your commit-msg hook";

/// One run of a gate.
#[derive(Clone)]
pub struct Trial<'a> {
    pub commit: &'a CommitId,
    pub gate: &'a Gate,
    /// The branch that the checkout is on.
    pub branch: &'a Branch,
    /// For each command.
    pub time_ms: u64,
    /// Whoever follows these sees the commands live.
    pub audience: Vec<Resource<'a>>,
    /// For them, unless it is simply to prove a change.
    pub purpose: Option<String>,
    /// The repository's commit hooks judge the commit too.
    pub runs_hooks: bool,
    pub keeps_evidence: bool,
    /// No other gate of the project runs meanwhile.
    pub is_alone: bool,
}

impl<'a> Trial<'a> {
    pub fn new(branch: &'a Branch, commit: &'a CommitId, gate: &'a Gate, time_ms: u64) -> Self {
        let (audience, purpose, runs_hooks, keeps_evidence, is_alone) = Default::default();
        Self { commit, gate, branch, time_ms, audience, purpose, runs_hooks, keeps_evidence, is_alone }
    }

    pub(crate) fn of(
        run: &'a Run,
        commit: &'a CommitId,
        gate: &'a Gate,
        audience: Vec<Resource<'a>>,
    ) -> Self {
        Self { audience, ..Self::new(&run.spec.target, commit, gate, run.spec.check_time_ms) }
    }
}

#[derive(Debug, Default)]
pub struct Audited {
    pub findings: Vec<Finding>,
    /// The candidate, with the base's versions of the tests that it changes.
    pub base_tests: Option<Mixture>,
    /// The base, with the candidate's new tests.
    pub new_tests: Option<Mixture>,
}

#[derive(Debug)]
pub struct Mixture {
    pub commit: CommitId,
    /// The files or tests that were brought over.
    pub subjects: Vec<String>,
}
