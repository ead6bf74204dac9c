//! The coordinator, which moves runs down the line.
//!
//! A [`Run`] is a fold over its events. The [`Coordinator`] reads the stage, asks a [`Daemon`] to do that stage's
//! work, and records what the pure functions in `decide` make of the outcome. A restart needs no path of its own:
//! every step is safe to take again.

mod briefs;
mod commands;
mod coordinator;
mod daemon;
mod decide;
mod message;
mod report;
mod run;
#[cfg(test)]
mod tests;

pub use commands::{Refusal, accept};
pub use coordinator::Coordinator;
pub use daemon::{Breakdown, Built, Captured, Daemon, Rebase, Saving};
pub use report::Report;
pub use run::Run;
