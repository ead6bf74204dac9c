//! What a person may ask of a run in each stage, and what follows from it.

use afk_protocol::{Gate, RunCommand, RunEvent, SessionCommand, Stage};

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

        (RunCommand::Approve { commit, .. }, Stage::AwaitingApproval { .. }) => match &run.candidate {
            Some(candidate) if candidate.commit == *commit => Stage::READY,
            _ => return refuse("has changed since you looked"),
        },
        (RunCommand::Reject { reason }, Stage::AwaitingApproval { .. }) => Stage::Cancelled {
            reason: reason.as_ref().map_or("rejected".to_owned(), |reason| format!("rejected: {reason}")),
        },
        (RunCommand::Approve { .. } | RunCommand::Reject { .. }, _) => {
            return refuse("is not awaiting approval");
        }

        (RunCommand::Revise { text }, _) if run.is_revisable() => {
            Stage::Workstation { then: briefs::revision(run, text) }
        }
        (RunCommand::Revise { .. }, _) => return refuse("has not stopped with work to send back"),

        (RunCommand::Cancel, stage) if stage.has_ended() => return refuse("has already ended"),
        (RunCommand::Cancel, _) => Stage::Cancelled { reason: "cancelled by you".to_owned() },

        (RunCommand::Resume { model, gate, .. }, stage) => {
            let has_new_gate = *gate != Gate::default();
            // The old gate's verdict is void, so finished work meets the new one before the agent hears of either.
            let is_finished =
                run.current_proof().is_some() && !run.has_unsaved_work && run.intent().is_none();
            match stage {
                Stage::NeedsAHuman { .. } | Stage::Failed { .. } if has_new_gate && is_finished => {
                    Stage::Prove
                }
                Stage::NeedsAHuman { retry, .. } | Stage::Failed { retry, .. } => (**retry).clone(),
                Stage::WaitingForQuota { .. } => Stage::Build { brief: SessionCommand::Continue },
                Stage::Land { .. } => return refuse("is already landing"),
                _ if stage.is_working() && (model.is_some() || has_new_gate) => stage.clone(),
                _ => return refuse("has not stopped in a way that resuming would change"),
            }
        }
    };
    Ok(vec![RunEvent::Commanded { command: command.clone() }, enter(stage)])
}
