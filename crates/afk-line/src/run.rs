//! What a run's events add up to.

use std::path::PathBuf;
use std::time::Duration;

use afk_protocol::text::some_of;
use afk_protocol::workflow::{Assignment, Entry, StopReason, Workflow};
use afk_protocol::{
    Candidate, CommitId, FileChange, Gate, Inspection, Intent, Limits, Proof, Record, RunCommand, RunEvent,
    RunId, RunSpec, RuntimeName, Spend, Stage,
};
use afk_store::{Resource, Store, StoreError};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

const TIME_TO_PARK: Duration = Duration::from_hours(24);

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Approval {
    pub by: String,
    #[schemars(with = "String")]
    pub at: Timestamp,
    pub commit: CommitId,
}

#[derive(Clone, Debug)]
pub struct Run {
    pub id: RunId,
    pub spec: RunSpec,
    pub stage: Stage,
    /// These three start as the spec has them, and a person may change them on resuming.
    pub runtime: RuntimeName,
    pub model: Option<String>,
    pub gate: Gate,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    /// Time spent in the working stages after the queue.
    pub time_ms: u64,
    pub spend: Spend,
    pub candidate: Option<Candidate>,
    /// The first candidate, if the work was done before the run began.
    pub handed_in: Option<Candidate>,
    /// The latest, which may be for an earlier candidate.
    pub proof: Option<Proof>,
    /// That proof is of the candidate's own patch, which may have been rebased since.
    pub(crate) proof_stands: bool,
    /// That proof is the lander's.
    pub(crate) was_ejected: bool,
    /// Of the candidate's patch.
    pub inspection: Option<Inspection>,
    /// What has happened in its workflow, and the turn that this has called for and not yet had.
    pub journal: Vec<Entry>,
    pub assignment: Option<Assignment>,
    /// The workflow's own end, and whatever has stopped the run since it was last resumed.
    pub(crate) conclusion: Option<StopReason>,
    pub(crate) stoppage: Option<StopReason>,
    /// For a run in place: what it has changed, up to this event of its session.
    pub files: Vec<FileChange>,
    pub session_seq: Option<u64>,
    /// Every landing that was begun. Once the run has shipped, the last is the one that did it.
    pub intents: Vec<Intent>,
    /// Paths of the candidate that may still hold conflict markers.
    pub conflicts: Vec<String>,
    /// These three count from the last time that a person resumed the run.
    pub repairs: u32,
    pub(crate) setbacks: u32,
    pub(crate) rederivations: u32,
    /// Approval is for a patch: it survives a clean rebase, and no other change.
    pub approval: Option<Approval>,
    /// A person has resumed it after a run that it was to follow had landed nothing.
    pub(crate) goes_on_regardless: bool,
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
            (None, RunEvent::Submitted(spec)) => *run = Some(Self::new(id.clone(), *spec, record.at)),
            (None, _) => {}
        }
    }

    pub(crate) fn new(id: RunId, spec: RunSpec, at: Timestamp) -> Self {
        Self {
            id,
            runtime: spec.runtime.clone(),
            model: spec.model.clone(),
            gate: spec.gate.clone(),
            spec,
            stage: Stage::NEW,
            created_at: at,
            updated_at: at,
            time_ms: 0,
            spend: Spend::default(),
            candidate: None,
            handed_in: None,
            proof: None,
            proof_stands: false,
            was_ejected: false,
            inspection: None,
            journal: Vec::new(),
            assignment: None,
            conclusion: None,
            stoppage: None,
            files: Vec::new(),
            session_seq: None,
            intents: Vec::new(),
            conflicts: Vec::new(),
            repairs: 0,
            setbacks: 0,
            rederivations: 0,
            approval: None,
            goes_on_regardless: false,
            has_unsaved_work: false,
            is_checkout_stale: false,
            seq: 1,
            spend_at_resume: Spend::default(),
        }
    }

    pub(crate) fn apply(&mut self, record: Record<RunEvent>) {
        let is_queued = matches!(self.stage, Stage::Queued { .. });
        if self.stage.is_working() && !is_queued && record.event != RunEvent::TakenUp {
            self.time_ms += record.at.duration_since(self.updated_at).as_millis().max(0) as u64;
        }
        (self.seq, self.updated_at) = (record.seq, record.at);

        match record.event {
            RunEvent::Entered { stage } => self.enter(stage),
            RunEvent::Based { base } => self.spec.base = base,
            RunEvent::Spent(spend) => self.spend = spend.since(&self.spent_before()),
            RunEvent::Assigned(assignment) => self.assignment = Some(assignment),
            RunEvent::Noted { entry } => {
                self.assignment = None;
                self.journal.push(entry);
            }
            RunEvent::Stopped { reason } if reason.successful => self.conclusion = Some(reason),
            RunEvent::Stopped { reason } => self.stoppage = Some(reason),
            RunEvent::Changed { files, session_seq } => {
                (self.files, self.session_seq) = (files, Some(session_seq));
                (self.has_unsaved_work, self.proof_stands) = (false, false);
            }
            RunEvent::Commanded { command: RunCommand::Answer { text } }
                if self.workflow_between_turns().is_some() =>
            {
                self.journal.push(Entry::Answer { text });
            }
            RunEvent::Captured(candidate) => {
                self.replace(candidate);
                self.has_unsaved_work = false;
            }
            RunEvent::HandedIn(candidate) => {
                (self.handed_in, self.is_checkout_stale) = (Some(candidate.clone()), true);
                self.replace(candidate);
            }
            RunEvent::Proved(proof) => {
                (self.proof, self.proof_stands, self.was_ejected) = (Some(proof), true, false)
            }
            RunEvent::Ejected(proof) => {
                (self.proof, self.proof_stands, self.was_ejected) = (Some(proof), true, true);
                self.setbacks += 1;
            }
            RunEvent::Inspected(inspection) => self.inspection = Some(*inspection),
            RunEvent::Repairing { attempt, .. } => self.repairs = attempt,
            RunEvent::Rebased(candidate) => {
                (self.candidate, self.is_checkout_stale) = (Some(candidate), true)
            }
            RunEvent::Conflicted { candidate, paths } => {
                self.replace(candidate);
                (self.conflicts, self.is_checkout_stale) = (paths, true);
                self.rederivations += 1;
            }
            RunEvent::Commanded { command: RunCommand::Approve { commit, by } } => {
                self.approval = Some(Approval { by, at: record.at, commit });
            }
            RunEvent::Commanded { command: RunCommand::Revise { text } } => {
                self.start_counting_again();
                self.journal.extend(self.workflow_between_turns().map(|_| Entry::Answer { text }));
            }
            RunEvent::Commanded { command: RunCommand::Resume { runtime, model, gate } } => {
                self.start_counting_again();
                self.runtime = runtime.unwrap_or(self.runtime.clone());
                self.model = model.or(self.model.take());
                self.goes_on_regardless =
                    matches!(&self.stage, Stage::NeedsAHuman { retry, .. } if **retry == Stage::NEW);
                if gate != Gate::default() {
                    (self.gate, self.proof, self.approval) = (gate.or(self.gate.clone()), None, None);
                }
            }
            RunEvent::Submitted(_)
            | RunEvent::TakenUp
            | RunEvent::BaseTried(_)
            | RunEvent::Commanded { .. } => {}
        }
    }

    fn enter(&mut self, stage: Stage) {
        match &stage {
            Stage::Workstation { .. } => (self.has_unsaved_work, self.is_checkout_stale) = (false, false),
            Stage::Build { .. } => self.has_unsaved_work = true,
            Stage::Queued { after: Some(_), .. } => self.goes_on_regardless = false,
            Stage::Prove => self.conflicts.clear(),
            Stage::Land { intent: Some(intent) } => {
                self.intents.retain(|earlier| earlier.to != intent.to);
                self.intents.push((**intent).clone());
            }
            Stage::Land { intent: None } => {
                self.setbacks += u32::from(self.intent().is_some());
                self.is_checkout_stale = true;
            }
            _ => {}
        }
        self.stage = stage;
    }

    /// Takes a candidate with another patch, of which nothing is known yet.
    fn replace(&mut self, candidate: Candidate) {
        self.proof_stands = self.proof.as_ref().is_some_and(|proof| proof.tree == candidate.tree);
        (self.candidate, self.approval, self.inspection, self.was_ejected) =
            (Some(candidate), None, None, false);
    }

    fn start_counting_again(&mut self) {
        if self.stoppage.take().is_some() && self.workflow_between_turns().is_some() {
            self.journal.push(Entry::Renewed);
        }
        (self.repairs, self.setbacks, self.rederivations, self.spend_at_resume) = (0, 0, 0, self.spend);
    }

    /// Brings the figures up to this moment. `spend` is the session's, which runs ahead during a turn.
    pub fn observe(&mut self, is_active: bool, spend: Option<Spend>) {
        self.spend = spend.map_or(self.spend, |spend| spend.since(&self.spent_before()));
        if is_active && !matches!(self.stage, Stage::Queued { .. }) {
            self.time_ms += Timestamp::now().duration_since(self.updated_at).as_millis().max(0) as u64;
        }
    }

    /// The commit that the work stands on now.
    pub fn base(&self) -> &CommitId {
        self.candidate.as_ref().map_or(&self.spec.base, |candidate| &candidate.base)
    }

    /// The session totals at which the agent must stop. Repairs draw on the same allowance as the first attempt.
    pub fn ceiling(&self) -> Limits {
        self.spec.limits.after(&self.spend_at_resume).after(&self.spent_before())
    }

    fn spent_before(&self) -> Spend {
        self.spec.in_place.as_ref().map(|place| place.spent_before).unwrap_or_default()
    }

    /// Its workflow, if that is to say what comes next.
    pub(crate) fn workflow_between_turns(&self) -> Option<&Workflow> {
        self.spec.workflow.as_ref().filter(|_| self.conclusion.is_none() && self.assignment.is_none())
    }

    /// The workflow's turns that have ended.
    pub fn steps_taken(&self) -> usize {
        self.journal.iter().filter(|entry| matches!(entry, Entry::Turn { .. })).count()
    }

    pub fn stop_reason(&self) -> Option<&str> {
        match self.stage {
            Stage::Cancelled { .. } => self.spec.workflow.as_ref().map(|_| StopReason::CANCELLED),
            _ => Some(&self.stoppage.as_ref().or(self.conclusion.as_ref())?.id),
        }
    }

    /// It is filled when the run ends.
    pub fn artifacts(&self) -> Option<PathBuf> {
        Some(self.spec.artifacts.as_ref().filter(|_| self.spec.workflow.is_some())?.join(self.id.as_str()))
    }

    /// What it has changed.
    pub fn changes(&self) -> &[FileChange] {
        self.candidate.as_ref().map_or(&self.files, |candidate| &candidate.files)
    }

    /// The stage's name and why the run is there, with what the stage alone does not tell.
    pub fn state(&self) -> (&'static str, Option<String>) {
        let (target, reason) = (&self.spec.target, self.stage.reason().map(str::to_owned));
        match self.stage {
            Stage::WaitingForYou { .. } if self.updated_at + TIME_TO_PARK <= Timestamp::now() => {
                ("parked", reason)
            }
            Stage::Workstation { .. } | Stage::Build { .. } if !self.conflicts.is_empty() => {
                let paths = some_of(&self.conflicts);
                (
                    "base_moved",
                    Some(format!("{target} has changed the same lines, so the agent is merging {paths}")),
                )
            }
            Stage::Land { intent: None } if self.spec.land => {
                ("land", Some("it is in the merge queue".to_owned()))
            }
            _ => (self.stage.name(), reason),
        }
    }

    /// Whether it is in the middle of work that no process is doing.
    pub fn is_interrupted(&self, is_active: bool) -> bool {
        !is_active && self.stage.is_working() && !matches!(self.stage, Stage::Queued { after: Some(_), .. })
    }

    pub(crate) fn is_revisable(&self) -> bool {
        let has_stopped = matches!(
            self.stage,
            Stage::AwaitingApproval { .. } | Stage::NeedsAHuman { .. } | Stage::Failed { .. }
        );
        has_stopped && self.candidate.is_some() && !self.has_unsaved_work && self.intent().is_none()
    }

    /// The move that the target may already have made.
    pub(crate) fn intent(&self) -> Option<&Intent> {
        let stage = match &self.stage {
            Stage::NeedsAHuman { retry, .. } => retry,
            stage => stage,
        };
        match stage {
            Stage::Land { intent } => intent.as_deref(),
            _ => None,
        }
    }

    /// The commit message for work that the agent has not summed up.
    pub fn unfinished_message(&self) -> String {
        crate::message::for_commit(self, "")
    }

    /// The proof, if it is of the candidate's patch.
    pub fn current_proof(&self) -> Option<&Proof> {
        self.proof.as_ref().filter(|_| self.proof_stands)
    }
}
