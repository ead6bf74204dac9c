//! Streamed replies in OpenAI's Chat Completions format, as its many imitators send them.

use afk_protocol::{Block, CallId, Delta, Reasoning, Stop, ToolCall, Usage};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::{Draft, Phase, parse};
use crate::RequestError;

/// Any field may be missing or null.
#[derive(Deserialize)]
struct Chunk {
    choices: Option<Vec<Choice>>,
    usage: Option<Counts>,
    error: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Choice {
    delta: Option<Addition>,
    finish_reason: Option<String>,
}

#[derive(Deserialize)]
struct Addition {
    content: Option<String>,
    refusal: Option<String>,
    reasoning_content: Option<String>,
    reasoning: Option<String>,
    reasoning_details: Option<Vec<Value>>,
    tool_calls: Option<Vec<CallPiece>>,
}

#[derive(Deserialize)]
struct CallPiece {
    index: Option<i64>,
    id: Option<String>,
    function: Option<FunctionPiece>,
}

#[derive(Default, Deserialize)]
struct FunctionPiece {
    name: Option<String>,
    /// Text, except from servers that send the whole object at once.
    arguments: Option<Value>,
}

#[derive(Deserialize)]
struct Counts {
    prompt_tokens: Option<u64>,
    completion_tokens: Option<u64>,
    prompt_tokens_details: Option<CacheCounts>,
    /// DeepSeek's name for cached tokens.
    prompt_cache_hit_tokens: Option<u64>,
    /// From OpenRouter, in US dollars.
    cost: Option<Value>,
}

#[derive(Default, Deserialize)]
struct CacheCounts {
    cached_tokens: Option<u64>,
    cache_write_tokens: Option<u64>,
}

#[derive(Default)]
struct PartialCall {
    index: Option<i64>,
    id: String,
    name: String,
    arguments: String,
}

#[derive(Default)]
pub(super) struct State {
    text: String,
    reasoning: String,
    details: Vec<Value>,
    calls: Vec<PartialCall>,
}

impl State {
    pub(super) fn feed(
        &mut self,
        draft: &mut Draft,
        data: &str,
        on_delta: &dyn Fn(Delta<'_>),
    ) -> Result<(), RequestError> {
        if data.trim() == "[DONE]" {
            draft.phase = Phase::Ended;
            return Ok(());
        }
        let chunk: Chunk = parse(data)?;
        if chunk.error.is_some() {
            return Err(RequestError::reported(None, None, data));
        }
        if let Some(counts) = chunk.usage {
            count(draft, counts);
        }
        let Some(choice) = chunk.choices.into_iter().flatten().next() else { return Ok(()) };
        if let Some(addition) = choice.delta {
            self.extend(addition, on_delta);
        }
        draft.stop = match choice.finish_reason.as_deref() {
            None | Some("") => return Ok(()),
            Some(reason @ ("error" | "insufficient_system_resource")) => {
                return Err(RequestError::transient(format!("the reply broke off ({reason})")));
            }
            Some("length") => Stop::OutputLimit,
            Some("content_filter") => Stop::Refused,
            Some(_) => Stop::Finished,
        };
        draft.phase = Phase::Stopped;
        Ok(())
    }

    fn extend(&mut self, addition: Addition, on_delta: &dyn Fn(Delta<'_>)) {
        let nonempty = |text: Option<String>| text.filter(|text| !text.is_empty());
        if let Some(text) = nonempty(addition.reasoning_content).or(nonempty(addition.reasoning)) {
            on_delta(Delta::ReasoningDelta { text: &text });
            self.reasoning += &text;
        }
        if let Some(text) = nonempty(addition.content).or(nonempty(addition.refusal)) {
            on_delta(Delta::TextDelta { text: &text });
            self.text += &text;
        }
        addition.reasoning_details.into_iter().flatten().for_each(|detail| self.add_detail(detail));
        addition.tool_calls.into_iter().flatten().for_each(|piece| self.add_to_call(piece));
    }

    /// Reasoning text comes in pieces with its signature last, and must go back as the one block that was signed.
    fn add_detail(&mut self, detail: Value) {
        let is_text = |detail: &Value| detail["type"] == "reasoning.text";
        let is_signed =
            |detail: &Value| detail["signature"].as_str().is_some_and(|signature| !signature.is_empty());
        match self.details.last_mut() {
            Some(open) if is_text(open) && is_text(&detail) && !is_signed(open) => {
                let more = detail["text"].as_str().unwrap_or_default();
                match &mut open["text"] {
                    Value::String(text) => *text += more,
                    missing => *missing = more.into(),
                }
                if is_signed(&detail) {
                    open["signature"] = detail["signature"].clone();
                }
            }
            _ => self.details.push(detail),
        }
    }

    /// The index should say which call a piece belongs to, but servers leave it out or give every call the same.
    /// So a new id starts a new call, and so does a name after a call whose arguments are complete.
    fn add_to_call(&mut self, piece: CallPiece) {
        let FunctionPiece { name, arguments } = piece.function.unwrap_or_default();
        let (id, name) = (piece.id.unwrap_or_default(), name.unwrap_or_default());
        let arguments = match arguments {
            Some(Value::String(text)) => text,
            whole => whole.map(|whole| whole.to_string()).unwrap_or_default(),
        };

        let at_index = |call: &PartialCall| piece.index.is_none() || call.index == piece.index;
        let by_id = self.calls.iter().rposition(|call| !id.is_empty() && call.id == id && at_index(call));
        let by_index = || {
            self.calls
                .iter()
                .rposition(at_index)
                .filter(|&last| id.is_empty() || self.calls[last].id.is_empty())
        };
        let continues = |place: &usize| {
            let call = &self.calls[*place];
            let is_complete = || {
                call.arguments.ends_with('}') && serde_json::from_str::<IgnoredAny>(&call.arguments).is_ok()
            };
            let only_repeats = by_id.is_some() && arguments.is_empty() && name == call.name;
            name.is_empty() || call.name.is_empty() || only_repeats || !is_complete()
        };
        let place = by_id.or_else(by_index).filter(continues).unwrap_or(self.calls.len());
        if place == self.calls.len() {
            self.calls.push(PartialCall { index: piece.index, ..PartialCall::default() });
        }

        let call = &mut self.calls[place];
        if call.id.is_empty() {
            call.id = id;
        }
        if call.name != name {
            call.name += &name;
        }
        call.arguments += &arguments;
    }

    pub(super) fn into_blocks(self) -> Vec<Block> {
        let opaque = (!self.details.is_empty()).then(|| Value::Array(self.details).to_string());
        let has_reasoning = opaque.is_some() || !self.reasoning.is_empty();
        let reasoning = has_reasoning.then_some(Block::Reasoning(Reasoning {
            text: self.reasoning,
            signature: None,
            opaque,
        }));
        let calls = self.calls.into_iter().filter(|call| !call.name.is_empty() || !call.arguments.is_empty());
        let calls = calls.map(|call| ToolCall {
            id: CallId::new(call.id),
            name: call.name,
            arguments: call.arguments,
        });
        reasoning
            .into_iter()
            .chain([Block::Text { text: self.text }])
            .chain(calls.map(Block::ToolCall))
            .collect()
    }
}

fn count(draft: &mut Draft, counts: Counts) {
    let Some(prompt) = counts.prompt_tokens else { return };
    let cache = counts.prompt_tokens_details.unwrap_or_default();
    let cache_read = cache.cached_tokens.or(counts.prompt_cache_hit_tokens).unwrap_or(0);
    let cache_write = cache.cache_write_tokens.unwrap_or(0);
    // Unlike Anthropic's, this prompt count includes the cached tokens.
    let input = prompt.saturating_sub(cache_read).saturating_sub(cache_write);
    draft.usage =
        Some(Usage { input, output: counts.completion_tokens.unwrap_or(0), cache_read, cache_write });
    draft.cost_usd = counts.cost.and_then(|cost| cost.as_f64());
}
