//! What is sent to a model, in no vendor's format.

use afk_protocol::{Block, CallId, Origin, Reasoning, Reply, ToolCall, ToolResult, ToolSpec};
use serde_json::value::RawValue;

/// Every call in `messages` is followed by its result before any other message.
#[derive(Clone, Copy)]
pub struct Prompt<'a> {
    pub system: &'a str,
    pub tools: &'a [ToolSpec],
    pub messages: &'a [Message],
}

#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    User(String),
    Assistant(Reply),
    Result(ToolResult),
}

impl Prompt<'_> {
    pub(crate) fn has_call(&self, id: &CallId) -> bool {
        self.messages.iter().any(|message| matches!(message, Message::Result(result) if result.call == *id))
    }
}

/// The reasoning in `reply` that `target` may be shown: only its own, since a signature holds for one model and
/// one account.
pub(crate) fn replayable<'a>(reply: &'a Reply, block: &'a Block, target: &Origin) -> Option<&'a Reasoning> {
    match block {
        Block::Reasoning(reasoning) if reply.origin == *target => Some(reasoning),
        _ => None,
    }
}

/// A call's arguments as a JSON object. Providers reject a history that holds anything else, even if their own
/// model wrote it; the call's result tells the model what was wrong.
pub(crate) fn arguments(call: &ToolCall) -> &RawValue {
    let parsed: Option<&RawValue> = serde_json::from_str(&call.arguments).ok();
    let empty = || serde_json::from_str("{}").unwrap_or(RawValue::NULL);
    parsed.filter(|value| value.get().starts_with('{')).unwrap_or_else(empty)
}
