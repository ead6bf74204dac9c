//! What a green gate cannot vouch for, and a person should see.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Proof;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    pub kind: FindingKind,
    /// Or the check, where tests are missing from its count.
    pub path: String,
    /// What was found there, as a phrase that follows the path: "the test `parses_dates` is gone".
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FindingKind {
    Credential,
    /// A change to afk's own settings, which would define the gate and the sandbox of later runs.
    OwnSettings,
    /// A change to the scripts, runner or tool settings that the checks read.
    GateChanged,
    TestVanished,
    TestSkipped,
    /// The base's version of a changed test fails with the change.
    BaseTestFails,
    /// The project's rules mark the path as T3.
    Risk,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.path, self.detail)
    }
}

/// What afk made of a candidate, besides running the gate on it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Inspection {
    pub findings: Vec<Weighed>,
    /// The base's versions of the test files that it changes, run against it.
    pub base_tests: Option<Probe>,
    /// Its new tests, run on the base. They should fail there.
    pub new_tests: Option<Probe>,
}

impl Inspection {
    /// The findings that only a person can let through.
    pub fn open(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|weighed| weighed.waiver.is_none()).map(|weighed| &weighed.finding)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Weighed {
    #[serde(flatten)]
    pub finding: Finding,
    /// What approved it in advance.
    pub waiver: Option<String>,
}

/// The tests, run on a tree that mixes base and candidate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Probe {
    /// The files or tests that were brought over.
    pub subjects: Vec<String>,
    pub proof: Proof,
}
