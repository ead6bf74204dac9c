//! Sessions, and the runtimes that drive them.
//!
//! A [`Session`] owns a log and knows how a turn begins and ends. A [`Runtime`] does the work between.

mod conversation;
mod interrupt;
mod native;
mod runtime;
mod session;

pub use conversation::Conversation;
pub use interrupt::Interrupt;
pub use native::{Native, Purpose};
pub use runtime::Runtime;
pub use session::Session;
