//! The commands that judge a change, and what they saw.

use std::{fmt, iter};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{BlobId, TreeId};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, deny_unknown_fields, expecting = "expected a command line, or {\"command\", \"args\"}")]
pub enum Check {
    /// A line for the shell.
    Shell(String),
    /// A program and its arguments, with no shell between.
    Program {
        command: String,
        #[serde(default)]
        args: Vec<String>,
    },
}

impl Check {
    /// A blank command succeeds without looking at anything.
    pub fn is_blank(&self) -> bool {
        let (Self::Shell(command) | Self::Program { command, .. }) = self;
        command.trim().is_empty()
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Shell(line) => f.pad(line),
            Self::Program { command, args } => {
                let words = iter::once(command).chain(args).map(String::as_str);
                f.pad(&shlex::Quoter::new().allow_nul(true).join(words).map_err(|_| fmt::Error)?)
            }
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Gate {
    pub install: Vec<Check>,
    pub checks: Vec<Check>,
}

impl Gate {
    pub fn has_blank(&self) -> bool {
        self.install.iter().chain(&self.checks).any(Check::is_blank)
    }

    /// Takes each part from `self` if it is given there, else from `fallback`.
    pub fn or(self, fallback: Self) -> Self {
        Self {
            install: if self.install.is_empty() { fallback.install } else { self.install },
            checks: if self.checks.is_empty() { fallback.checks } else { self.checks },
        }
    }
}

/// How a process ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Exit {
    Code(i32),
    Signal(i32),
    TimedOut,
}

impl Exit {
    pub fn is_success(self) -> bool {
        self == Self::Code(0)
    }
}

impl fmt::Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Code(code) => write!(f, "exit code {code}"),
            Self::Signal(signal) => write!(f, "killed by signal {signal}"),
            Self::TimedOut => f.write_str("timed out"),
        }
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
}

/// What the gate saw for one tree. It stops at the first command that fails.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Proof {
    pub tree: TreeId,
    pub install: Vec<CheckResult>,
    pub checks: Vec<CheckResult>,
}

impl Proof {
    pub fn results(&self) -> impl Iterator<Item = &CheckResult> {
        self.install.iter().chain(&self.checks)
    }

    pub fn failure(&self) -> Option<&CheckResult> {
        self.results().find(|result| !result.exit.is_success())
    }

    pub fn is_green(&self) -> bool {
        !self.checks.is_empty() && self.failure().is_none()
    }
}
