//! What a person may ask of a run in each stage, and what follows from it.

use afk_protocol::{RunCommand, RunEvent, SessionCommand, Stage};

use crate::decide::enter;
use crate::{Run, briefs};

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(String);

/// The events that the command causes, or why it does not apply. Front ends ask this before they send one.
pub fn accept(run: &Run, command: &RunCommand) -> Result<Vec<RunEvent>, Refusal> {
    let refuse = |expected: &str| {
        Err(Refusal(format!("run {} {expected} (its state is: {})", run.id, run.stage.label())))
    };
    let stage = match (command, &run.stage) {
        (RunCommand::Answer { text }, Stage::WaitingForYou { .. }) => {
            Stage::Build { brief: briefs::say(run, text.clone()) }
        }
        (RunCommand::Answer { .. }, _) => return refuse("has no open question"),

        (RunCommand::Approve { commit }, Stage::AwaitingApproval { .. }) => match &run.candidate {
            Some(candidate) if candidate.commit == *commit => Stage::Land { intent: None },
            _ => return refuse("has changed since you looked"),
        },
        (RunCommand::Reject { reason }, Stage::AwaitingApproval { .. }) => Stage::Cancelled {
            reason: reason.as_ref().map_or("rejected".to_owned(), |reason| format!("rejected: {reason}")),
        },
        (RunCommand::Approve { .. } | RunCommand::Reject { .. }, _) => {
            return refuse("is not awaiting approval");
        }

        (RunCommand::Cancel, Stage::Land { intent: Some(_) }) => return refuse("is already landing"),
        (RunCommand::Cancel, stage) if stage.has_ended() => return refuse("has already ended"),
        (RunCommand::Cancel, Stage::NeedsAHuman { retry, .. })
            if matches!(**retry, Stage::Land { intent: Some(_) }) =>
        {
            Stage::Cancelled {
                reason: format!("cancelled while landing; {} may already hold the change", run.spec.target),
            }
        }
        (RunCommand::Cancel, _) => Stage::Cancelled { reason: "cancelled by you".to_owned() },

        (RunCommand::Resume { .. }, Stage::NeedsAHuman { retry, .. } | Stage::Failed { retry, .. }) => {
            (**retry).clone()
        }
        (RunCommand::Resume { .. }, Stage::WaitingForQuota { .. }) => {
            Stage::Build { brief: SessionCommand::Continue }
        }
        (RunCommand::Resume { model: Some(_) }, stage) if stage.is_working() => stage.clone(),
        (RunCommand::Resume { .. }, _) => {
            return refuse("has not stopped in a way that resuming would change");
        }
    };
    Ok(vec![RunEvent::Commanded { command: command.clone() }, enter(stage)])
}
