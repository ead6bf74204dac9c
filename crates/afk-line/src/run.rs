//! What a run's events add up to.

use afk_protocol::{
    Candidate, CommitId, Gate, Limits, Proof, Record, RunCommand, RunEvent, RunId, RunSpec, Spend, Stage,
};
use afk_store::{Resource, Store, StoreError};
use jiff::Timestamp;

#[derive(Clone, Debug)]
pub struct Run {
    pub id: RunId,
    pub spec: RunSpec,
    pub stage: Stage,
    /// These two start as the spec has them, and a person may change them on resuming.
    pub model: String,
    pub gate: Gate,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    /// Time spent in the working stages.
    pub time_ms: u64,
    pub spend: Spend,
    pub candidate: Option<Candidate>,
    /// The first candidate, if that was made from the user's working files.
    pub handed_in: Option<Candidate>,
    /// The latest, which may be for an earlier candidate.
    pub proof: Option<Proof>,
    /// Paths of the candidate that may still hold conflict markers.
    pub conflicts: Vec<String>,
    /// These three count from the last time that a person resumed the run.
    pub repairs: u32,
    pub(crate) rebases: u32,
    pub(crate) rederivations: u32,
    /// Approval is for a patch: it survives a clean rebase, and no other change.
    pub(crate) is_approved: bool,
    /// The agent's checkout may hold work that is in no candidate.
    pub has_unsaved_work: bool,
    /// The candidate has moved to a base that the agent's checkout is not on.
    pub(crate) is_checkout_stale: bool,
    pub seq: u64,
    pub(crate) spend_at_resume: Spend,
}

impl Run {
    /// `None` if there is no such run.
    pub async fn load(store: &Store, id: &RunId) -> Result<Option<Self>, StoreError> {
        let mut run = None;
        for record in store.events(Resource::Run(id), 0).await? {
            Self::replay(&mut run, id, record);
        }
        Ok(run)
    }

    pub(crate) fn replay(run: &mut Option<Self>, id: &RunId, record: Record<RunEvent>) {
        match (run.as_mut(), record.event) {
            (Some(run), event) => run.apply(Record { seq: record.seq, at: record.at, event }),
            (None, RunEvent::Submitted(spec)) => *run = Some(Self::new(id.clone(), spec, record.at)),
            (None, _) => {}
        }
    }

    pub(crate) fn new(id: RunId, spec: RunSpec, at: Timestamp) -> Self {
        Self {
            id,
            model: spec.model.clone(),
            gate: spec.gate.clone(),
            spec,
            stage: Stage::Queued,
            created_at: at,
            updated_at: at,
            time_ms: 0,
            spend: Spend::default(),
            candidate: None,
            handed_in: None,
            proof: None,
            conflicts: Vec::new(),
            repairs: 0,
            rebases: 0,
            rederivations: 0,
            is_approved: false,
            has_unsaved_work: false,
            is_checkout_stale: false,
            seq: 1,
            spend_at_resume: Spend::default(),
        }
    }

    pub(crate) fn apply(&mut self, record: Record<RunEvent>) {
        if self.stage.is_working() && record.event != RunEvent::TakenUp {
            self.time_ms += record.at.duration_since(self.updated_at).as_millis().max(0) as u64;
        }
        (self.seq, self.updated_at) = (record.seq, record.at);

        match record.event {
            RunEvent::Entered { stage } => {
                match stage {
                    Stage::Workstation { .. } => {
                        (self.has_unsaved_work, self.is_checkout_stale) = (false, false)
                    }
                    Stage::Build { .. } => self.has_unsaved_work = true,
                    Stage::Prove => self.conflicts.clear(),
                    _ => {}
                }
                self.stage = stage;
            }
            RunEvent::Spent(spend) => self.spend = spend,
            RunEvent::Captured(candidate) => {
                (self.candidate, self.is_approved, self.has_unsaved_work) = (Some(candidate), false, false);
            }
            RunEvent::HandedIn(candidate) => {
                (self.candidate, self.handed_in) = (Some(candidate.clone()), Some(candidate));
                self.is_checkout_stale = true;
            }
            RunEvent::Proved(proof) => self.proof = Some(proof),
            RunEvent::Repairing { attempt, .. } => self.repairs = attempt,
            RunEvent::Rebased(candidate) => {
                (self.candidate, self.is_checkout_stale) = (Some(candidate), true);
                self.rebases += 1;
            }
            RunEvent::Conflicted { candidate, paths } => {
                (self.candidate, self.conflicts) = (Some(candidate), paths);
                (self.is_approved, self.is_checkout_stale) = (false, true);
                self.rederivations += 1;
            }
            RunEvent::Commanded { command: RunCommand::Approve { .. } } => self.is_approved = true,
            RunEvent::Commanded { command: RunCommand::Revise { .. } } => self.start_counting_again(),
            RunEvent::Commanded { command: RunCommand::Resume { model, gate } } => {
                self.start_counting_again();
                self.model = model.unwrap_or_else(|| self.model.clone());
                if gate != Gate::default() {
                    (self.gate, self.proof) = (gate.or(self.gate.clone()), None);
                }
            }
            RunEvent::Submitted(_) | RunEvent::TakenUp | RunEvent::Commanded { .. } => {}
        }
    }

    fn start_counting_again(&mut self) {
        (self.repairs, self.rebases, self.rederivations, self.spend_at_resume) = (0, 0, 0, self.spend);
    }

    /// Brings the figures up to this moment. `spend` is the session's, which runs ahead during a turn.
    pub fn observe(&mut self, is_active: bool, spend: Option<Spend>) {
        self.spend = spend.unwrap_or(self.spend);
        if is_active {
            self.time_ms += Timestamp::now().duration_since(self.updated_at).as_millis().max(0) as u64;
        }
    }

    /// The commit that the work stands on now.
    pub fn base(&self) -> &CommitId {
        self.candidate.as_ref().map_or(&self.spec.base, |candidate| &candidate.base)
    }

    /// The session totals at which the agent must stop. Repairs draw on the same allowance as the first attempt.
    pub fn ceiling(&self) -> Limits {
        self.spec.limits.after(&self.spend_at_resume)
    }

    /// The commit that the target may already have been moved to.
    pub(crate) fn intent(&self) -> Option<&CommitId> {
        let stage = match &self.stage {
            Stage::NeedsAHuman { retry, .. } => retry,
            stage => stage,
        };
        match stage {
            Stage::Land { intent } => intent.as_ref(),
            _ => None,
        }
    }

    /// The commit message for work that the agent has not summed up.
    pub fn unfinished_message(&self) -> String {
        crate::message::for_commit(self, "")
    }

    /// The proof, if it is for exactly the candidate's tree.
    pub fn current_proof(&self) -> Option<&Proof> {
        self.proof
            .as_ref()
            .filter(|proof| self.candidate.as_ref().is_some_and(|candidate| candidate.tree == proof.tree))
    }
}
