//! Outside services, a module each. They know how to deliver a [`Notice`], and nothing of why or when.

pub mod mail;
pub mod push;

use std::error::Error;
use std::time::Duration;

use serde::Serialize;

const DELIVERY_TIME: Duration = Duration::from_secs(20);

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Notice {
    /// One line.
    pub title: String,
    pub body: String,
    /// The path of the console's page for it.
    pub url: String,
    /// Two notices with the same tag are the same notice, so sending one again is safe.
    pub tag: String,
}

#[derive(Debug, thiserror::Error)]
pub enum DeliveryError {
    /// The address will never work again.
    #[error("the browser has ended its subscription")]
    Gone,
    #[error("{0}")]
    Failed(String),
}

impl DeliveryError {
    fn from_cause(error: &dyn Error) -> Self {
        error.source().map_or_else(|| Self::Failed(error.to_string()), Self::from_cause)
    }
}
