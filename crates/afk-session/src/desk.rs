//! The half of a session that stays at hand during work: its log, and the commands that need not wait.
//!
//! Work borrows the thread for as long as a request or a tool call lasts. Nothing here touches the thread, so a
//! message can be queued or the mode changed meanwhile.

use std::mem;
use std::pin::pin;

use afk_protocol::{
    Limit, Observer, Phase, Queued, Record, SessionCommand, SessionEvent, Setting, Standing, Status, TurnEnd,
    Update, random_name,
};
use afk_store::{Bell, Log, Posted, SessionEntry, StoreError, Unlisted};
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;

/// A long turn is listed this often, so that it can be found while it runs.
const EVENTS_BETWEEN_LISTINGS: u64 = 200;

/// Why work stops. Both travel by `?`.
pub enum Halt {
    End(TurnEnd),
    Store(StoreError),
}

impl Halt {
    pub fn failed(error: impl ToString) -> Self {
        Self::End(TurnEnd::Failed { error: error.to_string() })
    }
}

impl From<TurnEnd> for Halt {
    fn from(end: TurnEnd) -> Self {
        Self::End(end)
    }
}

impl From<StoreError> for Halt {
    fn from(error: StoreError) -> Self {
        Self::Store(error)
    }
}

pub(crate) struct Desk {
    pub entry: SessionEntry,
    pub log: Log<SessionEvent>,
    pub standing: Standing,
    pub observer: Observer,
    pub status: watch::Sender<Status>,
    pub bell: Bell,
    /// The process is ending, so work stops without winding down.
    pub cancel: CancellationToken,
    pub deadline: Option<(Instant, Limit)>,
    /// The command that started this turn. It leaves the inbox only once its effect is stored.
    pub taken: Option<Posted<SessionCommand>>,
    pub unlisted: Unlisted,
}

impl Desk {
    pub(crate) async fn append(&mut self, event: SessionEvent) -> Result<Record<SessionEvent>, StoreError> {
        let record = self.log.append(event).await?;
        self.standing.apply(&record);
        self.unlisted.add(&record);
        self.status.send_modify(|status| status.apply(&record));
        if self.unlisted.events >= EVENTS_BETWEEN_LISTINGS {
            self.list().await?;
        }
        (self.observer)(Update::Session { session_id: &self.entry.id, record: &record });
        Ok(record)
    }

    /// Brings the listing and the search index up to date. A session in which nothing was said is not listed.
    pub(crate) async fn list(&mut self) -> Result<(), StoreError> {
        if self.standing.workspace.is_some() && self.unlisted.events > 0 {
            let status = self.status.borrow().clone();
            self.log.list(&self.entry, &status, mem::take(&mut self.unlisted)).await?;
            // For whoever waits until the session can be found.
            self.status.send_modify(|_| ());
        }
        Ok(())
    }

    /// The outcome of `work`, or how the turn ends if it is interrupted first. Commands are obeyed meanwhile.
    /// Only this wait is interrupted, never a write to the log, so the log and its folds cannot part ways.
    pub(crate) async fn attend<T>(&mut self, work: impl Future<Output = T>) -> Result<T, Halt> {
        let mut work = pin!(work);
        while self.standing.phase != Phase::Stopping {
            let (deadline, limit) = self.deadline.unwrap_or_else(|| (Instant::now(), Limit::Time));
            tokio::select! {
                biased;
                () = self.cancel.cancelled() => break,
                () = sleep_until(deadline), if self.deadline.is_some() => {
                    return Err(TurnEnd::LimitReached { limit }.into());
                }
                () = self.bell.rung() => self.obey_all().await?,
                outcome = &mut work => return Ok(outcome),
            }
        }
        Err(TurnEnd::Stopped.into())
    }

    pub(crate) async fn inbox(&mut self) -> Result<Vec<Posted<SessionCommand>>, StoreError> {
        if let Some(taken) = self.taken.take() {
            self.log.dismiss(&taken).await?;
        }
        self.log.inbox().await
    }

    pub(crate) async fn obey_all(&mut self) -> Result<(), StoreError> {
        for posted in self.inbox().await? {
            self.obey(&posted).await?;
        }
        Ok(())
    }

    /// Applies a command that starts no work. One that no longer applies is dropped.
    pub(crate) async fn obey(&mut self, posted: &Posted<SessionCommand>) -> Result<(), StoreError> {
        let queue = |mut queued: Queued| {
            queued.message.key.get_or_insert_with(|| random_name(12));
            (!self.standing.has_heard(&queued.message)).then_some(SessionEvent::Queued(queued))
        };
        let event = match posted.command.clone() {
            SessionCommand::Say(message) => queue(Queued { message, is_urgent: false }),
            SessionCommand::Queue(queued) => queue(queued),
            SessionCommand::Unqueue { key } => Some(SessionEvent::Unqueued { key }),
            SessionCommand::Set { setting } => Some(SessionEvent::Set { setting }),
            // One that comes just too late for its turn must still hold the queue back.
            SessionCommand::Stop => {
                let Standing { phase, queue, .. } = &self.standing;
                (*phase == Phase::Working || *phase == Phase::Idle && !queue.is_empty())
                    .then_some(SessionEvent::StopRequested)
            }
            SessionCommand::Do { .. } => Some(SessionEvent::Warning {
                text: "That was not done, because the session was busy.".to_owned(),
            }),
            SessionCommand::Continue | SessionCommand::Answer { .. } | SessionCommand::Release => None,
        };
        if let Some(event) = event {
            self.append(event).await?;
        }
        if let SessionCommand::Set { setting: Setting::Name(_) } = posted.command {
            self.list().await?;
        }
        self.log.dismiss(posted).await
    }
}
