//! Counting what the store holds, and giving back the room that it no longer needs.

use std::collections::HashSet;

use afk_protocol::{BlobId, ProjectId, SessionEvent, TreeId};
use futures_util::TryStreamExt;
use serde::Serialize;

use crate::database::Engine;
use crate::{Store, StoreError};

const BLOB_ID_LENGTH: usize = 64;

#[derive(Serialize)]
pub struct Census {
    pub sessions: u64,
    pub archived: u64,
    pub runs: u64,
    pub events: u64,
}

impl Store {
    pub async fn census(&self) -> Result<Census, StoreError> {
        const COUNTS: &str = "
            SELECT (SELECT COUNT(*) FROM sessions WHERE run IS NULL AND shelf = 'current'),
                   (SELECT COUNT(*) FROM sessions WHERE run IS NULL AND shelf = 'archived'),
                   (SELECT COUNT(*) FROM runs),
                   (SELECT COUNT(*) FROM events)";
        let counts: (i64, i64, i64, i64) = sqlx::query_as(COUNTS).fetch_one(&self.pool).await?;
        let [sessions, archived, runs, events] = <[i64; 4]>::from(counts).map(|count| count as u64);
        Ok(Census { sessions, archived, runs, events })
    }

    /// Everything in an event or a waiting command that looks like a blob's id. Looking at the text, and not at
    /// known fields, means that a new kind of event cannot lose its blobs.
    pub async fn named_blobs(&self) -> Result<HashSet<BlobId>, StoreError> {
        const BODIES: &str = "SELECT body FROM inbox UNION ALL SELECT body FROM events";
        let (mut bodies, mut named) =
            (sqlx::query_scalar::<_, String>(BODIES).fetch(&self.pool), HashSet::new());
        while let Some(body) = bodies.try_next().await? {
            let is_id =
                |text: &&str| text.len() == BLOB_ID_LENGTH && text.bytes().all(|b| b.is_ascii_hexdigit());
            named.extend(body.split('"').filter(is_id).map(BlobId::new));
        }
        Ok(named)
    }

    /// The snapshots that some session of the project could still go back to.
    pub async fn named_snapshots(&self, project: &ProjectId) -> Result<HashSet<TreeId>, StoreError> {
        const BODIES: &str = "
            SELECT body FROM sessions JOIN events ON stream = 'session/' || id
            WHERE project = $1 AND kind IN ('snapshotted', 'files_changed')";
        let mut bodies = sqlx::query_scalar::<_, String>(BODIES).bind(project.as_str()).fetch(&self.pool);
        let mut named = HashSet::new();
        while let Some(body) = bodies.try_next().await? {
            if let SessionEvent::Snapshotted { tree } | SessionEvent::FilesChanged { tree, .. } =
                serde_json::from_str(&body).map_err(StoreError::format(project.as_str()))?
            {
                named.insert(tree);
            }
        }
        Ok(named)
    }

    /// The bytes that [`Store::shrink`] would give back, at the least.
    pub async fn slack(&self) -> Result<u64, StoreError> {
        const FREE: &str = "SELECT freelist_count * page_size FROM pragma_freelist_count, pragma_page_size";
        Ok(match self.engine {
            Engine::Sqlite => sqlx::query_scalar::<_, i64>(FREE).fetch_one(&self.pool).await? as u64,
            Engine::Postgres => 0,
        })
    }

    /// Rewrites the file without what was deleted from it. PostgreSQL sees to that itself.
    pub async fn shrink(&self) -> Result<(), StoreError> {
        const SHRINK: &str = "
            INSERT INTO passages (passages) VALUES ('optimize');
            VACUUM;
            PRAGMA wal_checkpoint(TRUNCATE);";
        if self.engine == Engine::Sqlite {
            sqlx::raw_sql(SHRINK).execute(&self.pool).await?;
        }
        Ok(())
    }
}
