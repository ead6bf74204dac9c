//! What a front end receives: stored events, and live progress that is never stored.

use std::sync::Arc;

use jiff::Timestamp;
use serde::Serialize;

use crate::{CheckResult, RunEvent, RunId, SessionEvent, SessionId};

/// An event with its place in a log. Sequence numbers start at 1 and have no gaps.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Record<E> {
    pub seq: u64,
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
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Delta<'a> {
    TextDelta {
        text: &'a str,
    },
    ReasoningDelta {
        text: &'a str,
    },
    /// The last lines so far of the command that is running.
    OutputTail {
        text: &'a str,
    },
    CheckStarted {
        command: &'a str,
    },
    CheckEnded {
        result: &'a CheckResult,
    },
    /// Work cannot go on until another process lets go of `what`.
    Waiting {
        what: &'a str,
    },
}

/// Called for each update, in order, after any event in it is stored.
pub type Observer = Arc<dyn Fn(Update<'_>) + Send + Sync>;
