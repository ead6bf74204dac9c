//! What drives a session, and the copy that afk keeps of another program's own record of it.

use std::fmt;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::BlobId;

/// `native`, `claude`, `codex`, `opencode`, or the name of an ACP agent in the settings.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(from = "String")]
pub struct RuntimeName(String);

impl RuntimeName {
    const NATIVE: &str = "native";
    /// What stands for the model's name where the runtime is left to choose.
    pub const OWN_MODEL: &str = "default";

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_native(&self) -> bool {
        self.0 == Self::NATIVE
    }

    /// The model, after the runtime unless that is afk's own.
    pub fn with(&self, model: &str) -> String {
        match model {
            _ if self.is_native() => model.to_owned(),
            Self::OWN_MODEL => self.0.clone(),
            _ => format!("{self} · {model}"),
        }
    }
}

impl Default for RuntimeName {
    fn default() -> Self {
        Self(Self::NATIVE.to_owned())
    }
}

impl<T: AsRef<str>> From<T> for RuntimeName {
    fn from(name: T) -> Self {
        Self(name.as_ref().trim().to_lowercase())
    }
}

impl fmt::Display for RuntimeName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// A runtime's session as it stood after a turn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SavedSession {
    pub runtime: RuntimeName,
    /// The runtime's own name for it.
    pub id: String,
    /// Where it was working.
    pub workspace: PathBuf,
    pub files: Vec<SavedFile>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SavedFile {
    /// Below the runtime's folder.
    pub path: PathBuf,
    /// Pieces of a fixed size, so that a file which grows is not stored again with each turn.
    pub parts: Vec<BlobId>,
}
