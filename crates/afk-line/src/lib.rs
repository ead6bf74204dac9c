//! The coordinator, which moves runs down the line.
//!
//! A [`Run`] is a fold over its events. The [`Coordinator`] reads the stage, asks a [`Daemon`] to do that stage's
//! work, and records what the pure functions in `decide` make of the outcome. A restart needs no path of its own:
//! every step is safe to take again.

mod briefs;
mod census;
mod commands;
mod coordinator;
mod daemon;
mod decide;
mod flow;
mod lander;
mod mail;
mod message;
mod outline;
mod proving;
mod queueing;
mod report;
mod run;
mod steps;
#[cfg(test)]
mod tests;

pub use commands::{Refusal, accept};
pub use coordinator::Coordinator;
pub use daemon::{Audited, Breakdown, Built, Captured, Daemon, MESSAGE_HOOK, Mixture, Rebase, Saving, Trial};
pub use outline::Outline;
pub use queueing::Due;
pub use report::{Move, ProofOfWork, Report};
pub use run::{Approval, Run};
