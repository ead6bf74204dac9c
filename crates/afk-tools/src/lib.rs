//! The tool pipeline, permissions and the built-in tools.

mod arguments;
pub mod attachment;
mod commands;
mod diff;
mod edit;
mod foreign;
mod permissions;
mod pipeline;
mod text_file;
mod tools;

pub use foreign::{Deed, Ruling, Yield};
pub use permissions::Consent;
pub use pipeline::{Effect, Outcome, Pipeline, Seen, Situation};
