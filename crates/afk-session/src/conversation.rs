//! What a session's events add up to.

use std::collections::HashSet;
use std::path::PathBuf;

use afk_llm::{History, Message};
use afk_protocol::{
    CallId, PermissionMode, Record, Reply, SessionEvent, SessionId, Spend, ToolCall, ToolResult,
};
use afk_store::{Resource, Store, StoreError};
use afk_tools::Seen;
use jiff::Timestamp;

const CLEARED: &str = "[This output was removed to make room. Repeat the call if you need it.]";
/// Clearing a shorter result gains little, and it may be a person's answer.
const WORTH_CLEARING: usize = 500;

/// A fold over the log: replaying the same events always gives the same conversation.
#[derive(Default)]
pub struct Conversation {
    /// Absent until the session has started.
    pub workspace: Option<PathBuf>,
    pub spend: Spend,
    /// Those of the latest turn.
    pub model: Option<String>,
    pub mode: Option<PermissionMode>,
    pub(crate) system_prompt: String,
    pub(crate) history: History,
    /// The calls of the last reply that have no result yet.
    pub(crate) pending: Vec<ToolCall>,
    pub(crate) question: Option<(CallId, String)>,
    pub(crate) seen: Seen,
    pub(crate) keys: HashSet<String>,
    pub(crate) results: usize,
    pub(crate) cleared: usize,
    /// The size in tokens of the last request with its reply, unless results were cleared since.
    pub(crate) context_tokens: u64,
    /// Nothing may come between a call and its result, so these wait.
    held_notes: Vec<String>,
    last_at: Timestamp,
}

impl Conversation {
    /// A session as it stands, whoever holds it.
    pub async fn read(store: &Store, id: &SessionId) -> Result<Self, StoreError> {
        let mut conversation = Self::default();
        store
            .events(Resource::Session(id), 0)
            .await?
            .into_iter()
            .for_each(|record| conversation.apply(record));
        Ok(conversation)
    }

    pub(crate) fn apply(&mut self, record: Record<SessionEvent>) {
        if !matches!(record.event, SessionEvent::Started { .. } | SessionEvent::TurnStarted { .. }) {
            self.spend.time_ms += record.at.duration_since(self.last_at).as_millis().max(0) as u64;
        }
        self.last_at = record.at;

        match record.event {
            SessionEvent::Started { workspace, system_prompt } => {
                (self.workspace, self.system_prompt) = (Some(workspace), system_prompt);
            }
            SessionEvent::TurnStarted { model, mode } => (self.model, self.mode) = (Some(model), Some(mode)),
            SessionEvent::UserMessage { text, key } => {
                self.keys.extend(key);
                match self.question.take() {
                    Some((call, _)) => self.add_result(ToolResult::success(call, text)),
                    None => self.history.push(Message::User(text)),
                }
            }
            SessionEvent::Note { text } => self.held_notes.push(format!("<afk>{text}</afk>")),
            SessionEvent::Reply(reply) => {
                self.spend.add(&reply);
                self.context_tokens = reply.usage.prompt().saturating_add(reply.usage.output);
                self.pending = reply.calls().cloned().collect();
                self.history.push(Message::Assistant(reply));
            }
            SessionEvent::ToolResult(result) => self.add_result(result),
            SessionEvent::Question { call, question } => self.question = Some((call, question)),
            SessionEvent::ResultsCleared { count } => self.clear_results(count),
            SessionEvent::Warning { .. } | SessionEvent::Retry { .. } | SessionEvent::TurnEnded { .. } => {}
        }
        if self.pending.is_empty() {
            self.held_notes.drain(..).for_each(|note| self.history.push(Message::User(note)));
        }
    }

    /// The last message, if it is the model's.
    pub(crate) fn last_reply(&self) -> Option<&Reply> {
        match self.history.last()? {
            Message::Assistant(reply) => Some(reply),
            _ => None,
        }
    }

    fn add_result(&mut self, mut result: ToolResult) {
        self.pending.retain(|call| call.id != result.call);
        self.seen.extend(result.seen.take().map(|file| (file.path, file.hash)));
        self.results += 1;
        self.history.push(Message::Result(result));
    }

    fn clear_results(&mut self, count: usize) {
        for result in
            self.history.results_mut().take(count).filter(|result| result.output.len() > WORTH_CLEARING)
        {
            result.output = CLEARED.to_owned();
        }
        (self.cleared, self.context_tokens) = (count, 0);
    }
}
