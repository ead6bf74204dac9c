//! Settings: the machine's over the link, and the hub's own. A change is answered with the setting as it then is.

use afk_integrations::push::Subscription;
use afk_link::{AgentChoice, AgentDefaults, Code, GitChoice, GitDefaults, Page, Provider, ProviderChoice};
use afk_store::{Caller, CallerKind};
use axum::extract::{Path, State};
use axum::response::NoContent;
use axum::{Extension, Json};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Done, Hub, Id, Reply};
use crate::notices::{ChannelKind, Preferences};
use crate::retention::{Policy, Sweep};

type Named = Path<Id<String>>;

pub(super) async fn providers(State(hub): Hub) -> Reply<Page<Provider>> {
    Ok(Json(hub.link.providers().await?.into_iter().collect()))
}

pub(super) async fn set_provider(
    hub: Hub,
    Path(Id { id }): Named,
    Json(choice): Json<ProviderChoice>,
) -> Reply<Page<Provider>> {
    hub.link.set_provider(&id, choice).await?;
    providers(hub).await
}

pub(super) async fn remove_provider(hub: Hub, Path(Id { id }): Named) -> Done {
    Ok(hub.link.remove_provider(&id).await.map(|()| NoContent)?)
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Trial {
    model: String,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct TrialResult {
    message: String,
}

pub(super) async fn try_model(
    hub: Hub,
    Path(Id { id }): Named,
    Json(trial): Json<Trial>,
) -> Reply<TrialResult> {
    Ok(Json(TrialResult { message: hub.link.try_model(&id, &trial.model).await? }))
}

pub(super) async fn agent(hub: Hub) -> Reply<AgentDefaults> {
    Ok(Json(hub.link.agent_defaults().await?))
}

pub(super) async fn set_agent(hub: Hub, Json(choice): Json<AgentChoice>) -> Reply<AgentDefaults> {
    hub.link.set_agent_defaults(choice).await?;
    agent(hub).await
}

pub(super) async fn git(hub: Hub) -> Reply<GitDefaults> {
    Ok(Json(hub.link.git_defaults().await?))
}

pub(super) async fn set_git(hub: Hub, Json(choice): Json<GitChoice>) -> Reply<GitDefaults> {
    hub.link.set_git_defaults(choice).await?;
    git(hub).await
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub(super) struct Guidelines {
    text: String,
}

pub(super) async fn guidelines(hub: Hub) -> Reply<Guidelines> {
    Ok(Json(Guidelines { text: hub.link.guidelines().await? }))
}

pub(super) async fn set_guidelines(
    hub: Hub,
    Json(Guidelines { text }): Json<Guidelines>,
) -> Reply<Guidelines> {
    hub.link.set_guidelines(&text).await?;
    guidelines(hub).await
}

pub(super) async fn retention(hub: Hub) -> Reply<Policy> {
    Ok(Json(hub.retention().await?))
}

pub(super) async fn set_retention(hub: Hub, Json(policy): Json<Policy>) -> Reply<Policy> {
    hub.set_retention(policy).await?;
    retention(hub).await
}

pub(super) async fn preview_sweep(hub: Hub, Json(policy): Json<Policy>) -> Reply<Sweep> {
    Ok(Json(hub.preview_sweep(policy).await?))
}

pub(super) async fn sweep(hub: Hub) -> Reply<Sweep> {
    Ok(Json(hub.sweep().await?))
}

pub(super) async fn notices(hub: Hub) -> Reply<Preferences> {
    Ok(Json(hub.notice_preferences().await?.without_password()))
}

pub(super) async fn set_notices(hub: Hub, Json(preferences): Json<Preferences>) -> Reply<Preferences> {
    hub.set_notice_preferences(preferences).await?;
    notices(hub).await
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct TestNotice {
    channel: ChannelKind,
}

pub(super) async fn send_test(
    hub: Hub,
    Extension(caller): Extension<Caller>,
    Json(test): Json<TestNotice>,
) -> Done {
    Ok(hub.send_test(test.channel, caller).await.map(|()| NoContent)?)
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct PushState {
    /// In base64url.
    public_key: String,
    is_subscribed: bool,
}

pub(super) async fn push(hub: Hub, Extension(caller): Extension<Caller>) -> Reply<PushState> {
    let public_key = hub.push_sender().await?.public_key().map_err(|error| Code::Internal.because(error))?;
    Ok(Json(PushState { public_key, is_subscribed: caller.push.is_some() }))
}

pub(super) async fn subscribe(
    hub: Hub,
    Extension(caller): Extension<Caller>,
    Json(subscription): Json<Subscription>,
) -> Done {
    subscription.validate().map_err(|problem| Code::Invalid.because(problem))?;
    if caller.kind != CallerKind::Device {
        return Err(Code::Refused.because("only a browser that is signed in can subscribe").into());
    }
    let subscription = json!(subscription).to_string();
    // A browser that signs in again is a new device with the same subscription.
    for device in hub.store.callers(CallerKind::Device).await? {
        if device.push.as_ref() == Some(&subscription) {
            hub.store.set_push(&device.id, None).await?;
        }
    }
    hub.store.set_push(&caller.id, Some(&subscription)).await?;
    hub.notices.wake();
    Ok(NoContent)
}

pub(super) async fn unsubscribe(hub: Hub, Extension(caller): Extension<Caller>) -> Done {
    Ok(hub.store.set_push(&caller.id, None).await.map(|()| NoContent)?)
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Presence {
    /// True holds for 45 seconds.
    is_looking: bool,
}

pub(super) async fn presence(
    hub: Hub,
    Extension(caller): Extension<Caller>,
    Json(presence): Json<Presence>,
) -> Done {
    hub.notices.note_presence(&caller.id, presence.is_looking);
    Ok(NoContent)
}
