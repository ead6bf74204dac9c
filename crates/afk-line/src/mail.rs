//! What reaches a run's owner through its inbox.

use afk_protocol::{CommitId, RunCommand, RunEvent, Stage};
use serde::{Deserialize, Serialize};

use crate::Run;

#[derive(Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Mail {
    Ruling(Ruling),
    Command(RunCommand),
}

/// What the lander has decided for a run in the merge queue. Only the run's owner can write it into the log.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Ruling {
    candidate: Option<CommitId>,
    /// The tip that the run must be on its way to.
    intent: Option<CommitId>,
    pub events: Vec<RunEvent>,
}

impl Ruling {
    pub(crate) fn on(run: &Run, events: Vec<RunEvent>) -> Self {
        let candidate = run.candidate.as_ref().map(|candidate| candidate.commit.clone());
        Self { candidate, intent: run.intent().map(|intent| intent.to.clone()), events }
    }

    /// Whether the run still stands where it did when this was decided.
    pub(crate) fn holds_for(&self, run: &Run) -> bool {
        let now = Self::on(run, Vec::new());
        matches!(run.stage, Stage::Land { .. })
            && (&now.candidate, &now.intent) == (&self.candidate, &self.intent)
    }
}

impl Mail {
    pub(crate) fn is_cancel(&self) -> bool {
        matches!(self, Self::Command(RunCommand::Cancel))
    }

    pub(crate) fn is_ruling(&self) -> bool {
        matches!(self, Self::Ruling(_))
    }
}
