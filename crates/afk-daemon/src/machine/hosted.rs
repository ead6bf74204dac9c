//! The sessions that this process keeps open with nobody in front of it, and takes up again after a restart.

use std::collections::HashMap;
use std::pin::Pin;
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
    touched: Notify,
}

impl Hosted {
    fn seats(&self) -> MutexGuard<'_, HashMap<SessionId, Arc<Seat>>> {
        self.seats.lock().unwrap_or_else(PoisonError::into_inner)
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
        if self.hosted.stop.is_cancelled() {
            return Err(DaemonError::refused("afk is stopping, so nothing was done"));
        }
        if let Some(spent) = slot.take_if(|session| session.is_closing() || self.is_outdated(session)) {
            let _ = spent.close().await;
        }
        let session = match &*slot {
            Some(session) => session.clone(),
            None => {
                let (daemon, opening) = opening.await?;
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

    /// Whether it is idle, and the settings, keys or trust that it was opened with have changed.
    fn is_outdated(&self, session: &OpenSession) -> bool {
        let is_current = || {
            self.daemon(&session.config().project.workdir)
                .is_ok_and(|now| now.config.is_like(session.config()))
        };
        !session.now().standing.phase.is_busy() && !is_current()
    }

    /// On the terms that it last had, which is what the person was shown.
    pub(super) async fn reopening(&self, id: &SessionId) -> Result<(LocalDaemon, Opening), DaemonError> {
        let listing = self.listing(id).await?;
        let standing = Conversation::read_standing(&self.store, id).await?;
        let (session, mode) = (Continuation::Exactly(id.clone()), Some(standing.mode));
        let opening = Opening { session, wish: crate::Wish::default(), effort: None, mode, yields: true };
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
        // A failure from here on leaves the session as a crash would.
        let has_closed_well = session.close().await.is_ok();
        if is_cut_short {
            let _ = self.store.post(log, &SessionCommand::Continue).await;
        }
        if !self.has_work(session.id()).await.unwrap_or(true) {
            let _ = self.store.set_hosted(log, false).await;
        } else if has_closed_well && !self.hosted.stop.is_cancelled() {
            // A command came just as it was closing.
            drop(slot);
            self.go_on(session.id()).await;
        }
    }

    /// Whether something is to be done, and nobody else is there to do it.
    async fn has_work(&self, id: &SessionId) -> Result<bool, DaemonError> {
        let (log, standing) = (Resource::Session(id), Conversation::read_standing(&self.store, id).await?);
        let is_due = is_mid_turn(&standing) || standing.phase == Phase::Idle && !standing.queue.is_empty();
        Ok(self.store.owner(log).await?.is_none() && (is_due || self.store.has_mail(log).await?))
    }

    /// One that cannot be opened shows as interrupted, and says why when a person tries.
    fn go_on<'a>(&'a self, id: &'a SessionId) -> Pin<Box<dyn Future<Output = ()> + Send + 'a>> {
        let attempt = async move {
            if !self.has_work(id).await? {
                return Ok(false);
            }
            let was_mid_turn = is_mid_turn(&Conversation::read_standing(&self.store, id).await?);
            let resume = |session: Arc<OpenSession>| async move {
                if was_mid_turn { session.send(SessionCommand::Continue).await } else { Ok(()) }
            };
            self.with_session(id, self.reopening(id), resume).await.map(|()| true)
        };
        Box::pin(async move {
            if !attempt.await.unwrap_or(false) {
                let _ = self.store.set_hosted(Resource::Session(id), false).await;
            }
        })
    }

    /// Goes on with the turns that were under way, and the commands that waited, when the last process ended.
    pub async fn take_up(&self) -> Result<(), DaemonError> {
        for id in self.store.hosted_sessions().await? {
            self.go_on(&id).await;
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
