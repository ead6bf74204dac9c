//! Carrying a command out once, however often it is sent.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use afk_link::Code;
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

/// The same for each repeat of a request. Ids are made from it, so that even a repeat after a crash, which finds
/// no receipt, makes nothing twice.
#[derive(Clone)]
pub(super) struct Seed(pub String);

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
        request.extensions_mut().insert(Seed(random_name(12) + &random_name(12)));
        return Ok(next.run(request).await);
    };
    let key = key.to_str().ok().filter(|key| (1..=MAX_KEY_BYTES).contains(&key.len()));
    let key =
        key.ok_or_else(|| Code::Invalid.because("an idempotency key is 1 to 200 characters of ASCII"))?;
    let name = format!("command/{}/{key}", caller.id);
    let answer = |json: String| ([(CONTENT_TYPE, "application/json")], json).into_response();

    let _turn = hub.turnstile.enter(&name).await;
    match hub.store.receipt(&name).await? {
        Some(receipt) if receipt.request == digest => return Ok(answer(receipt.answer)),
        Some(_) => {
            return Err(Code::Conflict.because("that idempotency key was used for another request").into());
        }
        None => request.extensions_mut().insert(Seed(format!("{name} {digest}"))),
    };
    let response = next.run(request).await;
    if !response.status().is_success() {
        return Ok(response);
    }
    let bytes =
        to_bytes(response.into_body(), usize::MAX).await.map_err(|error| Code::Internal.because(error))?;
    let receipt = Receipt { request: digest, answer: String::from_utf8_lossy(&bytes).into_owned() };
    hub.store.add_receipt(&name, &receipt).await?;
    Ok(answer(receipt.answer))
}
