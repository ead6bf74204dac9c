//! Telling a person who is not looking that they are needed, or that a run has ended.
//!
//! Each round reads what waits from the store, and sends what has no receipt yet. So a question that is answered in
//! time is never sent, and a restart loses none.

mod channels;
mod matters;

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use afk_integrations::mail::Account;
use afk_link::{Code, Outcome};
use afk_store::Receipt;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

use crate::Hub;
pub(crate) use channels::ChannelKind;
use matters::Verdict;

const SETTING: &str = "notices";
/// The console says every twenty seconds that it is being looked at.
const LOOK_LASTS: Duration = Duration::from_secs(45);
const BETWEEN_ROUNDS: Duration = Duration::from_millis(500);
const BEFORE_RETRY: Duration = Duration::from_mins(2);

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "NoticeSettings")]
pub(crate) struct Preferences {
    /// How long a request waits first, in case the person is at a terminal, which the hub cannot see.
    delay_seconds: u16,
    when_needed: bool,
    when_run_ends: bool,
    email: Option<Email>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "EmailSettings")]
struct Email {
    #[serde(flatten)]
    account: Account,
    /// It is never shown. Leave it out to keep the one that is stored for the same server and user.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    password: Option<String>,
    /// Only ever read.
    #[serde(default)]
    has_password: bool,
}

impl Default for Preferences {
    fn default() -> Self {
        Self { delay_seconds: 30, when_needed: true, when_run_ends: true, email: None }
    }
}

impl Preferences {
    pub(crate) fn without_password(mut self) -> Self {
        if let Some(email) = &mut self.email {
            email.has_password = email.password.take().is_some();
        }
        self
    }
}

#[derive(Default)]
pub(crate) struct Notices {
    /// Until when each caller counts, or counted, as looking. Any change to it starts a round.
    looking: watch::Sender<HashMap<String, Timestamp>>,
}

impl Notices {
    pub(crate) fn note_presence(&self, caller: &str, is_looking: bool) {
        self.looking.send_modify(|looking| match is_looking {
            true => drop(looking.insert(caller.to_owned(), Timestamp::now() + LOOK_LASTS)),
            false => {
                looking.get_mut(caller).into_iter().for_each(|until| *until = Timestamp::now().min(*until))
            }
        });
    }

    pub(crate) fn wake(&self) {
        self.looking.send_modify(|_| ());
    }
}

/// What spares a round from asking again.
#[derive(Default)]
pub(crate) struct Memory {
    done: HashSet<String>,
    /// Channels that have failed, and when to try each again.
    resting: HashMap<String, Timestamp>,
}

impl Hub {
    pub(crate) async fn notice_preferences(&self) -> Outcome<Preferences> {
        Ok(self.store.hub_setting(SETTING).await?.unwrap_or_default())
    }

    pub(crate) async fn set_notice_preferences(&self, mut new: Preferences) -> Outcome<()> {
        if let Some(Email { account, password, .. }) = &mut new.email {
            account.username.take_if(|name| name.trim().is_empty());
            account.validate().map_err(|problem| Code::Invalid.because(problem))?;
            // A password must not follow the settings to another server.
            let is_same = |old: &Email| {
                (&old.account.host, &old.account.username) == (&account.host, &account.username)
            };
            let kept = self.notice_preferences().await?.email.filter(is_same).and_then(|old| old.password);
            *password = password.take().or(kept).filter(|password| !password.is_empty());
        }
        self.store.set_hub_setting(SETTING, &new).await?;
        self.notices.wake();
        Ok(())
    }

    pub(crate) async fn send_notices(&self) {
        let (mut changes, mut looking, mut memory) =
            (self.link.changes(), self.notices.looking.subscribe(), Memory::default());
        loop {
            tokio::time::sleep(BETWEEN_ROUNDS).await;
            changes = changes.resubscribe();
            let looked_at_until = looking.borrow_and_update().values().max().copied();
            let next = self.round(looked_at_until, &mut memory).await.unwrap_or_else(|problem| {
                (self.warn)(&format!("cannot look for notices to send: {problem}"));
                Some(Timestamp::now() + BEFORE_RETRY)
            });
            let pause = next.map(|time| Timestamp::now().duration_until(time).try_into().unwrap_or_default());
            tokio::select! {
                _ = changes.recv() => {}
                _ = looking.changed() => {}
                () = tokio::time::sleep(pause.unwrap_or_default()), if pause.is_some() => {}
            }
        }
    }

    /// Returns when another is due, even if nothing happens.
    pub(crate) async fn round(
        &self,
        looked_at_until: Option<Timestamp>,
        memory: &mut Memory,
    ) -> Outcome<Option<Timestamp>> {
        let preferences = self.notice_preferences().await?;
        let channels = self.channels(&preferences).await?;
        if channels.is_empty() {
            return Ok(None);
        }
        let (mut done, mut waits) = (HashSet::new(), Vec::new());
        let mut matters = self.matters(&preferences).await?;
        // What was seen is noted first, since a delivery can take long and a restart forgets who was looking.
        matters.sort_by_cached_key(|matter| {
            !matches!(matter.verdict(Timestamp::now(), looked_at_until), Verdict::Seen)
        });
        for matter in matters {
            for channel in &channels {
                let name = format!("notice/{}/{}", channel.name(), matter.notice.tag);
                if memory.done.contains(&name) || self.store.receipt(&name).await?.is_some() {
                    done.insert(name);
                    continue;
                }
                let resting_until =
                    memory.resting.get(channel.name()).filter(|until| **until > Timestamp::now());
                match (matter.verdict(Timestamp::now(), looked_at_until), resting_until) {
                    (Verdict::Wait(until), _) | (Verdict::Send, Some(&until)) => {
                        waits.push(until);
                        continue;
                    }
                    (Verdict::Seen, _) => {}
                    (Verdict::Send, None) => {
                        if let Err(problem) = self.deliver(channel, &matter.notice).await {
                            (self.warn)(&format!("a notice was not sent: {problem}"));
                            let retry = Timestamp::now() + BEFORE_RETRY;
                            memory.resting.insert(channel.name().to_owned(), retry);
                            waits.push(retry);
                            continue;
                        }
                    }
                }
                self.store.add_receipt(&name, &Receipt::default()).await?;
            }
        }
        memory.done = done;
        Ok(waits.into_iter().min())
    }
}
