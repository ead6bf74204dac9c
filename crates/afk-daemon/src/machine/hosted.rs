//! The sessions that this process keeps open with nobody in front of it, and takes up again after a restart.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use afk_protocol::{Phase, SessionCommand, SessionId, Standing};
use afk_session::Conversation;
use afk_store::{Holder, Resource};
use tokio::sync::{Mutex as AsyncMutex, Notify};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::Machine;
use crate::{Continuation, DaemonError, LocalDaemon, OpenSession, Opening};

/// A session's background jobs and temporary files last while it is open.
const KEPT_IDLE: Duration = Duration::from_mins(30);

#[derive(Default)]
pub(super) struct Hosted {
    seats: Mutex<HashMap<SessionId, Arc<Seat>>>,
    keepers: TaskTracker,
    stop: CancellationToken,
}

#[derive(Default)]
struct Seat {
    /// Locked while the session is opened or closed, and while an action is under way.
    session: AsyncMutex<Option<Arc<OpenSession>>>,
    /// Settings have changed since it was opened.
    is_stale: AtomicBool,
    touched: Notify,
}

impl Hosted {
    fn seats(&self) -> MutexGuard<'_, HashMap<SessionId, Arc<Seat>>> {
        self.seats.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Each session takes the new settings on before its next action, if it is idle then.
    pub(super) fn outdate(&self) {
        self.seats().values().for_each(|seat| seat.is_stale.store(true, Ordering::Relaxed));
    }
}

/// A turn that goes on by itself once it has an owner again. A chore is not safe to repeat.
fn is_mid_turn(standing: &Standing) -> bool {
    standing.phase == Phase::Working && !standing.is_chore
}

impl Machine {
    /// Runs `action` on the session, which is opened first unless it is open.
    pub(super) async fn with_session<T, F: Future<Output = Result<T, DaemonError>>>(
        &self,
        id: &SessionId,
        opening: impl Future<Output = Result<(LocalDaemon, Opening), DaemonError>>,
        action: impl FnOnce(Arc<OpenSession>) -> F,
    ) -> Result<T, DaemonError> {
        let seat = {
            let mut seats = self.hosted.seats();
            seats.retain(|_, seat| Arc::strong_count(seat) > 1);
            seats.entry(id.clone()).or_default().clone()
        };
        let mut slot = seat.session.lock().await;
        let is_spent = |session: &mut Arc<OpenSession>| {
            session.is_closing()
                || seat.is_stale.load(Ordering::Relaxed) && !session.now().standing.phase.is_busy()
        };
        if let Some(spent) = slot.take_if(is_spent) {
            let _ = spent.close().await;
        }
        let session = match &*slot {
            Some(session) => session.clone(),
            None => {
                let (daemon, opening) = opening.await?;
                seat.is_stale.store(false, Ordering::Relaxed);
                let session = Arc::new(daemon.open(opening, Arc::new(|_| ())).await?);
                self.hosted
                    .keepers
                    .spawn(self.clone().keep(seat.clone(), slot.insert(session.clone()).clone()));
                self.store.set_hosted(Resource::Session(id), true).await?;
                session
            }
        };
        seat.touched.notify_waiters();
        action(session).await
    }

    /// On the terms that it last had, which is what the person was shown.
    pub(super) async fn reopening(&self, id: &SessionId) -> Result<(LocalDaemon, Opening), DaemonError> {
        let listing = self.listing(id).await?;
        let standing = Conversation::read_standing(&self.store, id).await?;
        let (session, mode) = (Continuation::Exactly(id.clone()), Some(standing.mode));
        let opening = Opening { session, model: None, effort: None, mode, yields: true };
        Ok((self.daemon(self.project_folder(&listing))?, opening))
    }

    async fn keep(self, seat: Arc<Seat>, session: Arc<OpenSession>) {
        let (mut status, log) = (session.status(), Resource::Session(session.id()));
        loop {
            let is_busy = status.borrow_and_update().standing.phase.is_busy();
            tokio::select! {
                () = self.hosted.stop.cancelled() => break,
                () = tokio::time::sleep(KEPT_IDLE), if !is_busy => break,
                () = seat.touched.notified() => {}
                changed = status.changed() => if changed.is_err() { break },
            }
        }
        let mut slot = seat.session.lock().await;
        if slot.take_if(|current| Arc::ptr_eq(current, &session)).is_none() {
            return;
        }
        let is_ours = self
            .store
            .holders_of(log)
            .await
            .is_ok_and(|holders| holders.of(log) == Some(Holder::ThisProcess));
        let is_cut_short = self.hosted.stop.is_cancelled() && is_ours && is_mid_turn(&session.now().standing);
        // A failure here leaves the session as a crash would.
        let _ = session.close().await;
        let _ = match is_cut_short {
            true => self.store.post(log, &SessionCommand::Continue).await,
            false => self.store.set_hosted(log, false).await,
        };
    }

    /// Goes on with the turns that were under way, and the commands that waited, when the last process ended.
    pub async fn take_up(&self) -> Result<(), DaemonError> {
        for id in self.store.hosted_sessions().await? {
            let log = Resource::Session(&id);
            let is_free = self.store.owner(log).await?.is_none();
            let was_mid_turn = is_mid_turn(&Conversation::read_standing(&self.store, &id).await?);
            let go_on = |session: Arc<OpenSession>| async move {
                if was_mid_turn { session.send(SessionCommand::Continue).await } else { Ok(()) }
            };
            let has_work = is_free && (was_mid_turn || self.store.has_mail(log).await?);
            // One that cannot be opened shows as interrupted, and says why when a person tries.
            if !has_work || self.with_session(&id, self.reopening(&id), go_on).await.is_err() {
                self.store.set_hosted(log, false).await?;
            }
        }
        Ok(())
    }

    /// Ends every session's work and processes. The next start goes on with it.
    pub async fn shut_down(&self) {
        self.hosted.stop.cancel();
        self.hosted.keepers.close();
        self.hosted.keepers.wait().await;
    }
}
