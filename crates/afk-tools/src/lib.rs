//! The tool pipeline, permissions and the built-in tools.

mod arguments;
mod edit;
mod permissions;
mod pipeline;
mod risk;
mod text_file;
mod tools;

pub use pipeline::{Effect, Outcome, Pipeline, Seen};
