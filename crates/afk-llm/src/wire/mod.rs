//! The wire formats. Each turns a prompt into a request, and stream events into a draft of the reply.

mod chat_request;
mod chat_stream;
mod messages_request;
mod messages_stream;
#[cfg(test)]
mod tests;

use afk_config::{Api, Connection};
use afk_protocol::{Block, Delta, Origin, Stop, Usage};
use reqwest::RequestBuilder;
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderName, HeaderValue};
use secrecy::ExposeSecret;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::{Model, Prompt, RequestError};

/// More than any sensible single reply, and a bound on what a runaway one costs.
const MAX_OUTPUT: u64 = 64_000;

#[derive(Clone, Copy, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum CacheControl {
    Ephemeral,
}

pub(crate) fn request(
    http: &reqwest::Client,
    model: &Model,
    origin: &Origin,
    prompt: Prompt<'_>,
) -> Result<(reqwest::Request, Decoder), RequestError> {
    let connection = &model.connection;
    let (request, body) = match connection.api {
        Api::Messages => (
            http.post(endpoint(connection, "messages")).header("anthropic-version", "2023-06-01"),
            messages_request::body(model, origin, prompt),
        ),
        Api::ChatCompletions => {
            (http.post(endpoint(connection, "chat/completions")), chat_request::body(model, origin, prompt))
        }
    };
    let body = body.map_err(|error| RequestError::rejected(error.to_string()))?;
    let request = authorise(request.header(CONTENT_TYPE, "application/json").body(body), connection)?;
    let request = request.build().map_err(|error| RequestError::rejected(error.without_url().to_string()))?;
    Ok((request, Decoder::new(connection.api)))
}

pub(crate) fn endpoint(connection: &Connection, path: &str) -> Url {
    let mut url = connection.base_url.clone();
    let base = connection.base_url.path().trim_end_matches('/');
    match connection.api {
        Api::Messages => url.set_path(&format!("{}/v1/{path}", base.trim_end_matches("/v1"))),
        // A bare address means `/v1` to every server that has a choice.
        Api::ChatCompletions => {
            url.set_path(&format!("{}/{path}", if base.is_empty() { "/v1" } else { base }))
        }
    }
    url
}

pub(crate) fn authorise(
    request: RequestBuilder,
    connection: &Connection,
) -> Result<RequestBuilder, RequestError> {
    let Some(key) = connection.credential.as_ref().map(|credential| credential.key.expose_secret()) else {
        return Ok(request);
    };
    let (name, value) = match connection.api {
        Api::Messages => (HeaderName::from_static("x-api-key"), key.to_owned()),
        Api::ChatCompletions => (AUTHORIZATION, format!("Bearer {key}")),
    };
    let mut value =
        HeaderValue::from_str(&value).map_err(|_| RequestError::rejected("the API key is not plain text"))?;
    value.set_sensitive(true);
    Ok(request.header(name, value))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    Streaming,
    /// The model has stopped. Usage may still follow.
    Stopped,
    Ended,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Draft {
    pub blocks: Vec<Block>,
    pub stop: Stop,
    pub usage: Option<Usage>,
    /// What the provider says it charged.
    pub cost_usd: Option<f64>,
    pub phase: Phase,
}

enum Format {
    Messages(messages_stream::State),
    Chat(chat_stream::State),
}

pub(crate) struct Decoder {
    pub draft: Draft,
    format: Format,
}

impl Decoder {
    pub(crate) fn new(api: Api) -> Self {
        let draft = Draft {
            blocks: Vec::new(),
            stop: Stop::Finished,
            usage: None,
            cost_usd: None,
            phase: Phase::Streaming,
        };
        let format = match api {
            Api::Messages => Format::Messages(messages_stream::State::default()),
            Api::ChatCompletions => Format::Chat(chat_stream::State::default()),
        };
        Self { draft, format }
    }

    /// Takes the data of one event.
    pub(crate) fn feed(&mut self, data: &str, on_delta: &dyn Fn(Delta<'_>)) -> Result<(), RequestError> {
        match &mut self.format {
            _ if data.trim().is_empty() => Ok(()),
            Format::Messages(state) => state.feed(&mut self.draft, data, on_delta),
            Format::Chat(state) => state.feed(&mut self.draft, data, on_delta),
        }
    }

    pub(crate) fn finish(mut self) -> Draft {
        if let Format::Chat(state) = self.format {
            self.draft.blocks = state.into_blocks();
        }
        self.draft.blocks.retain(|block| !matches!(block, Block::Text { text } if text.is_empty()));
        self.draft
    }
}

fn parse<'a, T: Deserialize<'a>>(data: &'a str) -> Result<T, RequestError> {
    serde_json::from_str(data).map_err(|error| {
        let start: String = data.chars().take(200).collect();
        RequestError::transient(format!("an event could not be read ({error}): {start}"))
    })
}
