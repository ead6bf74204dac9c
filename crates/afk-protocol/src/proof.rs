//! What the gate saw.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{BlobId, Exit, TreeId};

/// What a known test runner reported.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct TestCounts {
    pub passed: u64,
    pub failed: u64,
    pub skipped: u64,
    /// The names of the first tests that failed, sorted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failures: Vec<String>,
}

impl fmt::Display for TestCounts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} passed", self.passed)?;
        let others = [(self.failed, "failed"), (self.skipped, "skipped")];
        others
            .iter()
            .filter(|(count, _)| *count > 0)
            .try_for_each(|(count, how)| write!(f, ", {count} {how}"))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CheckResult {
    pub command: String,
    pub exit: Exit,
    pub duration_ms: u64,
    /// The start and end of the output.
    pub excerpt: String,
    /// More of the output, when the excerpt is not all of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub log: Option<BlobId>,
    /// Only for a check whose test runner afk knows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tests: Option<TestCounts>,
}

impl CheckResult {
    /// Why it did not pass, if it did not. A runner that ran no test has proven nothing.
    pub fn problem(&self) -> Option<String> {
        match &self.tests {
            _ if !self.exit.is_success() => Some(self.exit.to_string()),
            Some(TestCounts { passed: 0, failed: 0, .. }) => Some("no test ran".to_owned()),
            _ => None,
        }
    }

    pub fn has_passed(&self) -> bool {
        self.problem().is_none()
    }
}

/// What the gate saw for one tree. It stops at the first command that fails.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Proof {
    pub tree: TreeId,
    /// The install and build commands.
    pub preparation: Vec<CheckResult>,
    pub checks: Vec<CheckResult>,
    /// What failed when the gate first ran on this tree, if it ran twice.
    pub retried: Option<CheckResult>,
    pub evidence: Vec<Evidence>,
}

impl Proof {
    pub fn of(tree: TreeId) -> Self {
        Self { tree, preparation: Vec::new(), checks: Vec::new(), retried: None, evidence: Vec::new() }
    }

    pub fn results(&self) -> impl Iterator<Item = &CheckResult> {
        self.preparation.iter().chain(&self.checks)
    }

    pub fn failure(&self) -> Option<&CheckResult> {
        self.results().find(|result| !result.has_passed())
    }

    pub fn is_green(&self) -> bool {
        !self.checks.is_empty() && self.failure().is_none()
    }
}

/// A file that the checks left for people to look at.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Evidence {
    pub path: String,
    pub media_type: String,
    pub bytes: u64,
    pub blob: BlobId,
}
