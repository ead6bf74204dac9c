//! What a model says and what its tools answer, in no vendor's format.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::{BlobId, CallId, ContentHash, Usage};

/// One complete answer from a model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    /// `provider/name`.
    pub model: String,
    /// A short hash of the endpoint and key, from which neither can be recovered.
    pub account: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Block {
    Text { text: String },
    Reasoning(Reasoning),
    ToolCall(ToolCall),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    pub id: CallId,
    pub name: String,
    /// The text that the model wrote. It should be a JSON object, and may not be.
    pub arguments: String,
}

/// Why a model stopped writing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    Finished,
    /// The last block may be cut anywhere.
    OutputLimit,
    Refused,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
}

impl ToolResult {
    pub fn success(call: CallId, output: impl Into<String>) -> Self {
        Self { call, output: output.into(), is_error: false, full_output: None, seen: None }
    }

    pub fn failure(call: CallId, output: impl Into<String>) -> Self {
        Self { is_error: true, ..Self::success(call, output) }
    }
}

/// A file's content as the model last knew it, so that a later write can tell if it changed unseen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SeenFile {
    pub path: PathBuf,
    pub hash: ContentHash,
}
