//! A session as anyone may read it, whoever holds it.

use afk_protocol::{Memory, Position, Record, Rewinding, SessionEvent, SessionId, Standing, Status};
use afk_store::{Resource, Store, StoreError, Stretch};

use crate::thread::Thread;

pub struct Conversation {
    id: SessionId,
    pub standing: Standing,
    pub(crate) thread: Thread,
}

impl Conversation {
    /// The cost does not grow with the session's age: it starts from the listed standing and the last compaction.
    pub async fn read(store: &Store, id: &SessionId) -> Result<Self, StoreError> {
        let standing = Self::read_standing(store, id).await?;
        let thread = Thread::at(store, &Position { session: id.clone(), seq: standing.seq }).await?;
        Ok(Self { id: id.clone(), standing, thread })
    }

    pub async fn read_standing(store: &Store, id: &SessionId) -> Result<Standing, StoreError> {
        Ok(Self::read_status(store, id, |_| ()).await?.standing)
    }

    /// Quick whatever the conversation's length. `unlisted` is shown the events since it was last listed.
    pub(crate) async fn read_status(
        store: &Store,
        id: &SessionId,
        unlisted: impl FnMut(&Record<SessionEvent>),
    ) -> Result<Status, StoreError> {
        let mut status = store.session(id).await?.map(|listing| listing.status).unwrap_or_default();
        Self::catch_up_status(store, id, &mut status, unlisted).await.map(|()| status)
    }

    /// Brings a listing's status up to date, and shows `visit` each event that this takes.
    pub async fn catch_up_status(
        store: &Store,
        id: &SessionId,
        status: &mut Status,
        mut visit: impl FnMut(&Record<SessionEvent>),
    ) -> Result<(), StoreError> {
        let since = Stretch::after(status.standing.seq);
        let fold = |record| {
            visit(&record);
            status.apply(&record);
        };
        store.scan(Resource::Session(id), since, fold).await
    }

    /// Folds in what has been stored since, and returns it.
    pub async fn catch_up(&mut self, store: &Store) -> Result<Vec<Record<SessionEvent>>, StoreError> {
        let records = store.events(Resource::Session(&self.id), self.standing.seq).await?;
        for record in &records {
            self.standing.apply(record);
            self.thread.advance(store, &self.id, record.clone()).await?;
        }
        Ok(records)
    }

    pub fn status(&self) -> Status {
        self.thread.status(self.standing.clone())
    }
}

impl Thread {
    pub(crate) async fn advance(
        &mut self,
        store: &Store,
        session: &SessionId,
        record: Record<SessionEvent>,
    ) -> Result<(), StoreError> {
        match record.event {
            SessionEvent::Rewound { what: Rewinding::Files, .. } => {}
            SessionEvent::Rewound { .. }
            | SessionEvent::Forked { .. }
            | SessionEvent::StageBegan { memory: Memory::Resumed { .. }, .. } => {
                *self = Self::at(store, &Position { session: session.clone(), seq: record.seq }).await?;
            }
            event => self.apply(event, store.blobs()),
        }
        Ok(())
    }
}
