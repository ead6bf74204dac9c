//! Hosts sessions and does the line's work on one machine.

mod chat;
mod error;
mod gate;
mod host;
mod line_work;
mod submission;

pub use chat::{Chat, ChatEnd, Continuation};
pub use error::DaemonError;
pub use host::LocalDaemon;
pub use submission::{Request, Submission};
