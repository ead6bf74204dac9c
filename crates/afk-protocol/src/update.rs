//! What a front end receives: stored events, and live progress that is never stored.

use std::sync::Arc;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{CheckResult, RunEvent, RunId, SessionEvent, SessionId};

/// An event with its place in a log. Sequence numbers start at 1 and have no gaps.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "{E}Record")]
pub struct Record<E> {
    pub seq: u64,
    #[schemars(with = "String")]
    pub at: Timestamp,
    #[serde(flatten)]
    pub event: E,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub enum Update<'a> {
    Session {
        session_id: &'a SessionId,
        #[serde(flatten)]
        record: &'a Record<SessionEvent>,
    },
    Run {
        run_id: &'a RunId,
        #[serde(flatten)]
        record: &'a Record<RunEvent>,
    },
    Live(Delta<'a>),
}

/// Progress towards an event. Whoever misses it loses nothing: the event holds it all.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Progress<Text = String, Check = CheckResult> {
    TextDelta {
        text: Text,
    },
    ReasoningDelta {
        text: Text,
    },
    /// The last lines so far of the command that is running.
    OutputTail {
        text: Text,
    },
    /// The gate starts anew, for this purpose.
    GateStarted {
        purpose: Text,
    },
    CheckStarted {
        command: Text,
    },
    CheckEnded {
        result: Check,
    },
    /// Work cannot go on until another process lets go of `what`.
    Waiting {
        what: Text,
    },
}

/// Progress as its own process sees it, with nothing copied.
pub type Delta<'a> = Progress<&'a str, &'a CheckResult>;

impl Progress {
    pub fn as_delta(&self) -> Delta<'_> {
        match self {
            Self::TextDelta { text } => Delta::TextDelta { text },
            Self::ReasoningDelta { text } => Delta::ReasoningDelta { text },
            Self::OutputTail { text } => Delta::OutputTail { text },
            Self::GateStarted { purpose } => Delta::GateStarted { purpose },
            Self::CheckStarted { command } => Delta::CheckStarted { command },
            Self::CheckEnded { result } => Delta::CheckEnded { result },
            Self::Waiting { what } => Delta::Waiting { what },
        }
    }
}

/// One message to someone who follows a log from outside.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
#[schemars(rename = "{S}Frame")]
pub enum Frame<E, S> {
    /// Each comes once, and in order.
    Event {
        event: Record<E>,
    },
    /// It comes first, and after each change.
    Status {
        status: S,
    },
    /// More of the reply that is being written. A `reply`, `retry`, `turn_ended` or `taken_up` event voids that
    /// draft, and a new stream gives it from its start.
    Text {
        text: String,
    },
    Reasoning {
        text: String,
    },
    /// It replaces the last one.
    Activity {
        activity: Activity,
    },
    /// Nothing has happened for a while.
    Ping,
}

/// What is under way, besides a reply.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct Activity {
    /// The last lines of the command that is running.
    pub output: String,
    /// That command, if it is the gate's.
    pub check: Option<String>,
    /// Why the gate runs, unless that is simply to prove the change.
    pub purpose: Option<String>,
    /// The commands that have ended in this run of the gate.
    pub checks: Vec<CheckResult>,
    /// What another process must first let go of.
    pub waiting: Option<String>,
}

impl Activity {
    pub fn follow(&mut self, delta: Delta<'_>) {
        match delta {
            Delta::OutputTail { text } => text.clone_into(&mut self.output),
            Delta::GateStarted { purpose } => {
                *self = Self { purpose: Some(purpose.to_owned()), ..Self::default() }
            }
            Delta::CheckStarted { command } => self.check = Some(command.to_owned()),
            Delta::CheckEnded { result } => {
                (self.output, self.check) = Default::default();
                self.checks.push(result.clone());
            }
            Delta::Waiting { what } => self.waiting = Some(what.to_owned()),
            Delta::TextDelta { .. } | Delta::ReasoningDelta { .. } => {}
        }
    }
}

/// Called for each update, in order, after any event in it is stored.
pub type Observer = Arc<dyn Fn(Update<'_>) + Send + Sync>;
