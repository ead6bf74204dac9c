//! What follows from a journal. Nothing here keeps state between steps, so resuming is the same as going on.

mod flow;
mod history;
mod prompt;
mod replay;
pub(crate) mod stop;
pub(crate) mod template;

use afk_protocol::workflow::{Assignment, Entry, StopReason};

pub use flow::next;
pub use prompt::ROUTE_TOOL;
pub use replay::{Heard, Replay};
pub use stop::stop_reason;

#[derive(Clone, Debug, PartialEq)]
pub enum Next {
    /// Give the role this prompt, and record an [`Entry::Turn`].
    Turn {
        assignment: Assignment,
        prompt: String,
    },
    /// Run the project's checks, and record an [`Entry::Checks`].
    Checks,
    /// Put this to a person, and record an [`Entry::Answer`].
    Ask {
        question: String,
    },
    /// Record this as it is.
    Note(Entry),
    Stop(StopReason),
}
