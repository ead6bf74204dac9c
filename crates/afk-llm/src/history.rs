//! The messages of a conversation, and their encoded form so far.

use std::collections::HashSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

use afk_protocol::{CallId, Origin, Reply, ToolResult, Withholding};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    /// The text may be empty if there are files.
    User {
        text: String,
        files: Vec<File>,
    },
    Assistant(Reply),
    Result(ToolResult),
}

impl Message {
    pub fn user(text: String) -> Self {
        Self::User { text, files: Vec::new() }
    }
}

/// An image or a PDF.
#[derive(Clone, Debug, PartialEq)]
pub struct File {
    pub name: String,
    pub media_type: String,
    /// A `data:` URL.
    pub url: String,
    /// What a model gets instead, if it refuses the file.
    pub stand_in: String,
    pub(crate) is_withheld: bool,
}

impl File {
    pub fn new(name: String, media_type: String, bytes: &[u8], stand_in: String) -> Self {
        let mut url = format!("data:{media_type};base64,");
        BASE64_STANDARD.encode_string(bytes, &mut url);
        Self { name, media_type, url, stand_in, is_withheld: false }
    }

    pub fn is_image(&self) -> bool {
        self.media_type.starts_with("image/")
    }

    pub fn base64(&self) -> &str {
        self.url.split_once(',').unwrap_or_default().1
    }

    fn is_among(&self, which: Withholding, is_new: bool) -> bool {
        match which {
            Withholding::Documents => !self.is_image(),
            Withholding::NewImages => self.is_image() && is_new,
            Withholding::Images => self.is_image(),
            Withholding::Nothing => false,
        }
    }
}

/// Every call is followed by its result before any other message.
///
/// Each request repeats the whole history, so a message is encoded once and the text is kept. A step then costs
/// about the same however long the session is.
#[derive(Default)]
pub struct History {
    messages: Vec<Message>,
    calls: HashSet<CallId>,
    /// The places of the messages that hold files.
    with_files: Vec<usize>,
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
        match &message {
            Message::Assistant(reply) => self.calls.extend(reply.calls().map(|call| call.id.clone())),
            Message::User { files, .. } if !files.is_empty() => self.with_files.push(self.messages.len()),
            _ => {}
        }
        self.messages.push(message);
    }

    pub fn messages(&self) -> &[Message] {
        &self.messages
    }

    /// Where the messages begin that no reply has followed.
    fn first_new(&self) -> usize {
        self.messages
            .iter()
            .rposition(|message| matches!(message, Message::Assistant(_)))
            .map_or(0, |last| last + 1)
    }

    /// Whether withholding these would change a request. With `only_new`, files that were once accepted do not count.
    pub fn offers(&self, which: Withholding, only_new: bool) -> bool {
        let first_new = self.first_new();
        let mut messages = self.messages.iter().enumerate().skip(if only_new { first_new } else { 0 });
        messages.any(|(place, message)| {
            let is_offered = |file: &File| !file.is_withheld && file.is_among(which, place >= first_new);
            matches!(message, Message::User { files, .. } if files.iter().any(is_offered))
        })
    }

    pub fn withhold(&mut self, which: Withholding) {
        let first_new = self.first_new();
        self.settled = Mutex::default();
        for (place, message) in self.messages.iter_mut().enumerate() {
            let Message::User { files, .. } = message else { continue };
            for file in files {
                let stays_withheld = file.is_withheld && which != Withholding::Nothing;
                file.is_withheld = stays_withheld || file.is_among(which, place >= first_new);
            }
        }
    }

    pub fn last(&self) -> Option<&Message> {
        self.messages.last()
    }

    pub fn results(&self) -> impl Iterator<Item = &ToolResult> {
        self.messages.iter().filter_map(|message| match message {
            Message::Result(result) => Some(result),
            _ => None,
        })
    }

    /// The tool results, oldest first, for rewriting.
    pub fn results_mut(&mut self) -> impl Iterator<Item = &mut ToolResult> {
        self.settled = Mutex::default();
        self.messages.iter_mut().filter_map(|message| match message {
            Message::Result(result) => Some(result),
            _ => None,
        })
    }

    /// What files add to a request's size, which is no measure of what they add to its tokens.
    pub(crate) fn encoded_file_bytes(&self) -> usize {
        let files = self.with_files.iter().flat_map(|place| match &self.messages[*place] {
            Message::User { files, .. } => &files[..],
            _ => &[],
        });
        files.filter(|file| !file.is_withheld).map(|file| file.base64().len()).sum()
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
            [Message::User { .. } | Message::Result(_), Message::Assistant(reply)] => {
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
