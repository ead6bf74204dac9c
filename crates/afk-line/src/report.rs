//! A run as programs see it, on the command line and in the API alike.

use afk_protocol::{
    Branch, CheckResult, CommitId, Exit, FileChange, ProjectId, RunId, SessionId, Stage, Usage,
};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use crate::Run;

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
    /// A process is driving it. One at work with none was interrupted.
    pub active: bool,
    pub task: String,
    pub project: String,
    pub project_id: ProjectId,
    pub target: Branch,
    pub base: CommitId,
    pub candidate: Option<CommitId>,
    /// The candidate's commit message.
    pub message: Option<String>,
    pub files: Vec<FileChange>,
    /// The gate's verdicts on exactly the candidate.
    pub checks: Vec<Verdict>,
    pub repairs: u32,
    pub session_id: SessionId,
    pub model: String,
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
            passed: result.exit.is_success(),
            exit: result.exit,
            duration_ms: result.duration_ms,
        };
        let reason = run.stage.reason().map(str::to_owned);
        Self {
            run_id: run.id.clone(),
            state: run.stage.name(),
            commit,
            branch,
            question: reason.clone().filter(|_| matches!(run.stage, Stage::WaitingForYou { .. })),
            reason,
            active: is_active,
            task: run.spec.task.clone(),
            project: run.spec.root.display().to_string(),
            project_id: ProjectId::of(&run.spec.root),
            target: run.spec.target.clone(),
            base: run.base().clone(),
            candidate: candidate.map(|candidate| candidate.commit.clone()),
            message: candidate.map(|candidate| candidate.message.clone()),
            files: candidate.map(|candidate| candidate.files.clone()).unwrap_or_default(),
            checks: run.current_proof().iter().flat_map(|proof| proof.results()).map(verdict).collect(),
            repairs: run.repairs,
            session_id: run.spec.session.clone(),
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
