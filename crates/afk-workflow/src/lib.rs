//! Reading workflows and plugins, and deciding a workflow's next step.
//!
//! [`load`] turns settings and plugins into a [`Workflow`](afk_protocol::workflow::Workflow) that needs no file any
//! more. [`next`] and [`Replay`] say what follows from a journal. The caller takes the step and starts any process.

mod engine;
mod error;
mod read;
mod settings;
mod spec;

pub use engine::{Heard, Next, ROUTE_TOOL, Replay, next, stop_reason};
pub use error::WorkflowError;
pub use read::{Loaded, Offer, Sources, load, offered, skills};
pub use settings::{PipelineSettings, PluginRef, WorkflowSettings};
