//! Signing in, devices and API keys.

use afk_link::Page;
use afk_store::{Access, Caller, CallerKind};
use aide::generate::GenContext;
use aide::openapi::Operation;
use aide::operation::OperationOutput;
use axum::extract::{Path, State};
use axum::http::HeaderMap;
use axum::http::header::{SET_COOKIE, USER_AGENT};
use axum::response::{IntoResponse, NoContent, Response};
use axum::{Extension, Json};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::document::Responses;
use super::{Done, Hub, Id, Refusal, Reply};
use crate::Pairing;
use crate::auth::{PAGE_KEY, header};

/// A response, and any `Set-Cookie` for it.
pub(super) struct WithCookie<T>(Option<String>, T);

impl<T: IntoResponse> IntoResponse for WithCookie<T> {
    fn into_response(self) -> Response {
        (self.0.map(|cookie| [(SET_COOKIE, cookie)]), self.1).into_response()
    }
}

impl<T: OperationOutput> OperationOutput for WithCookie<T> {
    type Inner = T::Inner;

    fn inferred_responses(context: &mut GenContext, operation: &mut Operation) -> Responses {
        T::inferred_responses(context, operation)
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct SignIn {
    /// The token in the URL that `afk web` prints, or a one-time code.
    code: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct SignedIn {
    /// To be sent with the cookie, as the header `Afk-Page-Key` or as a WebSocket's last subprotocol.
    page_key: String,
}

pub(super) async fn sign_in(
    State(hub): Hub,
    headers: HeaderMap,
    Json(SignIn { code }): Json<SignIn>,
) -> Result<WithCookie<Json<SignedIn>>, Refusal> {
    // The code must be used up also where it is not needed, since it has been on a command line.
    if let (Ok(_), Some(page_key)) = (hub.identify(&headers).await, header(&headers, PAGE_KEY)) {
        hub.use_code(&code).await?;
        return Ok(WithCookie(None, Json(SignedIn { page_key: page_key.to_owned() })));
    }
    let (cookie, page_key) =
        hub.sign_in(&code, device_name(header(&headers, USER_AGENT).unwrap_or_default())).await?;
    Ok(WithCookie(Some(hub.set_cookie(&headers, &cookie)), Json(SignedIn { page_key })))
}

/// Each browser also names those that it descends from, so the order matters.
fn device_name(agent: &str) -> String {
    const BROWSERS: [(&str, &str); 6] = [
        ("Edg", "Edge"),
        ("Firefox", "Firefox"),
        ("FxiOS", "Firefox"),
        ("CriOS", "Chrome"),
        ("Chrome", "Chrome"),
        ("Safari", "Safari"),
    ];
    let browser =
        BROWSERS.iter().find(|(mark, _)| agent.contains(mark)).map_or("A browser", |(_, name)| name);
    let system = ["iPhone", "iPad", "Android", "Windows", "Mac", "Linux"]
        .into_iter()
        .find(|name| agent.contains(name));
    system.map_or(browser.to_owned(), |system| format!("{browser} on {system}"))
}

pub(super) async fn sign_out(
    State(hub): Hub,
    Extension(caller): Extension<Caller>,
    headers: HeaderMap,
) -> Result<WithCookie<NoContent>, Refusal> {
    hub.revoke(CallerKind::Device, &caller.id).await?;
    Ok(WithCookie(Some(hub.set_cookie(&headers, "")), NoContent))
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Me {
    id: String,
    name: String,
    kind: CallerKind,
    access: Access,
    /// afk's.
    version: &'static str,
    /// The user's home folder.
    home: String,
}

pub(super) async fn me(
    State(hub): Hub,
    Extension(Caller { id, name, kind, access, .. }): Extension<Caller>,
    headers: HeaderMap,
) -> Result<WithCookie<Json<Me>>, Refusal> {
    let (version, home) = (env!("CARGO_PKG_VERSION"), hub.link.home().display().to_string());
    Ok(WithCookie(hub.renew_cookie(&headers), Json(Me { id, name, kind, access, version, home })))
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Device {
    id: String,
    name: String,
    #[schemars(with = "String")]
    created_at: Timestamp,
    #[schemars(with = "String")]
    used_at: Timestamp,
    is_current: bool,
    has_push: bool,
}

pub(super) async fn devices(State(hub): Hub, Extension(caller): Extension<Caller>) -> Reply<Page<Device>> {
    let device = |Caller { id, name, created_at, used_at, push, .. }| Device {
        is_current: id == caller.id,
        has_push: push.is_some(),
        used_at: used_at.unwrap_or(created_at),
        id,
        name,
        created_at,
    };
    Ok(Json(hub.store.callers(CallerKind::Device).await?.into_iter().map(device).collect()))
}

pub(super) async fn revoke_device(State(hub): Hub, Path(Id { id }): Path<Id<String>>) -> Done {
    Ok(hub.revoke(CallerKind::Device, &id).await.map(|()| NoContent)?)
}

pub(super) async fn pair(State(hub): Hub) -> Reply<Pairing> {
    Ok(Json(Pairing::new(&hub.store, hub.addresses.shared.as_ref()).await?))
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Key {
    id: String,
    name: String,
    access: Access,
    #[schemars(with = "String")]
    created_at: Timestamp,
    #[schemars(with = "Option<String>")]
    used_at: Option<Timestamp>,
}

impl From<Caller> for Key {
    fn from(Caller { id, name, access, created_at, used_at, .. }: Caller) -> Self {
        Self { id, name, access, created_at, used_at }
    }
}

pub(super) async fn keys(State(hub): Hub) -> Reply<Page<Key>> {
    Ok(Json(hub.store.callers(CallerKind::Key).await?.into_iter().map(Key::from).collect()))
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct NewKey {
    name: String,
    access: Access,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct MadeKey {
    #[serde(flatten)]
    key: Key,
    /// To be sent as a bearer token.
    token: String,
}

pub(super) async fn add_key(State(hub): Hub, Json(NewKey { name, access }): Json<NewKey>) -> Reply<MadeKey> {
    let (key, token) = crate::auth::add_key(&hub.store, &name, access).await?;
    Ok(Json(MadeKey { key: key.into(), token }))
}

pub(super) async fn revoke_key(State(hub): Hub, Path(Id { id }): Path<Id<String>>) -> Done {
    Ok(hub.revoke(CallerKind::Key, &id).await.map(|()| NoContent)?)
}
