//! Requests in OpenAI's Chat Completions format.

use std::borrow::Cow;

use afk_protocol::{Effort, Origin, Reply, ToolSpec};
use serde::Serialize;
use serde_json::value::RawValue;

use super::{CacheControl, MAX_OUTPUT};
use crate::history::Encoded;
use crate::prompt::{arguments, replayable};
use crate::{File, Message, Model, Prompt};

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    stream: bool,
    stream_options: StreamOptions,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cache_control: Option<CacheControl>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning_effort: Option<Effort>,
    /// OpenAI refuses an empty list.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    messages: Vec<Encoded<'a, Turn<'a>>>,
}

#[derive(Serialize)]
struct StreamOptions {
    include_usage: bool,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Tool<'a> {
    function: &'a ToolSpec,
}

#[derive(Serialize)]
#[serde(tag = "role", rename_all = "snake_case")]
enum Turn<'a> {
    System { content: &'a str },
    User { content: Content<'a> },
    Assistant(Assistant<'a>),
    Tool { tool_call_id: &'a str, content: &'a str },
}

/// Plain text where that will do, since some servers take nothing else.
#[derive(Serialize)]
#[serde(untagged)]
enum Content<'a> {
    Text(Cow<'a, str>),
    Parts(Vec<Part<'a>>),
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Part<'a> {
    Text { text: Cow<'a, str> },
    ImageUrl { image_url: Address<'a> },
    File { file: Document<'a> },
}

#[derive(Serialize)]
struct Address<'a> {
    url: &'a str,
}

#[derive(Serialize)]
struct Document<'a> {
    filename: &'a str,
    file_data: &'a str,
}

#[derive(Serialize)]
struct Assistant<'a> {
    content: String,
    /// DeepSeek and llama.cpp want their reasoning back as text.
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning_content: Option<&'a str>,
    /// OpenRouter wants its own structure back, which may hold signatures.
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning_details: Option<&'a RawValue>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tool_calls: Vec<Call<'a>>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Call<'a> {
    id: &'a str,
    function: Function<'a>,
}

#[derive(Serialize)]
struct Function<'a> {
    name: &'a str,
    arguments: &'a str,
}

pub(super) fn body(model: &Model, origin: &Origin, prompt: Prompt<'_>) -> serde_json::Result<Vec<u8>> {
    let (settled, recent) = prompt.history.encode(origin, |messages| turns(messages, origin))?;
    let system = Encoded::Now(Turn::System { content: prompt.system });
    let provider = model.connection.provider.as_str();
    serde_json::to_vec(&Body {
        model: &model.id,
        stream: true,
        stream_options: StreamOptions { include_usage: true },
        // OpenAI refuses this field and needs no limit. Others stop after a few thousand tokens without one.
        max_tokens: model.facts.max_output.filter(|_| provider != "openai").map(|most| most.min(MAX_OUTPUT)),
        // Of the models behind this format, only Anthropic's must be asked to cache.
        cache_control: (provider == "openrouter" && model.id.contains("anthropic/"))
            .then_some(CacheControl::Ephemeral),
        reasoning_effort: model.effort,
        tools: prompt.tools.iter().map(|function| Tool { function }).collect(),
        messages: [system].into_iter().chain(settled.followed_by(recent)).collect(),
    })
}

fn turns<'a>(messages: &'a [Message], origin: &Origin) -> Vec<Turn<'a>> {
    let turn = |message: &'a Message| match message {
        Message::User { text, files } => Some(Turn::User { content: content(text, files) }),
        Message::Assistant(reply) => assistant(reply, origin).map(Turn::Assistant),
        Message::Result(result) => {
            Some(Turn::Tool { tool_call_id: result.call.as_str(), content: &result.output })
        }
    };
    messages.iter().filter_map(turn).collect()
}

fn content<'a>(text: &'a str, files: &'a [File]) -> Content<'a> {
    let (withheld, offered): (Vec<&File>, Vec<&File>) = files.iter().partition(|file| file.is_withheld);
    let text =
        withheld.iter().rfold(Cow::from(text), |text, file| format!("{}\n\n{text}", file.stand_in).into());
    if offered.is_empty() {
        return Content::Text(text);
    }
    let part = |file: &'a File| match file.is_image() {
        true => Part::ImageUrl { image_url: Address { url: &file.url } },
        false => Part::File { file: Document { filename: &file.name, file_data: &file.url } },
    };
    let text = (!text.trim().is_empty()).then_some(Part::Text { text });
    Content::Parts(offered.into_iter().map(part).chain(text).collect())
}

/// `None` for a reply with nothing in it, which servers refuse.
fn assistant<'a>(reply: &'a Reply, origin: &Origin) -> Option<Assistant<'a>> {
    let reasoning = reply.blocks.iter().find_map(|block| replayable(reply, block, origin));
    let details = reasoning.and_then(|reasoning| serde_json::from_str(reasoning.opaque.as_deref()?).ok());
    let calls = reply.calls().map(|call| Call {
        id: call.id.as_str(),
        function: Function { name: &call.name, arguments: arguments(call).get() },
    });
    let turn = Assistant {
        content: reply.text(),
        reasoning_content: reasoning.filter(|_| details.is_none()).map(|reasoning| reasoning.text.as_str()),
        reasoning_details: details,
        tool_calls: calls.collect(),
    };
    (!turn.content.is_empty() || !turn.tool_calls.is_empty()).then_some(turn)
}
