//! Recording and finding runs. This table belongs to the coordinator.

use afk_protocol::{ProjectId, Record, RunCommand, RunEvent, RunId};
use sqlx::{AnyConnection, Connection};

use crate::database::Engine;
use crate::{Log, Posted, Store, StoreError};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Durability {
    /// Survives the death of any process.
    Written,
    /// Also survives the loss of power. For the intent of an effect outside the store.
    Synced,
}

impl Log<RunEvent> {
    /// Stores all of the events or none, and with them takes the command that caused them out of the inbox.
    pub async fn commit(
        &mut self,
        run: &RunId,
        events: Vec<RunEvent>,
        cause: Option<&Posted<RunCommand>>,
        durability: Durability,
    ) -> Result<Vec<Record<RunEvent>>, StoreError> {
        let store = &self.lease.store;
        let mut connection = store.pool.acquire().await?;
        // PostgreSQL syncs every commit.
        let must_sync = durability == Durability::Synced && store.engine == Engine::Sqlite;
        if must_sync {
            sqlx::raw_sql("PRAGMA synchronous = FULL").execute(&mut *connection).await?;
        }

        let mut transaction = connection.begin_with(store.begin_statement()).await?;
        let mut records = Vec::new();
        for (seq, event) in (self.last_seq + 1..).zip(events) {
            let record = self.insert(&mut *transaction, seq, event).await?;
            index(&mut transaction, run, &record).await?;
            records.push(record);
        }
        if let Some(posted) = cause {
            let take = sqlx::query("DELETE FROM inbox WHERE stream = $1 AND id = $2");
            take.bind(&self.lease.name).bind(&posted.id).execute(&mut *transaction).await?;
        }
        transaction.commit().await?;
        self.last_seq += records.len() as u64;
        store.presence.announce();

        if must_sync {
            sqlx::raw_sql("PRAGMA synchronous = NORMAL").execute(&mut *connection).await?;
        }
        Ok(records)
    }
}

async fn index(
    connection: &mut AnyConnection,
    run: &RunId,
    record: &Record<RunEvent>,
) -> Result<(), StoreError> {
    let query = match &record.event {
        RunEvent::Submitted(spec) => {
            sqlx::query("INSERT INTO runs (id, project, created_at, state) VALUES ($1, $2, $3, 'queued')")
                .bind(run.as_str())
                .bind(ProjectId::of(&spec.root).to_string())
                .bind(record.at.as_millisecond())
        }
        RunEvent::Entered { stage } => {
            sqlx::query("UPDATE runs SET state = $2 WHERE id = $1").bind(run.as_str()).bind(stage.name())
        }
        _ => return Ok(()),
    };
    query.execute(connection).await?;
    Ok(())
}

impl Store {
    /// The newest runs, of one project or of all.
    pub async fn recent_runs(
        &self,
        project: Option<&ProjectId>,
        most: u32,
    ) -> Result<Vec<RunId>, StoreError> {
        let query = match project {
            Some(project) => {
                sqlx::query_scalar("SELECT id FROM runs WHERE project = $1 ORDER BY created_at DESC LIMIT $2")
                    .bind(project.as_str())
            }
            None => sqlx::query_scalar("SELECT id FROM runs ORDER BY created_at DESC LIMIT $1"),
        };
        let ids: Vec<String> = query.bind(i64::from(most)).fetch_all(&self.pool).await?;
        Ok(ids.into_iter().map(RunId::new).collect())
    }

    /// Up to two runs whose id starts with `prefix`: enough to tell a match from an ambiguity.
    pub async fn runs_starting(&self, prefix: &str) -> Result<Vec<RunId>, StoreError> {
        const MATCHING: &str =
            "SELECT id FROM runs WHERE id >= $1 AND id <= $1 || 'zzzzzzzzzz' ORDER BY id LIMIT 2";
        let ids: Vec<String> = sqlx::query_scalar(MATCHING).bind(prefix).fetch_all(&self.pool).await?;
        Ok(ids.into_iter().filter(|id| id.starts_with(prefix)).map(RunId::new).collect())
    }
}
