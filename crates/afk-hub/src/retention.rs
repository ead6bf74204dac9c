//! Archiving and deleting old sessions, as the user's policy says.

use std::num::NonZeroU16;
use std::time::Duration;

use afk_link::{Outcome, Session, State};
use afk_protocol::SessionId;
use afk_store::{Cursor, SessionFilter, Shelf};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Hub;

const SETTING: &str = "retention";
const MOST_SHOWN: usize = 50;
const PAGE_SIZE: u32 = 500;
/// Longer than any client retries, and than anything is the subject of a notice.
const RECEIPTS_KEPT: Duration = Duration::from_hours(7 * 24);

/// By default everything is kept.
#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schemars(rename = "RetentionPolicy")]
pub(crate) struct Policy {
    /// A session that is unused for this long is archived.
    archive_after_days: Option<NonZeroU16>,
    /// One that has been archived for this long is deleted.
    delete_after_days: Option<NonZeroU16>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "RetentionSweep")]
pub(crate) struct Sweep {
    archive: Batch,
    delete: Batch,
}

#[derive(Default, Serialize, JsonSchema)]
#[schemars(rename = "RetentionBatch")]
struct Batch {
    count: usize,
    /// The first fifty.
    sessions: Vec<Session>,
    #[serde(skip)]
    ids: Vec<SessionId>,
}

impl Hub {
    /// One that waits for a person, or whose checkout holds the only copy of its work, is never touched unasked.
    async fn is_dispensable(&self, session: &Session) -> bool {
        match (session.is_archived, session.state) {
            _ if session.is_elsewhere => false,
            (_, State::Working | State::Stopping) | (false, State::Waiting) => false,
            (true, _) if session.is_isolated => {
                self.link.session_changes(&session.id).await.is_ok_and(|changes| changes.files.is_empty())
            }
            _ => true,
        }
    }

    pub(crate) async fn retention(&self) -> Outcome<Policy> {
        Ok(self.store.hub_setting(SETTING).await?.unwrap_or_default())
    }

    pub(crate) async fn set_retention(&self, policy: Policy) -> Outcome<()> {
        Ok(self.store.set_hub_setting(SETTING, &policy).await?)
    }

    pub(crate) async fn preview_sweep(&self, policy: Policy) -> Outcome<Sweep> {
        Ok(Sweep {
            archive: self.batch(Shelf::Current, policy.archive_after_days).await?,
            delete: self.batch(Shelf::Archived, policy.delete_after_days).await?,
        })
    }

    async fn batch(&self, shelf: Shelf, days: Option<NonZeroU16>) -> Outcome<Batch> {
        let (mut batch, mut before) = (Batch::default(), None);
        let Some(days) = days else { return Ok(batch) };
        let untouched_since = Some(Timestamp::now() - Duration::from_hours(24 * u64::from(days.get())));
        loop {
            let filter = SessionFilter {
                shelf: Some(shelf),
                untouched_since,
                before: before.as_ref(),
                ..Default::default()
            };
            let page = self.link.sessions(filter, PAGE_SIZE).await?;
            let Some(last) = page.last() else { return Ok(batch) };
            before = Some(Cursor::new(last.updated_at, &last.id));
            for session in page {
                if !self.is_dispensable(&session).await {
                    continue;
                }
                batch.count += 1;
                batch.ids.push(session.id.clone());
                batch.sessions.extend((batch.count <= MOST_SHOWN).then_some(session));
            }
        }
    }

    pub(crate) async fn sweep(&self) -> Outcome<Sweep> {
        let sweep = self.preview_sweep(self.retention().await?).await?;
        for id in &sweep.archive.ids {
            self.link.shelve(id, Shelf::Archived).await?;
        }
        for id in &sweep.delete.ids {
            self.link.delete(id).await?;
        }
        Ok(sweep)
    }

    pub(crate) async fn keep_house(&self) {
        // Not at once, so that start-up pays nothing for it.
        let mut pause = Duration::from_mins(1);
        loop {
            tokio::time::sleep(pause).await;
            let _ = self.store.remove_receipts(Timestamp::now() - RECEIPTS_KEPT).await;
            if let Err(problem) = self.sweep().await {
                (self.warn)(&format!("the retention policy was not applied in full: {problem}"));
            }
            pause = Duration::from_hours(1);
        }
    }
}
