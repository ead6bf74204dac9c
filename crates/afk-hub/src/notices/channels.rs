//! The ways in which a person can be reached.

use afk_integrations::push::{Sender, Subscription};
use afk_integrations::{DeliveryError, Notice};
use afk_link::{Code, Outcome};
use afk_protocol::random_name;
use afk_store::{Caller, CallerKind};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Email, Preferences};
use crate::Hub;

const PUSH_KEY: &str = "push_key";

pub(super) enum Channel {
    Mail(Email),
    Push { device: String, subscription: Subscription },
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
pub(crate) enum ChannelKind {
    Push,
    Email,
}

impl Channel {
    pub(super) fn name(&self) -> &str {
        match self {
            Self::Mail(_) => "mail",
            Self::Push { device, .. } => device,
        }
    }

    fn to(device: Caller) -> Option<Self> {
        Some(Self::Push { subscription: serde_json::from_str(&device.push?).ok()?, device: device.id })
    }
}

impl Hub {
    pub(super) async fn channels(&self, preferences: &Preferences) -> Outcome<Vec<Channel>> {
        let devices = self.store.callers(CallerKind::Device).await?.into_iter().filter_map(Channel::to);
        Ok(devices.chain(preferences.email.clone().map(Channel::Mail)).collect())
    }

    /// Made when it is first needed.
    pub(crate) async fn push_sender(&self) -> Outcome<Sender> {
        let _turn = self.turnstile.enter(PUSH_KEY).await;
        if let Some(sender) = self.store.hub_setting(PUSH_KEY).await? {
            return Ok(sender);
        }
        let sender = Sender::generate();
        self.store.set_hub_setting(PUSH_KEY, &sender).await?;
        Ok(sender)
    }

    pub(super) async fn deliver(&self, channel: &Channel, notice: &Notice) -> Outcome<()> {
        let console = self.addresses.best();
        let sent = match channel {
            Channel::Mail(email) => email.account.send(email.password.as_deref(), notice, console).await,
            Channel::Push { subscription, .. } => {
                // A contact must be an https URL or a mail address, and the user's own is not ours to give.
                let contact =
                    if console.scheme() == "https" { console.as_str() } else { "mailto:afk@example.com" };
                self.push_sender().await?.send(subscription, notice, contact).await
            }
        };
        if let Err(DeliveryError::Gone) = sent {
            self.store.set_push(channel.name(), None).await?;
        }
        sent.map_err(|error| Code::Refused.because(error))
    }

    /// A push goes only to the caller's own browser.
    pub(crate) async fn send_test(&self, kind: ChannelKind, caller: Caller) -> Outcome<()> {
        let channel = match kind {
            ChannelKind::Push => Channel::to(caller).ok_or("this browser has not subscribed to pushes"),
            ChannelKind::Email => {
                self.notice_preferences().await?.email.map(Channel::Mail).ok_or("no e-mail is set up")
            }
        };
        let notice = Notice {
            title: "A test from afk".to_owned(),
            body: "This is how afk will tell you that you are needed, or that a run has ended.".to_owned(),
            url: "/inbox".to_owned(),
            tag: random_name(12),
        };
        self.deliver(&channel.map_err(|reason| Code::Refused.because(reason))?, &notice).await
    }
}
