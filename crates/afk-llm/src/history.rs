//! The messages of a conversation, and their encoded form so far.

use std::collections::HashSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

use afk_protocol::{CallId, Origin, Reply, ToolResult};
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    User(String),
    Assistant(Reply),
    Result(ToolResult),
}

/// Every call is followed by its result before any other message.
///
/// Each request repeats the whole history, so a message is encoded once and the text is kept. A step then costs
/// about the same however long the session is.
#[derive(Default)]
pub struct History {
    messages: Vec<Message>,
    calls: HashSet<CallId>,
    settled: Mutex<Settled>,
}

/// The turns that stand for the first `count` messages, as they are sent to `origin`.
#[derive(Default)]
pub(crate) struct Settled {
    origin: Option<Origin>,
    count: usize,
    turns: Vec<Box<RawValue>>,
}

/// An item of a request's list of messages.
#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum Encoded<'a, T> {
    Earlier(&'a RawValue),
    Now(T),
}

impl Settled {
    pub(crate) fn followed_by<T>(&self, recent: Vec<T>) -> impl Iterator<Item = Encoded<'_, T>> {
        self.turns.iter().map(|turn| Encoded::Earlier(turn)).chain(recent.into_iter().map(Encoded::Now))
    }
}

impl History {
    pub fn push(&mut self, message: Message) {
        if let Message::Assistant(reply) = &message {
            self.calls.extend(reply.calls().map(|call| call.id.clone()));
        }
        self.messages.push(message);
    }

    pub fn last(&self) -> Option<&Message> {
        self.messages.last()
    }

    /// The tool results, oldest first, for rewriting.
    pub fn results_mut(&mut self) -> impl Iterator<Item = &mut ToolResult> {
        self.settled = Mutex::default();
        self.messages.iter_mut().filter_map(|message| match message {
            Message::Result(result) => Some(result),
            _ => None,
        })
    }

    pub(crate) fn has_call(&self, id: &CallId) -> bool {
        self.calls.contains(id)
    }

    /// The encoded turns of all but the last two steps, and the turns of those, which a format may still mark.
    pub(crate) fn encode<'a, T: Serialize>(
        &'a self,
        origin: &Origin,
        turns: impl Fn(&'a [Message]) -> Vec<T>,
    ) -> serde_json::Result<(MutexGuard<'a, Settled>, Vec<T>)> {
        let mut settled = self.settled.lock().unwrap_or_else(PoisonError::into_inner);
        if settled.origin.as_ref() != Some(origin) {
            *settled = Settled { origin: Some(origin.clone()), ..Settled::default() };
        }
        // A reply with calls begins a turn in every format, so what comes before it never changes again.
        let begins_step = |place: &usize| match &self.messages[place - 1..=*place] {
            [Message::User(_) | Message::Result(_), Message::Assistant(reply)] => {
                reply.calls().next().is_some()
            }
            _ => false,
        };
        if let Some(end) = (settled.count + 1..self.messages.len()).rev().filter(begins_step).nth(1) {
            let newly = turns(&self.messages[settled.count..end])
                .iter()
                .map(to_raw_value)
                .collect::<Result<Vec<_>, _>>()?;
            settled.turns.extend(newly);
            settled.count = end;
        }
        let recent = turns(&self.messages[settled.count..]);
        Ok((settled, recent))
    }
}
