//! Requests in Anthropic's Messages format.

use std::borrow::Cow;

use afk_protocol::{Block, CallId, Effort, Origin, Reasoning, Reply};
use serde::Serialize;
use serde_json::value::RawValue;

use super::{CacheControl, MAX_OUTPUT};
use crate::history::Encoded;
use crate::prompt::{arguments, replayable};
use crate::{File, Message, Model, Prompt};

/// The format demands a limit. Every Claude model in service allows this much.
const CLAUDE_OUTPUT: u64 = 32_000;
const UNKNOWN_OUTPUT: u64 = 8_192;

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    max_tokens: u64,
    stream: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    output_config: Option<OutputConfig>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    system: [Marked<'a>; 1],
    messages: Vec<Encoded<'a, Turn<'a>>>,
}

#[derive(Serialize)]
struct OutputConfig {
    effort: Effort,
}

#[derive(Serialize)]
struct Tool<'a> {
    name: &'a str,
    description: &'a str,
    input_schema: &'a RawValue,
}

#[derive(Serialize)]
struct Turn<'a> {
    role: &'static str,
    content: Vec<Marked<'a>>,
}

#[derive(Serialize)]
struct Marked<'a> {
    #[serde(flatten)]
    part: Part<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cache_control: Option<CacheControl>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Part<'a> {
    Text { text: &'a str },
    Image { source: Source<'a> },
    Document { source: Source<'a>, title: &'a str },
    Thinking { thinking: &'a str, signature: &'a str },
    RedactedThinking { data: &'a str },
    ToolUse { id: Cow<'a, str>, name: &'a str, input: &'a RawValue },
    ToolResult { tool_use_id: Cow<'a, str>, content: &'a str, is_error: bool },
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "base64")]
struct Source<'a> {
    media_type: &'a str,
    data: &'a str,
}

pub(super) fn body(model: &Model, origin: &Origin, prompt: Prompt<'_>) -> serde_json::Result<Vec<u8>> {
    let (settled, mut recent) = prompt.history.encode(origin, |messages| turns(messages, origin))?;
    // One marker writes this request to the cache. The other finds the last one's, however many blocks came since.
    for turn in recent.iter_mut().rev().filter(|turn| turn.role == "user").take(2) {
        if let Some(last) = turn.content.last_mut() {
            last.cache_control = Some(CacheControl::Ephemeral);
        }
    }

    let fallback = if model.id.contains("claude") { CLAUDE_OUTPUT } else { UNKNOWN_OUTPUT };
    let tools = prompt.tools.iter().map(|tool| Tool {
        name: tool.name,
        description: tool.description,
        input_schema: &tool.parameters,
    });
    serde_json::to_vec(&Body {
        model: &model.id,
        max_tokens: model.facts.max_output.unwrap_or(fallback).min(MAX_OUTPUT),
        stream: true,
        output_config: model.effort.map(|effort| OutputConfig { effort }),
        tools: tools.collect(),
        system: [Marked {
            part: Part::Text { text: prompt.system },
            cache_control: Some(CacheControl::Ephemeral),
        }],
        messages: settled.followed_by(recent).collect(),
    })
}

/// Neighbours of one role make one turn.
fn turns<'a>(messages: &'a [Message], origin: &Origin) -> Vec<Turn<'a>> {
    let mut turns: Vec<Turn<'_>> = Vec::new();
    let mut push = |role: &'static str, part| {
        let marked = Marked { part, cache_control: None };
        match turns.last_mut() {
            Some(turn) if turn.role == role => turn.content.push(marked),
            _ => turns.push(Turn { role, content: vec![marked] }),
        }
    };
    for message in messages {
        match message {
            Message::User { text, files } => {
                let text = (!text.trim().is_empty()).then_some(Part::Text { text });
                files.iter().map(file_part).chain(text).for_each(|part| push("user", part));
            }
            Message::Assistant(reply) => {
                assistant_parts(reply, origin).for_each(|part| push("assistant", part))
            }
            Message::Result(result) => {
                let tool_use_id = plain_id(&result.call);
                push(
                    "user",
                    Part::ToolResult { tool_use_id, content: &result.output, is_error: result.is_error },
                );
            }
        }
    }
    turns
}

fn file_part(file: &File) -> Part<'_> {
    let source = Source { media_type: &file.media_type, data: file.base64() };
    match (file.is_withheld, file.is_image()) {
        (true, _) => Part::Text { text: &file.stand_in },
        (false, true) => Part::Image { source },
        (false, false) => Part::Document { source, title: &file.name },
    }
}

/// The API refuses blank text, unsigned thinking, and a turn that ends in thinking.
fn assistant_parts<'a>(reply: &'a Reply, origin: &Origin) -> impl Iterator<Item = Part<'a>> {
    let is_substance = |block: &Block| match block {
        Block::Text { text } => !text.trim().is_empty(),
        Block::Reasoning(_) => false,
        Block::ToolCall(_) => true,
    };
    let end = reply.blocks.iter().rposition(is_substance).map_or(0, |last| last + 1);
    reply.blocks[..end].iter().filter_map(move |block| match block {
        Block::Text { text } => is_substance(block).then_some(Part::Text { text }),
        Block::ToolCall(call) => {
            Some(Part::ToolUse { id: plain_id(&call.id), name: &call.name, input: arguments(call) })
        }
        Block::Reasoning(_) => match replayable(reply, block, origin)? {
            Reasoning { opaque: Some(data), .. } => Some(Part::RedactedThinking { data }),
            Reasoning { text, signature, .. } => {
                Some(Part::Thinking { thinking: text, signature: signature.as_deref()? })
            }
        },
    })
}

/// Other providers' ids, such as `functions.bash:0`, hold characters that this API refuses.
fn plain_id(id: &CallId) -> Cow<'_, str> {
    let is_odd = |c: char| !(c.is_ascii_alphanumeric() || c == '_' || c == '-');
    if id.as_str().contains(is_odd) { id.as_str().replace(is_odd, "_").into() } else { id.as_str().into() }
}
