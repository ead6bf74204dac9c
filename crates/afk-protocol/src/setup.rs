//! What is stored with a project, and never in its repository.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Gate, RunId};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ProjectSetup {
    /// For the parts that neither a run nor the base's settings give.
    pub gate: Gate,
    /// Patterns as in `.gitignore` that mark T3 paths. They follow the default ones, so `!` exempts a path.
    pub risky_paths: Vec<String>,
    /// Patterns for the files that may hold what looks like a credential.
    pub credential_paths: Vec<String>,
    /// Approves in advance every change to tests, and to what defines the gate.
    pub allow_test_changes: bool,
    /// The gate leaves out the repository's commit hooks.
    pub skip_hooks: bool,
    /// Changes start from this remote's branches, and are pushed there.
    pub remote: Option<String>,
    /// A proven change is left on a branch of its own.
    pub no_land: bool,
}

/// An entry of a project's list. Its text never changes.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Issue {
    pub number: u32,
    pub text: String,
    pub listed_by: String,
    #[schemars(with = "String")]
    pub listed_at: Timestamp,
    /// The latest run that was started for it, and that run's stage.
    pub run_id: Option<RunId>,
    pub state: Option<String>,
}
