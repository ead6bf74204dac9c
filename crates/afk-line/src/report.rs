//! A run as programs see it, on the command line and in the API alike.

use afk_protocol::{
    Branch, CheckResult, CommitId, Exit, FileChange, Probe, ProjectId, Proof, RunId, RuntimeName, SessionId,
    Source, Stage, TestCounts, Usage, Weighed,
};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Approval, Outline, Run};

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Run")]
pub struct Report {
    pub run_id: RunId,
    #[schemars(extend("enum" = Stage::NAMES))]
    pub state: &'static str,
    /// What landed or was left proven, and where.
    pub commit: Option<CommitId>,
    pub branch: Option<Branch>,
    /// Why it waits or stopped.
    pub reason: Option<String>,
    pub question: Option<String>,
    /// A process is driving it.
    pub active: bool,
    /// It is at work, and no process is: only resuming moves it on.
    pub interrupted: bool,
    /// It has stopped with finished work, which a person may send back to the agent.
    pub revisable: bool,
    /// When a spent quota is renewed, and the run goes on by itself.
    #[schemars(with = "Option<String>")]
    pub resets_at: Option<Timestamp>,
    pub source: Source,
    /// The name of its session, if it works in place. `target` and `base` are then empty.
    pub session_key: Option<String>,
    pub workflow: Option<Outline>,
    /// Why its workflow ended or stopped.
    pub stop_reason: Option<String>,
    /// The folder of its workflow's report and summary, once it has ended.
    pub artifacts: Option<String>,
    pub task: String,
    pub project: String,
    pub project_id: ProjectId,
    pub target: Branch,
    pub remote: Option<String>,
    pub base: CommitId,
    pub candidate: Option<CommitId>,
    /// The candidate's commit message.
    pub message: Option<String>,
    pub files: Vec<FileChange>,
    /// The gate's verdicts on the candidate.
    pub checks: Vec<Verdict>,
    pub findings: Vec<Weighed>,
    pub repairs: u32,
    pub session_id: SessionId,
    pub runtime: RuntimeName,
    pub model: Option<String>,
    pub steps: u64,
    pub usage: Usage,
    pub cost_usd: Option<f64>,
    pub time_ms: u64,
    #[schemars(with = "String")]
    pub created_at: Timestamp,
    #[schemars(with = "String")]
    pub updated_at: Timestamp,
    /// The last event of its log.
    pub seq: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Verdict {
    command: String,
    passed: bool,
    exit: Exit,
    duration_ms: u64,
    tests: Option<TestCounts>,
}

impl Report {
    pub fn of(run: &Run, is_active: bool) -> Self {
        let candidate = run.candidate.as_ref().filter(|candidate| !candidate.files.is_empty());
        let (commit, branch) = match &run.stage {
            Stage::Shipped { commit } => Some((commit.clone(), run.spec.target.clone())),
            Stage::Proven { commit, branch } => Some((commit.clone(), branch.clone())),
            _ => None,
        }
        .unzip();
        let verdict = |result: &CheckResult| Verdict {
            command: result.command.clone(),
            passed: result.has_passed(),
            exit: result.exit,
            duration_ms: result.duration_ms,
            tests: result.tests.clone(),
        };
        let (state, reason) = run.state();
        let resets_at = match run.stage {
            Stage::WaitingForQuota { resets_at, .. } => resets_at,
            _ => None,
        };
        Self {
            run_id: run.id.clone(),
            state,
            commit,
            branch,
            question: reason.clone().filter(|_| matches!(run.stage, Stage::WaitingForYou { .. })),
            reason,
            active: is_active,
            interrupted: run.is_interrupted(is_active),
            revisable: run.is_revisable(),
            resets_at,
            source: run.spec.source.clone(),
            session_key: run.spec.in_place.as_ref().map(|place| place.key.clone()),
            workflow: Outline::of(run),
            stop_reason: run.stop_reason().map(str::to_owned),
            artifacts: run
                .artifacts()
                .filter(|_| run.stage.has_ended())
                .map(|folder| folder.display().to_string()),
            task: run.spec.task.clone(),
            project: run.spec.root.display().to_string(),
            project_id: ProjectId::of(&run.spec.root),
            target: run.spec.target.clone(),
            remote: run.spec.remote.clone(),
            base: run.base().clone(),
            candidate: candidate.map(|candidate| candidate.commit.clone()),
            message: candidate.map(|candidate| candidate.message.clone()),
            files: run.changes().to_vec(),
            checks: run.current_proof().iter().flat_map(|proof| proof.results()).map(verdict).collect(),
            findings: run.inspection.iter().flat_map(|inspection| inspection.findings.clone()).collect(),
            repairs: run.repairs,
            session_id: run.spec.session.clone(),
            runtime: run.runtime.clone(),
            model: run.model.clone(),
            steps: run.spend.steps,
            usage: run.spend.usage,
            cost_usd: run.spend.cost_usd,
            time_ms: run.time_ms,
            created_at: run.created_at,
            updated_at: run.updated_at,
            seq: run.seq,
        }
    }
}

/// A run with all that speaks for its change.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProofOfWork {
    #[serde(flatten)]
    pub run: Report,
    /// The whole gate, on the change by itself.
    pub gate: Option<Proof>,
    /// The base's versions of the test files that it changes, run against it.
    pub base_tests: Option<Probe>,
    /// Its new tests, run on the base. They should fail there.
    pub new_tests: Option<Probe>,
    pub approval: Option<Approval>,
    pub landing: Option<Move>,
}

/// How the target came to hold the change.
#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "Landing")]
pub struct Move {
    pub from: CommitId,
    pub to: CommitId,
    /// The runs that landed together, in order.
    pub batch: Vec<RunId>,
    /// The landing checks on `to`. Absent if that is the very tree that passed the whole gate.
    pub proof: Option<Proof>,
}

impl ProofOfWork {
    pub fn of(run: &Run, is_active: bool) -> Self {
        let inspection = run.inspection.clone().unwrap_or_default();
        let landed = run.intents.last().filter(|_| matches!(run.stage, Stage::Shipped { .. })).cloned();
        Self {
            run: Report::of(run, is_active),
            gate: run.current_proof().cloned(),
            base_tests: inspection.base_tests,
            new_tests: inspection.new_tests,
            approval: run.approval.clone(),
            landing: landed.map(|intent| Move {
                from: intent.from,
                to: intent.to,
                batch: intent.batch,
                proof: intent.proof,
            }),
        }
    }
}
