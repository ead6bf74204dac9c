//! What is sent to a model, in no vendor's format.

use afk_protocol::{Block, Origin, Reasoning, Reply, ToolCall, ToolSpec};
use serde_json::value::RawValue;

use crate::History;

#[derive(Clone, Copy)]
pub struct Prompt<'a> {
    pub system: &'a str,
    pub tools: &'a [ToolSpec],
    pub history: &'a History,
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
