//! A hub that serves nobody: it does what commands have left pending, tells of the outcome, and ends.

use std::sync::Arc;

use afk_link::Outcome;
use afk_store::Resource;
use jiff::Timestamp;
use tokio_util::sync::CancellationToken;

use crate::notices::Memory;
use crate::{Hub, Parts};

/// Returns at once if another process is doing this.
pub async fn work_in_background(parts: Parts, stop: CancellationToken) -> Outcome<()> {
    let hub = Hub::new(parts, &stop);
    let worked = stop.run_until_cancelled(hub.work_until_done()).await;
    stop.cancel();
    hub.foreman.finish().await;
    worked.unwrap_or(Ok(()))
}

impl Hub {
    async fn work_until_done(self: &Arc<Self>) -> Outcome<()> {
        let (mut changes, mut memory) = (self.tidings.changes(), Memory::default());
        let mut seat = self.store.try_lease(Resource::Background).await?.ok();
        while seat.is_some() {
            let mut next = self.look_round(&mut memory).await?;
            if next.is_none() && self.foreman.is_idle() {
                // A command that has just seen the lease held has started no other process, so this looks once more.
                if let Some(lease) = seat.take() {
                    lease.release().await?;
                }
                next = self.look_round(&mut memory).await?;
                if next.is_none() && self.foreman.is_idle() {
                    break;
                }
                seat = self.store.try_lease(Resource::Background).await?.ok();
                continue;
            }
            self.foreman.rest(&mut changes, next).await;
        }
        self.foreman.finish().await;
        Ok(())
    }

    /// Returns when something is due next. Runs that a console started, and notices while one is served, are its own.
    async fn look_round(self: &Arc<Self>, memory: &mut Memory) -> Outcome<Option<Timestamp>> {
        let was_idle = self.foreman.is_idle();
        let run = self.start_what_is_due(|id| self.link.has_kept_environment(id)).await?;
        let notice = match self.store.owner(Resource::Hub).await? {
            Some(_) => None,
            None => self.round(None, memory).await?,
        };
        // A run that has ended during this round may have left something for the next.
        let again = (!was_idle && self.foreman.is_idle()).then(Timestamp::now);
        Ok([run, notice, again].into_iter().flatten().min())
    }
}
