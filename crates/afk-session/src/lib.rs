//! Sessions, and the runtimes that drive them.
//!
//! A [`Session`] owns a log, takes commands, and knows how a turn begins and ends. A [`Runtime`] does the work
//! between.

mod chores;
mod conversation;
mod desk;
mod ledger;
pub mod lineage;
mod native;
mod runtime;
mod session;
mod thread;
mod traces;
mod turn;
mod undo;

pub use conversation::Conversation;
pub use desk::Halt;
pub use ledger::{Ledger, Reversal};
pub use native::{Native, Purpose};
pub use runtime::Runtime;
pub use session::Session;
pub use turn::Terms;
pub use undo::{Timing, Undo};
