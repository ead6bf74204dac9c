//! Append-only logs of events.

use std::marker::PhantomData;
use std::sync::Arc;

use afk_protocol::Record;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::{AnyExecutor, AssertSqlSafe};

use crate::database::{Engine, now_ms, timestamp};
use crate::{Lease, News, Resource, Store, StoreError};

pub(crate) const PAGE_SIZE: usize = 128;
const MAX_COPY_BYTES: usize = 16 << 10;
const LAST: u64 = i64::MAX as u64;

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
        lease.store.scan_stream(&lease.name, Stretch::after(0), visit).await?;
        Ok(Self { lease, last_seq, events: PhantomData })
    }

    /// For a caller that has itself read the log up to its last event, since it took the lease.
    pub fn after(lease: Lease, last_seq: u64) -> Self {
        Self { lease, last_seq, events: PhantomData }
    }

    /// Once this returns, the event survives the death of any process.
    pub async fn append(&mut self, event: E) -> Result<Record<E>, StoreError> {
        let (record, news) = self.insert(&self.lease.store.pool, self.last_seq + 1, event).await?;
        self.last_seq = record.seq;
        self.lease.announce(&news);
        Ok(record)
    }

    /// For the intent of an effect outside the store: it and all that was stored before also survive the loss of power.
    pub async fn append_synced(&mut self, event: E) -> Result<(), StoreError> {
        if self.lease.store.engine == Engine::Postgres {
            return self.append(event).await.map(drop);
        }
        let mut connection = self.lease.store.pool.acquire().await?;
        sqlx::raw_sql("PRAGMA synchronous = FULL").execute(&mut *connection).await?;
        let inserted = self.insert(&mut *connection, self.last_seq + 1, event).await;
        sqlx::raw_sql("PRAGMA synchronous = NORMAL").execute(&mut *connection).await?;
        self.last_seq = inserted?.0.seq;
        Ok(())
    }

    pub async fn close(self) -> Result<(), StoreError> {
        self.lease.release().await
    }

    pub(crate) async fn insert(
        &self,
        to: impl AnyExecutor<'_>,
        seq: u64,
        event: E,
    ) -> Result<(Record<E>, News), StoreError> {
        const APPEND: &str = "
            INSERT INTO events (stream, seq, at, kind, body)
            SELECT name, $2, $3, $6, $4 FROM leases WHERE name = $1 AND fence = $5";

        let (stream, at) = (&self.lease.name, now_ms());
        let body = serde_json::to_string(&event).map_err(StoreError::format(stream))?;
        // An event is written with its type first, as in `{"type":"reply",`.
        let kind = body.split('"').nth(3).unwrap_or_default().to_owned();
        let append = sqlx::query(APPEND).bind(stream).bind(seq as i64).bind(at).bind(&body);
        let append = append.bind(self.lease.fence).bind(&kind);
        if append.execute(to).await?.rows_affected() == 0 {
            return Err(StoreError::Fenced(stream.clone()));
        }
        let copy = (body.len() <= MAX_COPY_BYTES).then_some((at, body));
        Ok((Record { seq, at: timestamp(at), event }, News::Stored { seq, kind, copy }))
    }
}

/// Which events of a log to read.
#[derive(Clone, Copy)]
pub struct Stretch {
    after: u64,
    through: u64,
    kinds: &'static [&'static str],
    is_last_only: bool,
}

impl Stretch {
    pub fn after(after: u64) -> Self {
        Self { after, through: LAST, kinds: &[], is_last_only: false }
    }

    pub fn through(self, through: u64) -> Self {
        Self { through: through.min(LAST), ..self }
    }

    /// No more than its last `count` events.
    pub fn last(self, count: u64) -> Self {
        Self { after: self.after.max(self.through.saturating_sub(count)), ..self }
    }

    pub fn length(self) -> u64 {
        self.through - self.after
    }

    /// Only events of these types. The others are passed over without being read.
    pub fn of_kinds(self, kinds: &'static [&'static str]) -> Self {
        Self { kinds, ..self }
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
        self.scan(of, Stretch::after(after), |record| records.push(record)).await?;
        Ok(records)
    }

    /// 0 for a log with no events.
    pub async fn last_seq(&self, of: Resource<'_>) -> Result<u64, StoreError> {
        let select = sqlx::query_scalar("SELECT COALESCE(MAX(seq), 0) FROM events WHERE stream = $1");
        let seq: i64 = select.bind(of.name()).fetch_one(&self.pool).await?;
        Ok(seq as u64)
    }

    pub async fn last_event<E: DeserializeOwned>(
        &self,
        of: Resource<'_>,
        within: Stretch,
    ) -> Result<Option<Record<E>>, StoreError> {
        let mut last = None;
        self.scan(of, Stretch { is_last_only: true, ..within }, |record| last = Some(record)).await?;
        Ok(last)
    }

    pub async fn scan<E: DeserializeOwned>(
        &self,
        of: Resource<'_>,
        stretch: Stretch,
        visit: impl FnMut(Record<E>),
    ) -> Result<(), StoreError> {
        self.scan_stream(&of.name(), stretch, visit).await
    }

    pub(crate) async fn scan_stream<E: DeserializeOwned>(
        &self,
        stream: &str,
        stretch: Stretch,
        mut visit: impl FnMut(Record<E>),
    ) -> Result<(), StoreError> {
        let kinds = match stretch.kinds {
            [] => String::new(),
            kinds => format!("AND kind IN ('{}')", kinds.join("', '")),
        };
        let (order, page_size) = if stretch.is_last_only { ("DESC", 1) } else { ("ASC", PAGE_SIZE) };
        // Handing over a row costs more than parsing it, so a page comes as one text. No body has a line break.
        let select: Arc<str> = format!(
            "SELECT string_agg(seq || ' ' || at || ' ' || body, '\n') FROM (
                SELECT seq, at, body FROM events WHERE stream = $1 AND seq > $2 AND seq <= $3 {kinds}
                ORDER BY seq {order} LIMIT {page_size}
            ) AS page"
        )
        .into();

        let mut after = Some(stretch.after);
        while let Some(start) = after {
            let query =
                sqlx::query_scalar(AssertSqlSafe(select.clone())).bind(stream).bind(start.min(LAST) as i64);
            let page: Option<String> = query.bind(stretch.through as i64).fetch_one(&self.pool).await?;
            let mut rows: Vec<(u64, i64, &str)> =
                page.iter().flat_map(|page| page.lines()).filter_map(row).collect();
            rows.sort_by_key(|(seq, ..)| *seq);
            after = rows.last().map(|(seq, ..)| *seq).filter(|_| rows.len() == PAGE_SIZE);
            for (seq, at, body) in rows {
                let event = serde_json::from_str(body).map_err(StoreError::format(stream))?;
                visit(Record { seq, at: timestamp(at), event });
            }
        }
        Ok(())
    }
}

fn row(line: &str) -> Option<(u64, i64, &str)> {
    let mut fields = line.splitn(3, ' ');
    Some((fields.next()?.parse().ok()?, fields.next()?.parse().ok()?, fields.next()?))
}
