//! One durable conversation, held by this process.

use std::sync::Arc;

use afk_protocol::{
    Delta, Effort, Observer, PermissionMode, Phase, Position, SessionCommand, SessionEvent, Setting,
    Standing, Status, Update,
};
use afk_store::{Lease, Log, Resource, SessionEntry, Store, StoreError, Unlisted};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::desk::Desk;
use crate::kit::Kit;
use crate::thread::Thread;
use crate::{Conversation, Halt, Runtime, Undo};

pub struct Session {
    pub(crate) store: Store,
    pub(crate) desk: Desk,
    pub(crate) thread: Thread,
    /// Absent where changes to files are not this session's to undo, as in a run's checkout.
    pub(crate) undo: Option<Undo>,
}

impl Session {
    /// Takes the session over, once any other process has let go of it. A new id gives a new session.
    /// When `cancel` is cancelled, any work stops at once.
    pub async fn open(
        store: &Store,
        entry: SessionEntry,
        observer: Observer,
        cancel: CancellationToken,
    ) -> Result<Self, StoreError> {
        let waiting = || observer(Update::Live(Delta::Waiting { what: "this session" }));
        let lease = store.lease(Resource::Session(&entry.id), waiting).await?;
        let mut session = Self::hold(store, lease, entry, observer, cancel).await?;
        session.recall().await.map(|()| session)
    }

    /// Like [`Session::open`], with the lease already in hand, and quick whatever the conversation's length.
    /// [`Session::recall`] must follow before any work.
    pub async fn hold(
        store: &Store,
        lease: Lease,
        entry: SessionEntry,
        observer: Observer,
        cancel: CancellationToken,
    ) -> Result<Self, StoreError> {
        let mut unlisted = Unlisted::default();
        let status = Conversation::read_status(store, &entry.id, |record| unlisted.add(record)).await?;
        let (standing, status, thread) =
            (status.standing.clone(), watch::Sender::new(status), Thread::default());
        let log = Log::after(lease, standing.seq);
        let (bell, deadline, taken) = (log.bell(), None, None);
        let (others, id) = (store.clone(), entry.id.clone());
        let observer: Observer = Arc::new(move |update| {
            if let Update::Live(delta) = update {
                others.show(Resource::Session(&id), delta);
            }
            observer(update);
        });
        let desk = Desk { entry, log, standing, observer, status, bell, cancel, deadline, taken, unlisted };
        let mut session = Self { store: store.clone(), desk, thread, undo: None };
        if session.standing().phase.is_busy() {
            session.record(SessionEvent::TakenUp).await?;
        }
        Ok(session)
    }

    /// Reads what the model knows.
    pub async fn recall(&mut self) -> Result<(), StoreError> {
        self.thread = Thread::at(&self.store, &self.position()).await?;
        self.report();
        Ok(())
    }

    pub fn keep_snapshots(&mut self, undo: Undo) {
        self.undo = Some(undo);
    }

    /// From now on, the session's status is kept in `status`.
    pub fn report_to(&mut self, status: watch::Sender<Status>) {
        self.desk.status = status;
        self.report();
    }

    pub fn standing(&self) -> &Standing {
        &self.desk.standing
    }

    pub fn position(&self) -> Position {
        Position { session: self.desk.entry.id.clone(), seq: self.standing().seq }
    }

    pub async fn close(mut self) -> Result<(), StoreError> {
        if self.standing().workspace.is_none() {
            return self.desk.log.discard().await;
        }
        self.desk.list().await?;
        self.desk.log.close().await
    }

    /// Stores the event, and only then lets anyone know of it.
    pub async fn record(&mut self, event: SessionEvent) -> Result<(), StoreError> {
        let record = self.desk.append(event).await?;
        self.thread.advance(&self.store, &self.desk.entry.id, record).await?;
        self.report();
        Ok(())
    }

    fn report(&self) {
        self.desk.status.send_replace(self.thread.status(self.standing().clone()));
    }

    pub async fn set(&mut self, setting: Setting) -> Result<(), StoreError> {
        self.record(SessionEvent::Set { setting }).await
    }

    /// With none, the session keeps the effort that it has.
    pub async fn set_effort(&mut self, effort: Option<Effort>) -> Result<(), StoreError> {
        match effort.is_some() && effort != self.standing().effort {
            true => self.set(Setting::Effort(effort)).await,
            false => Ok(()),
        }
    }

    pub async fn warn(&mut self, text: String) -> Result<(), StoreError> {
        self.record(SessionEvent::Warning { text }).await
    }

    /// The outcome of `work`, unless the session is told to stop first. Commands are obeyed meanwhile.
    pub async fn attend<T>(&mut self, work: impl Future<Output = T>) -> Result<T, Halt> {
        self.desk.attend(work).await
    }

    /// Begins the conversation, unless it has begun.
    pub(crate) async fn begin(&mut self, kit: &Kit, mode: PermissionMode) -> Result<(), StoreError> {
        if self.standing().workspace.is_some() {
            return Ok(());
        }
        self.record(SessionEvent::Started {
            workspace: kit.workdir.clone(),
            system_prompt: kit.system_prompt(mode),
        })
        .await
    }

    /// What a judge has chosen in its turn.
    pub fn route(&self) -> Option<&str> {
        self.thread.route.as_deref()
    }

    /// Ends the runtime's processes.
    pub async fn dismiss(&mut self, runtime: &impl Runtime) -> Result<(), StoreError> {
        for warning in runtime.close().await {
            self.warn(warning).await?;
        }
        Ok(())
    }

    /// Obeys commands until one calls for a turn, a chore or a release, and returns that one. `None` once cancelled.
    pub async fn next(&mut self) -> Result<Option<SessionCommand>, StoreError> {
        self.conclude_snapshot().await?;
        while !self.desk.cancel.is_cancelled() {
            for posted in self.desk.inbox().await? {
                let command = posted.command.clone();
                match &command {
                    SessionCommand::Say(message) if !self.standing().has_heard(message) => {
                        self.desk.taken = Some(posted);
                    }
                    SessionCommand::Answer { call, .. }
                        if self.thread.request.as_ref().is_some_and(|(open, _)| open == call) =>
                    {
                        self.desk.taken = Some(posted);
                    }
                    // These are not safe to repeat, so they leave the inbox first.
                    SessionCommand::Continue | SessionCommand::Do { .. } | SessionCommand::Release => {
                        self.desk.log.dismiss(&posted).await?
                    }
                    _ => {
                        self.desk.obey(&posted).await?;
                        continue;
                    }
                }
                self.desk.bell.ring();
                return Ok(Some(command));
            }

            let standing = self.standing();
            if let (Phase::Idle, None, Some(due)) =
                (standing.phase, &self.thread.request, standing.queue.first())
            {
                return Ok(Some(SessionCommand::Say(due.message.clone())));
            }
            self.desk.list().await?;
            self.store.resting(self.desk.cancel.run_until_cancelled(self.desk.bell.rung())).await;
        }
        Ok(None)
    }
}
