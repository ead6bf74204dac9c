//! Hosts sessions and does the line's work on one machine.

mod actions;
mod attachments;
mod chat;
mod error;
pub mod export;
mod finding;
mod gate;
mod host;
mod hosting;
mod inspection;
mod isolation;
mod line_work;
mod machine;
mod open_session;
mod paths;
pub mod removal;
pub mod storage;
mod submission;

pub use chat::{Chat, ChatEnd};
pub use error::DaemonError;
pub use finding::{Continuation, find_session};
pub use host::LocalDaemon;
pub use machine::{Machine, Surroundings};
pub use open_session::{OpenSession, Opening};
pub use submission::{Request, Submission};
