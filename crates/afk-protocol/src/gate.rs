//! The commands that judge a change, and how one can end.

use std::{fmt, iter};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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

/// A project's commands, in the order that they run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Gate {
    /// These also prepare the agent's checkout.
    pub install: Vec<Check>,
    pub build: Vec<Check>,
    /// Where there are any, they are the only checks that are run again when the target has moved.
    pub fast_checks: Vec<Check>,
    pub checks: Vec<Check>,
}

impl Gate {
    pub fn all_checks(&self) -> impl Iterator<Item = &Check> {
        self.fast_checks.iter().chain(&self.checks)
    }

    pub fn commands(&self) -> impl Iterator<Item = &Check> {
        self.install.iter().chain(&self.build).chain(self.all_checks())
    }

    pub fn has_checks(&self) -> bool {
        self.all_checks().next().is_some()
    }

    pub fn has_blank(&self) -> bool {
        self.commands().any(Check::is_blank)
    }

    /// Takes each part from `self` if it is given there, else from `fallback`. `checks` replace both kinds of check.
    /// Fast checks by themselves replace none: naming what is quick must not make the gate weaker.
    pub fn or(self, fallback: Self) -> Self {
        let (fast_checks, checks) = match (self.fast_checks, self.checks) {
            (fast, checks) if !checks.is_empty() => (fast, checks),
            (fast, _) if fast.is_empty() => (fallback.fast_checks, fallback.checks),
            (fast, _) => {
                let others = fallback.all_checks().filter(|check| !fast.contains(check)).cloned().collect();
                (fast, others)
            }
        };
        let either = |own: Vec<Check>, other| if own.is_empty() { other } else { own };
        Self {
            install: either(self.install, fallback.install),
            build: either(self.build, fallback.build),
            fast_checks,
            checks,
        }
    }

    /// What a tree must pass whose changes have each passed the whole gate.
    pub fn for_landing(mut self) -> Self {
        self.checks.retain(|_| self.fast_checks.is_empty());
        self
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
