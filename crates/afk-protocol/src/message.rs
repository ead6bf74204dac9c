//! What a model says and what its tools answer, in no vendor's format.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::{BlobId, CallId, ContentHash, Usage};

/// What a person says. A `key` makes it safe to send twice.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct UserMessage {
    pub text: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Attachment>,
    pub key: Option<String>,
}

impl UserMessage {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// The text, or for a message with none the name of what it holds.
    pub fn gist(&self) -> &str {
        match self.attachments.first() {
            Some(attachment) if self.text.trim().is_empty() => &attachment.name,
            _ => &self.text,
        }
    }
}

/// A file as it was when it entered the conversation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Attachment {
    pub name: String,
    /// An image or a PDF, for a model that takes one.
    pub media: Option<Media>,
    /// A text file's content, or what could be extracted from a PDF.
    pub text: Option<BlobId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Media {
    pub media_type: String,
    pub blob: BlobId,
}

/// One complete answer from a model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Reply {
    pub origin: Origin,
    pub blocks: Vec<Block>,
    pub stop: Stop,
    pub usage: Usage,
    /// Absent when the model's price is unknown.
    pub cost_usd: Option<f64>,
}

impl Reply {
    pub fn text(&self) -> String {
        let texts = self.blocks.iter().filter_map(|block| match block {
            Block::Text { text } => Some(text.as_str()),
            _ => None,
        });
        texts.collect()
    }

    pub fn calls(&self) -> impl Iterator<Item = &ToolCall> {
        self.blocks.iter().filter_map(|block| match block {
            Block::ToolCall(call) => Some(call),
            _ => None,
        })
    }
}

/// Who gave a reply. Signed reasoning is only valid for the model and account that made it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Origin {
    /// `provider/name`.
    pub model: String,
    /// A short hash of the endpoint and key, from which neither can be recovered.
    pub account: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Block {
    Text { text: String },
    Reasoning(Reasoning),
    ToolCall(ToolCall),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Reasoning {
    pub text: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signature: Option<String>,
    /// A body that only the provider can read, replayed exactly.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub opaque: Option<String>,
}

/// A tool as it is offered to a model.
#[derive(Serialize)]
pub struct ToolSpec {
    pub name: &'static str,
    pub description: &'static str,
    /// A JSON Schema.
    pub parameters: Box<RawValue>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ToolCall {
    pub id: CallId,
    pub name: String,
    /// The text that the model wrote. It should be a JSON object, and may not be.
    pub arguments: String,
}

impl ToolCall {
    /// The argument that says most about the call.
    pub fn subject(&self) -> String {
        let arguments: Value = serde_json::from_str(&self.arguments).unwrap_or_default();
        let telling = [
            "command",
            "question",
            "pattern",
            "path",
            "file_path",
            "route",
            "url",
            "query",
            "description",
            "id",
        ];
        match telling.iter().find_map(|name| arguments.get(name)) {
            Some(Value::String(text)) => text.clone(),
            other => other.map(Value::to_string).unwrap_or_default(),
        }
    }
}

/// Why a model stopped writing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    Finished,
    /// The last block may be cut anywhere.
    OutputLimit,
    Refused,
    /// A person stopped it, and this is the text that they had seen.
    Interrupted,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ToolResult {
    pub call: CallId,
    /// What the model is shown: masked and capped.
    pub output: String,
    pub is_error: bool,
    /// More of the output, when the cap cut it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub full_output: Option<BlobId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seen: Option<SeenFile>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub product: Option<Product>,
}

/// What a call yields besides its text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Product {
    Diff(Diff),
    /// The whole task list, as it now stands.
    Tasks(Vec<Task>),
    Attachment(Attachment),
    /// A judge's choice.
    Route(String),
}

/// A change to one file, for people to read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Diff {
    pub path: String,
    pub added: u64,
    pub removed: u64,
    /// In the unified format, and cut short if there are many.
    pub hunks: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Task {
    pub text: String,
    pub status: TaskStatus,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TaskStatus {
    Pending,
    InProgress,
    Completed,
}

impl ToolResult {
    pub fn success(call: CallId, output: impl Into<String>) -> Self {
        Self { call, output: output.into(), is_error: false, full_output: None, seen: None, product: None }
    }

    pub fn failure(call: CallId, output: impl Into<String>) -> Self {
        Self { is_error: true, ..Self::success(call, output) }
    }
}

/// A file's content as the model last knew it, so that a later write can tell if it changed unseen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SeenFile {
    pub path: PathBuf,
    pub hash: ContentHash,
}
