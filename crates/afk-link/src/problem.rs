//! Why something was not done, in a form that can cross a network.

use afk_store::StoreError;
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Debug, Serialize, JsonSchema, thiserror::Error)]
#[error("{error}")]
pub struct Problem {
    /// For people. It names the cause.
    pub error: String,
    pub code: Code,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "ProblemCode")]
pub enum Code {
    Unauthorised,
    Forbidden,
    NotFound,
    Invalid,
    Refused,
    Conflict,
    NoModel,
    NoChecks,
    Internal,
}

impl Code {
    pub fn because(self, error: impl ToString) -> Problem {
        Problem { error: error.to_string(), code: self }
    }
}

impl From<StoreError> for Problem {
    fn from(error: StoreError) -> Self {
        Code::Internal.because(error)
    }
}
