//! What became of a workspace's files between two snapshots.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A file's mode and git object, as in `100644 d670460b…`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Version(pub String);

impl Version {
    pub fn mode(&self) -> &str {
        self.0.split_once(' ').unwrap_or_default().0
    }

    pub fn object(&self) -> &str {
        self.0.split_once(' ').unwrap_or_default().1
    }
}

/// A side with no version has no such file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FileEdit {
    /// Below the project's root.
    pub path: String,
    pub before: Option<Version>,
    pub after: Option<Version>,
    pub by: Author,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Author {
    Session,
    /// It was last written while none of the session's tools was running.
    Other,
    /// The session changed it, and someone else may have too.
    Both,
}
