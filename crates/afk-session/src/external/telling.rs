//! Telling a runtime the part of the conversation that it does not know.

use afk_llm::Message;
use afk_protocol::text::clip;

use super::dialects::Prompt;
use crate::retelling::{MAX_EXCERPT_BYTES, MAX_GOAL_BYTES, fit, recap, transcript};
use crate::thread::Thread;

const CARRY_ON: &str = "<afk>Carry on from where you were.</afk>";

/// It knows the first `told` messages. Usually the rest is one from the user.
pub(super) fn untold(thread: &Thread, told: usize) -> Prompt {
    let messages = thread.history.messages().get(told..).unwrap_or_default();
    let last_reply = messages.iter().rposition(|message| matches!(message, Message::Assistant(_)));
    let (missed, latest) = messages.split_at(last_reply.map_or(0, |place| place + 1));

    let (mut parts, mut images) = (Vec::new(), Vec::new());
    let excerpt = clip(&transcript(missed), MAX_EXCERPT_BYTES).into_owned();
    match (missed.is_empty(), told) {
        (true, _) => {}
        (false, 0) => parts.push(recap(&fit(&thread.goals, MAX_GOAL_BYTES), &excerpt, &thread.tasks)),
        (false, _) => {
            parts.push(format!("<afk>This has happened since, whatever you remember:</afk>\n{excerpt}"))
        }
    }
    for message in latest {
        match message {
            Message::User { text, files } => {
                let (pictures, documents): (Vec<_>, Vec<_>) =
                    files.iter().cloned().partition(|file| file.is_image());
                images.extend(pictures);
                parts.extend(documents.into_iter().map(|document| document.stand_in).chain([text.clone()]));
            }
            Message::Result(result) => {
                parts.push(format!("<afk>What really came of your call:</afk>\n{}", result.output))
            }
            Message::Assistant(_) => {}
        }
    }
    parts.retain(|part| !part.is_empty());
    if parts.is_empty() || !matches!(latest.last(), Some(Message::User { .. })) {
        parts.push(CARRY_ON.to_owned());
    }
    Prompt { text: parts.join("\n\n"), images }
}
