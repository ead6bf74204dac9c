//! Carrying a command out once, however often it is sent.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use afk_link::{Code, Outcome};
use afk_protocol::random_name;
use afk_store::{Caller, Receipt};
use axum::Extension;
use axum::body::{Body, Bytes, to_bytes};
use axum::extract::{FromRequest, Request, State};
use axum::http::header::CONTENT_TYPE;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use tokio::sync::{Mutex as AsyncMutex, OwnedMutexGuard};

use super::{Hub, Refusal};

const MAX_KEY_BYTES: usize = 200;

#[derive(Clone)]
pub(super) struct Attempt {
    /// The same for each repeat of a request. Ids are made from it, so that no repeat makes anything twice.
    pub seed: String,
    /// An earlier attempt began, and afk stopped before its answer was stored.
    follows_a_crash: bool,
}

impl Attempt {
    /// For a command that no id makes safe to repeat.
    pub(super) fn require_first(&self) -> Outcome<()> {
        const UNKNOWN: &str =
            "afk stopped while it was doing that; see whether it was done before you send it anew";
        if self.follows_a_crash { Err(Code::Conflict.because(UNKNOWN)) } else { Ok(()) }
    }
}

/// Lets one task at a time through for each name.
#[derive(Default)]
pub(crate) struct Turnstile(Mutex<HashMap<String, Arc<AsyncMutex<()>>>>);

impl Turnstile {
    pub(crate) async fn enter(&self, name: &str) -> OwnedMutexGuard<()> {
        let lock = {
            let mut locks = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            locks.retain(|_, lock| Arc::strong_count(lock) > 1);
            locks.entry(name.to_owned()).or_default().clone()
        };
        lock.lock_owned().await
    }
}

pub(super) async fn once(
    hub: Hub,
    Extension(caller): Extension<Caller>,
    request: Request,
    next: Next,
) -> Response {
    let (head, body) = request.into_parts();
    let bytes = match Bytes::from_request(Request::from_parts(head.clone(), body), &()).await {
        Ok(bytes) => bytes,
        Err(rejection) => return rejection.into_response(),
    };
    let digest = format!("{} {}", head.uri.path(), blake3::hash(&bytes));
    let request = Request::from_parts(head, Body::from(bytes));
    // A task of its own, so that a caller who hangs up does not leave the command half done.
    let carried_out = tokio::spawn(carry_out(hub, caller, digest, request, next)).await;
    carried_out.unwrap_or_else(|error| Err(Code::Internal.because(error).into())).into_response()
}

async fn carry_out(
    State(hub): Hub,
    caller: Caller,
    digest: String,
    mut request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    let Some(key) = request.headers().get("idempotency-key") else {
        let seed = random_name(12) + &random_name(12);
        request.extensions_mut().insert(Attempt { seed, follows_a_crash: false });
        return Ok(next.run(request).await);
    };
    let key = key.to_str().ok().filter(|key| (1..=MAX_KEY_BYTES).contains(&key.len()));
    let key =
        key.ok_or_else(|| Code::Invalid.because("an idempotency key is 1 to 200 characters of ASCII"))?;
    let name = format!("command/{}/{key}", caller.id);
    let answer = |json: String| ([(CONTENT_TYPE, "application/json")], json).into_response();

    let _turn = hub.turnstile.enter(&name).await;
    let follows_a_crash = match hub.store.receipt(&name).await? {
        Some(receipt) if receipt.request != digest => {
            return Err(Code::Conflict.because("that idempotency key was used for another request").into());
        }
        Some(receipt) if !receipt.answer.is_empty() => return Ok(answer(receipt.answer)),
        unanswered => unanswered.is_some(),
    };
    hub.store.add_receipt(&name, &Receipt { request: digest.clone(), answer: String::new() }).await?;
    request.extensions_mut().insert(Attempt { seed: format!("{name} {digest}"), follows_a_crash });
    let response = next.run(request).await;
    if !response.status().is_success() {
        if !follows_a_crash {
            hub.store.remove_receipt(&name).await?;
        }
        return Ok(response);
    }
    let bytes =
        to_bytes(response.into_body(), usize::MAX).await.map_err(|error| Code::Internal.because(error))?;
    let receipt = Receipt { request: digest, answer: String::from_utf8_lossy(&bytes).into_owned() };
    hub.store.add_receipt(&name, &receipt).await?;
    Ok(answer(receipt.answer))
}
