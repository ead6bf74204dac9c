//! Append-only logs of events.

use std::marker::PhantomData;

use afk_protocol::Record;
use futures_util::TryStreamExt;
use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::AnyExecutor;

use crate::database::now_ms;
use crate::{Lease, Resource, Store, StoreError};

/// The right to append to one log.
pub struct Log<E> {
    pub(crate) lease: Lease,
    pub(crate) last_seq: u64,
    events: PhantomData<fn(E)>,
}

impl<E: Serialize + DeserializeOwned> Log<E> {
    /// Passes each stored event to `replay`, and returns the log ready for the next.
    pub async fn open(lease: Lease, mut replay: impl FnMut(Record<E>)) -> Result<Self, StoreError> {
        let mut last_seq = 0;
        let visit = |record: Record<E>| {
            last_seq = record.seq;
            replay(record);
        };
        lease.store.scan(&lease.name, 0, visit).await?;
        Ok(Self { lease, last_seq, events: PhantomData })
    }

    /// Once this returns, the event survives the death of any process.
    pub async fn append(&mut self, event: E) -> Result<Record<E>, StoreError> {
        let record = self.insert(&self.lease.store.pool, self.last_seq + 1, event).await?;
        self.last_seq = record.seq;
        self.lease.store.presence.announce();
        Ok(record)
    }

    pub async fn close(self) -> Result<(), StoreError> {
        self.lease.release().await
    }

    pub(crate) async fn insert(
        &self,
        to: impl AnyExecutor<'_>,
        seq: u64,
        event: E,
    ) -> Result<Record<E>, StoreError> {
        const APPEND: &str = "
            INSERT INTO events (stream, seq, at, body)
            SELECT name, $2, $3, $4 FROM leases WHERE name = $1 AND fence = $5";

        let (stream, at) = (&self.lease.name, now_ms());
        let body = serde_json::to_string(&event).map_err(StoreError::format(stream))?;
        let append =
            sqlx::query(APPEND).bind(stream).bind(seq as i64).bind(at).bind(body).bind(self.lease.fence);
        if append.execute(to).await?.rows_affected() == 0 {
            return Err(StoreError::Fenced(stream.clone()));
        }
        Ok(Record { seq, at: timestamp(at), event })
    }
}

impl Store {
    /// The events of a log that come after the sequence number `after`. Anyone may read.
    pub async fn events<E: DeserializeOwned>(
        &self,
        of: Resource<'_>,
        after: u64,
    ) -> Result<Vec<Record<E>>, StoreError> {
        let mut records = Vec::new();
        self.scan(&of.name(), after, |record| records.push(record)).await?;
        Ok(records)
    }

    async fn scan<E: DeserializeOwned>(
        &self,
        stream: &str,
        after: u64,
        mut visit: impl FnMut(Record<E>),
    ) -> Result<(), StoreError> {
        let mut rows = sqlx::query_as::<_, (i64, i64, String)>(
            "SELECT seq, at, body FROM events WHERE stream = $1 AND seq > $2 ORDER BY seq",
        )
        .bind(stream)
        .bind(after as i64)
        .fetch(&self.pool);
        while let Some((seq, at, body)) = rows.try_next().await? {
            let event = serde_json::from_str(&body).map_err(StoreError::format(stream))?;
            visit(Record { seq: seq as u64, at: timestamp(at), event });
        }
        Ok(())
    }
}

fn timestamp(ms: i64) -> Timestamp {
    Timestamp::from_millisecond(ms).unwrap_or_default()
}
