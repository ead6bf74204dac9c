//! One streamed request to a model, under deadlines.

use std::error::Error;
use std::time::Duration;

use afk_protocol::{Block, CallId, Delta, Origin, Reply, Stop, Usage};
use bytes::Bytes;
use futures_util::stream::{self, BoxStream, StreamExt};
use jiff::Timestamp;
use reqwest::header::{CONTENT_TYPE, HeaderMap};
use reqwest::{Response, redirect};
use sse_stream::SseByteStream;
use tokio::sync::OnceCell;
use tokio::time::timeout;
use url::{Host, Url};

use crate::wire::{self, Decoder, Draft, Phase};
use crate::{Message, Model, Prompt, RequestError};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
const MAX_STREAM_BYTES: usize = 128 << 20;
const MAX_ERROR_BYTES: usize = 64 << 10;

pub struct Client {
    model: Model,
    origin: Origin,
    silence: Duration,
}

impl Client {
    /// A request fails if the model sends nothing at all for `silence`.
    pub fn new(model: Model, silence: Duration) -> Self {
        Self { origin: model.origin(), model, silence }
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The text of a reply that was cut off, as a reply.
    pub fn interrupted(&self, text: String, prompt_tokens: u64) -> Reply {
        let usage = Usage { input: prompt_tokens, output: estimate_tokens(text.len()), ..Usage::default() };
        let (origin, cost_usd) = (self.origin.clone(), self.model.facts.cost_usd(&usage));
        Reply { origin, blocks: vec![Block::Text { text }], stop: Stop::Interrupted, usage, cost_usd }
    }

    /// Loads the trust store ahead of the first request, which can then be prepared meanwhile.
    pub async fn warm_up(&self) {
        let _ = self.http().await;
    }

    /// Sends the prompt once. Retries are the caller's, so that each can be shown.
    pub async fn reply(
        &self,
        prompt: Prompt<'_>,
        on_delta: &(dyn Fn(Delta<'_>) + Sync),
    ) -> Result<Reply, RequestError> {
        let (draft, sent_bytes) =
            self.exchange(prompt, on_delta).await.map_err(|error| self.explain(error))?;
        let Draft { mut blocks, stop, usage, cost_usd, .. } = draft;

        let mut ids: Vec<CallId> = Vec::new();
        for block in &mut blocks {
            if let Block::ToolCall(call) = block {
                // Local servers leave ids out, or start again from `call_0` in every reply.
                if call.id.as_str().is_empty() || ids.contains(&call.id) || prompt.history.has_call(&call.id)
                {
                    call.id = CallId::random();
                }
                ids.push(call.id.clone());
            }
        }
        // After a tool's result some models have nothing to add. After a person's message it is a fault.
        let is_empty = blocks.iter().all(|block| matches!(block, Block::Reasoning(_)));
        if is_empty && stop == Stop::Finished && matches!(prompt.history.last(), Some(Message::User { .. })) {
            return Err(self.explain(RequestError::transient("the reply was empty")));
        }
        let usage = usage.unwrap_or_else(|| estimate(sent_bytes, &blocks));
        let cost_usd = cost_usd.or_else(|| self.model.facts.cost_usd(&usage));
        Ok(Reply { origin: self.origin.clone(), blocks, stop, usage, cost_usd })
    }

    async fn exchange(
        &self,
        prompt: Prompt<'_>,
        on_delta: &(dyn Fn(Delta<'_>) + Sync),
    ) -> Result<(Draft, usize), RequestError> {
        let (request, decoder) = wire::request(self.http().await?, &self.model, &self.origin, prompt)?;
        let body_bytes = request.body().and_then(|body| body.as_bytes()).map_or(0, <[u8]>::len);
        let sent_bytes = body_bytes.saturating_sub(prompt.history.encoded_file_bytes());
        let response = match timeout(self.silence, self.http().await?.execute(request)).await {
            Ok(sent) => sent.map_err(|error| unsent(&error))?,
            Err(_) => return Err(silent(self.silence)),
        };

        let kind =
            response.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok()).unwrap_or_default();
        if !response.status().is_success()
            || kind.starts_with("application/json")
            || kind.starts_with("text/html")
        {
            return Err(refusal(response).await);
        }
        Ok((read(response.bytes_stream().boxed(), decoder, self.silence, on_delta).await?, sent_bytes))
    }

    async fn http(&self) -> Result<&reqwest::Client, RequestError> {
        http(&self.model.connection.base_url).await
    }

    fn explain(&self, error: RequestError) -> RequestError {
        error.explained(&self.model.name, &self.model.connection)
    }
}

pub(crate) async fn http(url: &Url) -> Result<&'static reqwest::Client, RequestError> {
    // All of a process's sessions share their connections, and the trust store is read once.
    static SHARED: [[OnceCell<reqwest::Client>; 2]; 2] = [const { [const { OnceCell::const_new() }; 2] }; 2];
    // A redirect would carry the key's header to another host.
    let mut builder = reqwest::Client::builder()
        .user_agent(concat!("afk/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(CONNECT_TIMEOUT)
        .redirect(redirect::Policy::none());
    let build = || async {
        if is_loopback(url) {
            builder = builder.no_proxy();
        }
        let built = match url.scheme() {
            "http" => builder.tls_certs_only([]).build(),
            _ => match tokio::task::spawn_blocking(|| builder.build()).await {
                Ok(built) => built,
                Err(error) => return Err(RequestError::rejected(error.to_string())),
            },
        };
        built.map_err(|error| RequestError::rejected(root_cause(&error)))
    };
    SHARED[usize::from(url.scheme() == "http")][usize::from(is_loopback(url))].get_or_try_init(build).await
}

/// Decodes a stream of server-sent events. Any bytes, even a comment, count as a sign of life.
pub(crate) async fn read<E: Error + Send + Sync + 'static>(
    bytes: BoxStream<'static, Result<Bytes, E>>,
    mut decoder: Decoder,
    silence: Duration,
    on_delta: &(dyn Fn(Delta<'_>) + Sync),
) -> Result<Draft, RequestError> {
    let watched = stream::unfold((bytes, 0), |(mut bytes, received)| async move {
        let chunk = match timeout(silence, bytes.next()).await {
            Err(_) => Err(silent(silence)),
            Ok(_) if received > MAX_STREAM_BYTES => {
                Err(RequestError::rejected("the reply is over the limit of 128 MiB"))
            }
            Ok(chunk) => chunk?.map_err(|error| {
                RequestError::transient(format!("the stream broke: {}", root_cause(&error)))
            }),
        };
        let received = received + chunk.as_ref().map_or(0, Bytes::len);
        Some((chunk, (bytes, received)))
    });
    // Some servers leave out the blank line that ends their last event.
    let mut events =
        SseByteStream::new(watched.chain(stream::iter([Ok(Bytes::from_static(b"\n\n"))])).boxed());

    loop {
        // After the end, reading on only lets the connection be used again, and is not worth a wait.
        let next = match decoder.draft.phase {
            Phase::Streaming => events.next().await,
            Phase::Stopped => timeout(Duration::from_secs(2), events.next()).await.ok().flatten(),
            Phase::Ended => timeout(Duration::from_millis(50), events.next()).await.ok().flatten(),
        };
        match (next, decoder.draft.phase) {
            (Some(Ok(event)), Phase::Streaming | Phase::Stopped) => {
                decoder.feed(&event.data.unwrap_or_default(), on_delta)?
            }
            (Some(Ok(_)), Phase::Ended) => {}
            (Some(Err(error)), Phase::Streaming) => return Err(from_stream(error)),
            (None, Phase::Streaming) => {
                return Err(RequestError::transient("the stream ended before the reply did"));
            }
            (Some(Err(_)) | None, _) => return Ok(decoder.finish()),
        }
    }
}

fn from_stream(error: sse_stream::Error) -> RequestError {
    match error {
        sse_stream::Error::Body(inner) => {
            inner.downcast().map_or_else(|other| RequestError::transient(other.to_string()), |ours| *ours)
        }
        other => RequestError::transient(format!("the stream is malformed: {other}")),
    }
}

pub(crate) async fn error_body(response: Response) -> String {
    let (mut chunks, mut body) = (response.bytes_stream(), Vec::new());
    let collect = async {
        while let (true, Some(Ok(chunk))) = (body.len() < MAX_ERROR_BYTES, chunks.next().await) {
            body.extend(chunk);
        }
    };
    let _ = timeout(Duration::from_secs(5), collect).await;
    String::from_utf8_lossy(&body).into_owned()
}

async fn refusal(response: Response) -> RequestError {
    let (status, retry_after) = (response.status(), retry_after(response.headers()));
    let error = RequestError::reported(Some(status.as_u16()), retry_after, &error_body(response).await);
    if status.is_client_error() || status.is_server_error() {
        return error;
    }
    RequestError {
        message: format!("expected an event stream, so check the base URL; got {}", error.message),
        ..error
    }
}

pub(crate) fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    let seconds =
        |text: &str, unit: f64| Duration::try_from_secs_f64(text.trim().parse::<f64>().ok()? * unit).ok();
    let until = |date: &str| {
        let time = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(date).ok()?;
        Some(Timestamp::now().duration_until(time).try_into().unwrap_or_default())
    };
    let precise = header("retry-after-ms").and_then(|text| seconds(text, 0.001));
    precise.or_else(|| header("retry-after").and_then(|text| seconds(text, 1.0).or_else(|| until(text))))
}

pub(crate) fn unsent(error: &reqwest::Error) -> RequestError {
    match root_cause(error) {
        cause if cause.starts_with("invalid peer certificate") => {
            RequestError::rejected(format!("{cause}; add its authority to the system's trust store"))
        }
        cause => RequestError::transient(cause),
    }
}

pub(crate) fn silent(silence: Duration) -> RequestError {
    RequestError::transient(format!("nothing came for {silence:?} (setting limits.modelSilence)"))
}

/// The outer layers of reqwest's errors say only that sending failed, and repeat the URL with any password in it.
fn root_cause(error: &dyn Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// About how many tokens so much text is.
pub fn estimate_tokens(bytes: usize) -> u64 {
    const BYTES_PER_TOKEN: usize = 4;
    bytes.div_ceil(BYTES_PER_TOKEN) as u64
}

/// For a server that reports no usage, so that the token limit still holds.
fn estimate(sent_bytes: usize, blocks: &[Block]) -> Usage {
    let length = |block: &Block| match block {
        Block::Text { text } => text.len(),
        Block::Reasoning(reasoning) => reasoning.text.len(),
        Block::ToolCall(call) => call.arguments.len(),
    };
    Usage {
        input: estimate_tokens(sent_bytes),
        output: estimate_tokens(blocks.iter().map(length).sum()),
        ..Usage::default()
    }
}
