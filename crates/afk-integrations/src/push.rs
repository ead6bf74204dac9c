//! Web push: RFC 8030, encrypted as in RFC 8291, and signed as in RFC 8292.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use reqwest::{StatusCode, redirect};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;
use web_push_native::jwt_simple::algorithms::{ECDSAP256PublicKeyLike, ES256KeyPair};
use web_push_native::p256::PublicKey;
use web_push_native::{Auth, WebPushBuilder};

use crate::{DELIVERY_TIME, DeliveryError, Notice};

/// As a browser's `PushSubscription.toJSON()` gives it.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "PushSubscription")]
pub struct Subscription {
    endpoint: String,
    keys: Keys,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
struct Keys {
    p256dh: String,
    auth: String,
}

impl Subscription {
    /// The error says what is wrong with it.
    pub fn validate(&self) -> Result<(), &'static str> {
        self.builder().map(drop)
    }

    fn builder(&self) -> Result<WebPushBuilder, &'static str> {
        let is_allowed = |url: &Url| url.scheme() == "https" || url.scheme() == "http" && is_local(url);
        let endpoint =
            Url::parse(&self.endpoint).ok().filter(is_allowed).and_then(|url| url.as_str().parse().ok());
        let decode = |text: &str| URL_SAFE_NO_PAD.decode(text.trim_end_matches('=')).ok();
        let key = decode(&self.keys.p256dh).and_then(|bytes| PublicKey::from_sec1_bytes(&bytes).ok());
        let auth = decode(&self.keys.auth).and_then(|bytes| Auth::try_from(bytes).ok());
        let (key, auth) = key.zip(auth).ok_or("the subscription's keys are malformed")?;
        Ok(WebPushBuilder::new(endpoint.ok_or("the subscription's endpoint is not an https URL")?, key, auth))
    }
}

fn is_local(url: &Url) -> bool {
    url.host_str() == Some("127.0.0.1")
}

/// The key by which push services know a hub. Not `Debug`: it is a secret.
#[derive(Serialize, Deserialize)]
pub struct Sender(String);

impl Sender {
    pub fn generate() -> Self {
        Self(URL_SAFE_NO_PAD.encode(ES256KeyPair::generate().to_bytes()))
    }

    fn key_pair(&self) -> Result<ES256KeyPair, DeliveryError> {
        let pair =
            URL_SAFE_NO_PAD.decode(&self.0).ok().and_then(|bytes| ES256KeyPair::from_bytes(&bytes).ok());
        pair.ok_or_else(|| DeliveryError::Failed("the hub's push key is damaged".to_owned()))
    }

    /// What a browser subscribes with.
    pub fn public_key(&self) -> Result<String, DeliveryError> {
        Ok(URL_SAFE_NO_PAD.encode(self.key_pair()?.public_key().public_key().to_bytes_uncompressed()))
    }

    /// `contact` is a `mailto:` or `https:` URL, by which the push service could reach whoever runs the hub.
    pub async fn send(&self, to: &Subscription, notice: &Notice, contact: &str) -> Result<(), DeliveryError> {
        let (key_pair, failed) = (self.key_pair()?, |error| DeliveryError::from_cause(&error));
        let builder = to.builder().map_err(|problem| DeliveryError::Failed(problem.to_owned()))?;
        let payload = serde_json::to_vec(notice).map_err(|error| DeliveryError::from_cause(&error))?;
        let request = builder.with_vapid(&key_pair, contact).build(payload);
        let request = reqwest::Request::try_from(request.map_err(|error| DeliveryError::from_cause(&error))?);
        let request = request.map_err(failed)?;

        let client = reqwest::Client::builder().timeout(DELIVERY_TIME).redirect(redirect::Policy::none());
        let client = if is_local(request.url()) { client.no_proxy() } else { client };
        // Pushes are rare, so the trust store is read for each and not kept.
        let client = tokio::task::spawn_blocking(|| client.build()).await;
        let client = client.map_err(|error| DeliveryError::from_cause(&error))?.map_err(failed)?;
        // At any lower urgency, a sleeping phone may get it hours later.
        let request = reqwest::RequestBuilder::from_parts(client, request).header("urgency", "high");
        match request.send().await.map_err(failed)?.status() {
            status if status.is_success() => Ok(()),
            StatusCode::NOT_FOUND | StatusCode::GONE => Err(DeliveryError::Gone),
            status => Err(DeliveryError::Failed(format!("the push service answered {status}"))),
        }
    }
}
