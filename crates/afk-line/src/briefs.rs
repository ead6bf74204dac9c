//! What the line tells the agent.

use afk_protocol::{CheckResult, SessionCommand, UserMessage};

use crate::Run;

const CLOSING: &str = "End with a commit message for the whole change, not just for this step.";

/// The key is the run's position in its log, which is the same however often the step is repeated.
pub(crate) fn say(run: &Run, text: String) -> SessionCommand {
    SessionCommand::Say(message(run, text))
}

fn message(run: &Run, text: String) -> UserMessage {
    let text = match run.handed_in.is_some() && run.spend.steps == 0 {
        true => format!(
            "Your checkout holds a finished change, which is yours to land: {}\n\n{text}",
            run.spec.task
        ),
        false => text,
    };
    UserMessage { key: Some(format!("{}@{}", run.id, run.seq)), ..UserMessage::new(text) }
}

pub(crate) fn whole_task(run: &Run) -> String {
    let place =
        run.spec.folder.as_ref().map(|folder| format!("\n\n(Asked from the folder {}.)", folder.display()));
    format!("{}{}", run.spec.task, place.unwrap_or_default())
}

pub(crate) fn task(run: &Run) -> SessionCommand {
    assignment(run, whole_task(run))
}

/// The first has the task's attachments.
pub(crate) fn assignment(run: &Run, prompt: String) -> SessionCommand {
    let attachments = if run.steps_taken() == 0 { run.spec.attachments.clone() } else { Vec::new() };
    SessionCommand::Say(UserMessage { attachments, ..message(run, prompt) })
}

pub(crate) fn revision(run: &Run, wishes: &str) -> SessionCommand {
    say(
        run,
        format!(
            "The user has reviewed your change, and wants this before it lands:\n\n{wishes}\n\n{CLOSING}"
        ),
    )
}

pub(crate) fn red_gate(run: &Run, failure: &CheckResult) -> SessionCommand {
    let (CheckResult { command, excerpt, .. }, exit) = (failure, failure.problem().unwrap_or_default());
    let moved = match run.was_ejected {
        true => {
            format!("{} has moved, and your checkout now holds your change on its new tip. ", run.spec.target)
        }
        false => String::new(),
    };
    let (place, closing) = match run.spec.in_place {
        Some(_) => ("", ""),
        None => (" on a clean checkout of your change, which has no ignored files", CLOSING),
    };
    let text = format!(
        "{moved}afk ran the checks{place}, and this one failed ({exit}):\n\n$ {command}\n{}\n\n\
         Find the cause and fix it, without weakening the checks. {closing}",
        excerpt.trim_end()
    );
    say(run, text)
}

pub(crate) fn conflict(run: &Run, paths: &[String]) -> SessionCommand {
    let text = format!(
        "{} has moved. Your checkout now holds your change on its new tip, uncommitted, and these paths \
            conflict:\n{}\n\n\
         In each marked conflict the first side is the branch's and the second is yours; a \
         path with no marks was deleted or renamed on one side. Resolve them so that both \
         intents hold, and verify again. {CLOSING}",
        run.spec.target,
        paths.join("\n")
    );
    say(run, text)
}

pub(crate) fn unresolved(run: &Run, paths: &[String]) -> SessionCommand {
    say(run, format!("Conflict markers are still in {}. Resolve them. {CLOSING}", paths.join(", ")))
}

pub(crate) fn nothing_changed(run: &Run) -> SessionCommand {
    say(
        run,
        "No file has changed, so there is nothing to land. Make the change that the task asks for."
            .to_owned(),
    )
}
