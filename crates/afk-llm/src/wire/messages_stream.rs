//! Streamed replies in Anthropic's Messages format.

use std::collections::HashMap;

use afk_protocol::{Block, CallId, Delta, Reasoning, Stop, ToolCall, Usage};
use serde::Deserialize;
use serde_json::Value;

use super::{Draft, Phase, parse};
use crate::RequestError;

/// The API adds new kinds of event, block and delta without notice, and asks clients to skip them.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Event {
    MessageStart {
        message: Start,
    },
    ContentBlockStart {
        index: u64,
        content_block: Opening,
    },
    ContentBlockDelta {
        index: u64,
        delta: Addition,
    },
    MessageDelta {
        delta: Ending,
        usage: Option<Counts>,
    },
    MessageStop,
    Error,
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct Start {
    usage: Option<Counts>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Opening {
    Text {
        text: Option<String>,
    },
    Thinking {
        thinking: Option<String>,
        signature: Option<String>,
    },
    RedactedThinking {
        data: String,
    },
    ToolUse {
        id: Option<String>,
        name: Option<String>,
        input: Option<Value>,
    },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
#[serde(tag = "type")]
enum Addition {
    #[serde(rename = "text_delta")]
    Text { text: String },
    #[serde(rename = "thinking_delta")]
    Thinking { thinking: String },
    #[serde(rename = "signature_delta")]
    Signature { signature: String },
    #[serde(rename = "input_json_delta")]
    Input { partial_json: String },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct Ending {
    stop_reason: Option<String>,
}

/// Running totals. A later event gives only those that it knows.
#[derive(Deserialize)]
struct Counts {
    input_tokens: Option<u64>,
    output_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
}

#[derive(Default)]
pub(super) struct State {
    /// From the stream's index of a block to its place in the draft.
    places: HashMap<u64, usize>,
}

impl State {
    pub(super) fn feed(
        &mut self,
        draft: &mut Draft,
        data: &str,
        on_delta: &dyn Fn(Delta<'_>),
    ) -> Result<(), RequestError> {
        match parse(data)? {
            Event::MessageStart { message } => count(draft, message.usage),
            Event::ContentBlockStart { index, content_block } => {
                self.places.remove(&index);
                if let Some(block) = open(content_block, on_delta) {
                    self.places.insert(index, draft.blocks.len());
                    draft.blocks.push(block);
                }
            }
            Event::ContentBlockDelta { index, delta } => {
                if let Some(block) = self.places.get(&index).and_then(|place| draft.blocks.get_mut(*place)) {
                    extend(block, delta, on_delta);
                }
            }
            Event::MessageDelta { delta, usage } => {
                count(draft, usage);
                if let Some(reason) = delta.stop_reason {
                    draft.phase = Phase::Stopped;
                    draft.stop = match reason.as_str() {
                        "max_tokens" | "model_context_window_exceeded" => Stop::OutputLimit,
                        "refusal" => Stop::Refused,
                        _ => Stop::Finished,
                    };
                }
            }
            Event::MessageStop => draft.phase = Phase::Ended,
            Event::Error => return Err(RequestError::reported(None, None, data)),
            Event::Other => {}
        }
        Ok(())
    }
}

fn open(opening: Opening, on_delta: &dyn Fn(Delta<'_>)) -> Option<Block> {
    Some(match opening {
        Opening::Text { text } => {
            let text = text.unwrap_or_default();
            if !text.is_empty() {
                on_delta(Delta::TextDelta { text: &text });
            }
            Block::Text { text }
        }
        Opening::Thinking { thinking, signature } => Block::Reasoning(Reasoning {
            text: thinking.unwrap_or_default(),
            signature: signature.filter(|signature| !signature.is_empty()),
            opaque: None,
        }),
        Opening::RedactedThinking { data } => {
            Block::Reasoning(Reasoning { opaque: Some(data), ..Reasoning::default() })
        }
        Opening::ToolUse { id, name, input } => {
            // Anthropic opens with an empty object and streams the real one. Some gateways send it whole here.
            let whole = input.filter(|input| input.as_object().is_some_and(|fields| !fields.is_empty()));
            Block::ToolCall(ToolCall {
                id: CallId::new(id.unwrap_or_default()),
                name: name.unwrap_or_default(),
                arguments: whole.map(|input| input.to_string()).unwrap_or_default(),
            })
        }
        Opening::Other => return None,
    })
}

fn extend(block: &mut Block, addition: Addition, on_delta: &dyn Fn(Delta<'_>)) {
    match (block, addition) {
        (Block::Text { text: so_far }, Addition::Text { text }) => {
            on_delta(Delta::TextDelta { text: &text });
            *so_far += &text;
        }
        (Block::Reasoning(reasoning), Addition::Thinking { thinking }) => {
            on_delta(Delta::ReasoningDelta { text: &thinking });
            reasoning.text += &thinking;
        }
        (Block::Reasoning(reasoning), Addition::Signature { signature }) => {
            *reasoning.signature.get_or_insert_default() += &signature;
        }
        (Block::ToolCall(call), Addition::Input { partial_json }) => call.arguments += &partial_json,
        _ => {}
    }
}

fn count(draft: &mut Draft, counts: Option<Counts>) {
    let Some(counts) = counts else { return };
    let known = draft.usage.unwrap_or_default();
    draft.usage = Some(Usage {
        input: counts.input_tokens.filter(|tokens| *tokens > 0).unwrap_or(known.input),
        output: counts.output_tokens.unwrap_or(known.output),
        cache_read: counts.cache_read_input_tokens.unwrap_or(known.cache_read),
        cache_write: counts.cache_creation_input_tokens.unwrap_or(known.cache_write),
    });
}
