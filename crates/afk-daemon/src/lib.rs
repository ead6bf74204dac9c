//! Hosts sessions and does the line's work on one machine.

mod actions;
mod attachments;
mod auditing;
mod background;
mod chat;
mod delivery;
mod error;
mod evidence;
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
mod pool;
pub mod removal;
mod setting_up;
mod sources;
pub mod storage;
mod submission;
mod trial;

pub use background::BACKGROUND;
pub use chat::{Chat, ChatEnd};
pub use error::DaemonError;
pub use finding::{Continuation, find_session};
pub use host::LocalDaemon;
pub use machine::{Machine, Surroundings};
pub use open_session::{OpenSession, Opening};
pub use submission::{Request, Submission};
