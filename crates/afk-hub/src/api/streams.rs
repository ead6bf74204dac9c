//! A stream of frames, as server-sent events or over a WebSocket.
//!
//! Scripts are best served by the first. A browser allows only six such connections to a host, over all its tabs.

use std::convert::Infallible;
use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

use afk_link::{Code, Outcome};
use afk_protocol::Frame;
use afk_store::Caller;
use aide::generate::GenContext;
use aide::openapi::{Operation, StatusCode};
use aide::operation::{OperationInput, OperationOutput};
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::extract::{FromRequestParts, Query};
use axum::http::request::Parts;
use axum::response::sse::{Event, Sse};
use axum::response::{IntoResponse, Response};
use futures_util::{Stream, StreamExt, stream};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::document::{Responses, response};
use crate::Hub;
use crate::auth::header;

const PING_EVERY: Duration = Duration::from_secs(15);

pub(super) trait Streamed: Serialize + Send + 'static {
    fn ping() -> Self;

    /// Where a stream that has given this frame would be resumed.
    fn seq(&self) -> Option<u64>;
}

impl<E: Serialize + Send + 'static, S: Serialize + Send + 'static> Streamed for Frame<E, S> {
    fn ping() -> Self {
        Self::Ping
    }

    fn seq(&self) -> Option<u64> {
        if let Self::Event { event } = self { Some(event.seq) } else { None }
    }
}

#[derive(Deserialize, JsonSchema)]
#[schemars(inline)]
pub(super) struct Resumption {
    /// The last event that the caller has. The header `Last-Event-ID` overrules it.
    after: Option<u64>,
}

pub(super) struct Listener {
    upgrade: Option<WebSocketUpgrade>,
    last_event: Option<u64>,
    pass: CancellationToken,
}

impl OperationInput for Listener {}

impl FromRequestParts<Arc<Hub>> for Listener {
    type Rejection = axum::http::StatusCode;

    async fn from_request_parts(parts: &mut Parts, hub: &Arc<Hub>) -> Result<Self, Self::Rejection> {
        let caller = parts.extensions.get::<Caller>().ok_or(axum::http::StatusCode::UNAUTHORIZED)?;
        let pass = hub.doorman.pass(&caller.id);
        let last_event = header(&parts.headers, "last-event-id").and_then(|id| id.parse().ok());
        Ok(Self { upgrade: WebSocketUpgrade::from_request_parts(parts, hub).await.ok(), last_event, pass })
    }
}

pub(super) struct Streaming<F>(Response, PhantomData<F>);

impl Listener {
    /// `last` is where the log ends.
    pub(super) fn after(&self, Query(resumption): Query<Resumption>, last: u64) -> Outcome<u64> {
        let after = Some(self.last_event.or(resumption.after).unwrap_or(0)).filter(|after| *after <= last);
        after.ok_or_else(|| Code::Invalid.because(format!("the log ends at event {last}")))
    }

    pub(super) fn hear<F: Streamed>(self, frames: mpsc::Receiver<F>) -> Streaming<F> {
        let texts = stream::unfold(frames, async |mut frames| {
            let frame =
                tokio::time::timeout(PING_EVERY, frames.recv()).await.unwrap_or_else(|_| Some(F::ping()))?;
            Some(((frame.seq(), serde_json::to_string(&frame).ok()?), frames))
        });
        let texts = texts.take_until(self.pass.cancelled_owned());
        let response = match self.upgrade {
            Some(upgrade) => {
                let upgrade = upgrade.protocols(["afk"]).read_buffer_size(1 << 10).max_message_size(1 << 10);
                upgrade
                    .max_frame_size(1 << 10)
                    .on_upgrade(|socket| pour(texts.map(|(_, text)| text).boxed(), socket))
            }
            None => {
                let event = |(seq, text): (Option<u64>, String)| {
                    let event = Event::default().data(text);
                    Ok::<_, Infallible>(seq.into_iter().fold(event, |event, seq| event.id(seq.to_string())))
                };
                // Else nginx holds the events back.
                ([("x-accel-buffering", "no")], Sse::new(texts.map(event).boxed())).into_response()
            }
        };
        Streaming(response, PhantomData)
    }
}

async fn pour(mut texts: impl Stream<Item = String> + Unpin, mut socket: WebSocket) {
    loop {
        tokio::select! {
            text = texts.next() => match text {
                Some(text) => if socket.send(Message::text(text)).await.is_err() { return },
                None => return drop(socket.send(Message::Close(None)).await),
            },
            heard = socket.recv() => if !matches!(heard, Some(Ok(_))) { return },
        }
    }
}

impl<F> IntoResponse for Streaming<F> {
    fn into_response(self) -> Response {
        self.0
    }
}

impl<F: JsonSchema> OperationOutput for Streaming<F> {
    type Inner = F;

    fn inferred_responses(context: &mut GenContext, _: &mut Operation) -> Responses {
        let (description, frame) =
            ("One frame in each event or WebSocket message", context.schema.subschema_for::<F>());
        vec![(
            Some(StatusCode::Code(200)),
            response(description, "text/event-stream", Some(frame.to_value())),
        )]
    }
}
