//! A scripted model and a sealed environment, for tests, the demo and benchmarks. Never part of the `afk` binary.
//!
//! A helper here that cannot do its job panics and says why, since that is how a test fails.

#![expect(clippy::unwrap_used, clippy::disallowed_methods, reason = "this is the outside world of the tests")]

mod hub;
mod model;
mod peers;
mod postgres;
pub mod processes;
mod samples;
mod terminal;
mod world;

pub use hub::{Answer, Api, Hub};
pub use model::{Request, ScriptedModel, Step};
pub use peers::Peer;
pub use postgres::Postgres;
pub use samples::run_spec;
pub use terminal::{Terminal, keys};
pub use world::{DUMMY_KEY, Finished, Running, World, program};
