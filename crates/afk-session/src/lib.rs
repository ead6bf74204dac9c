//! Sessions, and the runtimes that drive them.
//!
//! A [`Session`] owns a log, takes commands, and knows how a turn begins and ends. A [`Runtime`] does the work
//! between.

mod agent;
mod chores;
mod conversation;
mod desk;
mod external;
mod instructions;
mod kit;
mod ledger;
pub mod lineage;
mod native;
mod retelling;
mod runtime;
mod session;
mod system_prompt;
mod thread;
mod traces;
mod turn;
mod undo;

pub use agent::Agent;
pub use conversation::Conversation;
pub use desk::Halt;
pub use external::{Access, AccessError};
pub use ledger::{Ledger, Reversal};
pub use runtime::Runtime;
pub use session::Session;
pub use system_prompt::{Charge, Purpose};
pub use turn::{Stage, Terms};
pub use undo::{Timing, Undo};
