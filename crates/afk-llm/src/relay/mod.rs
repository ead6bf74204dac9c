//! A way to a model for a program that must not hold the key.
//!
//! The program shows a token that is worth nothing anywhere else. The relay swaps it for the key, masks known secrets,
//! and reports what each request used or why it failed.

mod meter;

use std::sync::Arc;
use std::time::Duration;

use afk_config::{Connection, Secrets};
use afk_protocol::Usage;
use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::{DefaultBodyLimit, Path, RawQuery, State};
use axum::http::{HeaderMap, HeaderName, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use futures_util::{StreamExt, stream};
use serde::Deserialize;
use serde::de::IgnoredAny;
use tokio::sync::mpsc::UnboundedSender;
use tokio::time::timeout;

use crate::client::{error_body, http, retry_after, silent, unsent};
use crate::{RequestError, wire};
use meter::Meter;

const MAX_REQUEST_BYTES: usize = 64 << 20;
/// The key may open files, batches and billing too. The token opens only these.
const REPLIES: [&str; 4] = ["messages", "responses", "responses/compact", "chat/completions"];
const FREE: [&str; 1] = ["messages/count_tokens"];
/// These belong to one leg of the way.
const NOT_PASSED: [HeaderName; 8] = [
    header::ACCEPT_ENCODING,
    header::AUTHORIZATION,
    header::CONNECTION,
    header::CONTENT_LENGTH,
    header::HOST,
    header::SET_COOKIE,
    header::TRANSFER_ENCODING,
    HeaderName::from_static("x-api-key"),
];

/// Each `Began` is followed by one `Used` or `Failed`.
#[derive(Debug)]
pub enum Traffic {
    Began,
    /// A long reply is still coming.
    Flowing,
    Used {
        /// As the request names it.
        model: String,
        usage: Usage,
        /// It offered tools, so it is a step of the conversation and not a side request.
        is_step: bool,
    },
    Failed(RequestError),
}

pub struct Relay {
    pub connection: Connection,
    pub secrets: Secrets,
    pub silence: Duration,
    pub traffic: UnboundedSender<Traffic>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Asked {
    model: String,
    tools: Vec<IgnoredAny>,
    /// For some models, Codex offers its tools among the messages, and only this tells.
    tool_choice: Option<IgnoredAny>,
}

impl Relay {
    /// Below `/v1`, whatever the provider's own path is. The caller checks the token.
    pub fn routes(self) -> Router {
        let route = post(pass).layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES));
        Router::new().route("/v1/{*path}", route).with_state(Arc::new(self))
    }

    async fn send(
        &self,
        path: &str,
        query: Option<&str>,
        headers: HeaderMap,
        body: Bytes,
    ) -> Result<reqwest::Response, RequestError> {
        let body = match str::from_utf8(&body) {
            Ok(text) if self.secrets.occur_in(text) => self.secrets.mask(text).into(),
            _ => body,
        };
        let (http, mut url) =
            (http(&self.connection.base_url).await?, wire::endpoint(&self.connection, path));
        if query.is_some() {
            let own = self.connection.base_url.query();
            url.set_query(Some(&own.into_iter().chain(query).collect::<Vec<_>>().join("&")));
        }
        let request = wire::authorise(http.post(url).headers(passed(headers)).body(body), &self.connection)?;
        let sent = timeout(self.silence, request.send()).await.map_err(|_| silent(self.silence))?;
        sent.map_err(|error| unsent(&error))
    }
}

async fn pass(
    State(relay): State<Arc<Relay>>,
    Path(path): Path<String>,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let is_reply = REPLIES.contains(&path.as_str());
    if !is_reply && !FREE.contains(&path.as_str()) {
        return (StatusCode::NOT_FOUND, "afk's relay passes on only requests to a model").into_response();
    }
    let Asked { model, tools, tool_choice } = serde_json::from_slice(&body).unwrap_or_default();
    let is_step = !tools.is_empty() || tool_choice.is_some();
    let meter = Meter::new(is_reply.then(|| relay.traffic.clone()), model, is_step, body.len());
    let response = match relay.send(&path, query.as_deref(), headers, body).await {
        Ok(response) => response,
        Err(error) => {
            let refusal = (StatusCode::BAD_GATEWAY, error.message.clone());
            meter.fail(error);
            return refusal.into_response();
        }
    };

    let (status, headers) = (response.status(), passed(response.headers().clone()));
    if !status.is_success() {
        // Providers quote the key that they refuse.
        let body = relay.secrets.mask(&error_body(response).await);
        meter.fail(RequestError::reported(Some(status.as_u16()), retry_after(&headers), &body));
        return (status, headers, body).into_response();
    }
    let silence = relay.silence;
    let chunks = stream::unfold(Some((response.bytes_stream(), meter)), move |open| async move {
        let (mut chunks, mut meter) = open?;
        let error = match timeout(silence, chunks.next()).await {
            Ok(Some(Ok(chunk))) => {
                meter.read(&chunk);
                return Some((Ok(chunk), Some((chunks, meter))));
            }
            Ok(None) => return None,
            Ok(Some(Err(error))) => unsent(&error),
            Err(_) => silent(silence),
        };
        meter.fail(error.clone());
        Some((Err(error), None))
    });
    (status, headers, Body::from_stream(chunks)).into_response()
}

fn passed(mut headers: HeaderMap) -> HeaderMap {
    NOT_PASSED.iter().for_each(|name| drop(headers.remove(name)));
    headers
}
