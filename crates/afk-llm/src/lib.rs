//! Talking to models: which one, in what wire format, and what to do when a request fails.

mod catalogue;
mod client;
mod error;
mod history;
mod model;
mod prompt;
mod relay;
mod wire;

pub use catalogue::Facts;
pub use client::{Client, estimate_tokens};
pub use error::{Failure, RequestError};
pub use history::{File, History, Message};
pub use model::{Model, ModelError, default_model, offered_models};
pub use prompt::Prompt;
pub use relay::{Relay, Traffic};
