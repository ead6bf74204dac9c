//! Finding sessions. This table belongs to the daemon.

use afk_protocol::{ProjectId, RunId, SessionId};

use crate::database::now_ms;
use crate::{Store, StoreError};

#[derive(Clone, Debug, PartialEq)]
pub struct SessionEntry {
    pub id: SessionId,
    pub project: ProjectId,
    /// The run that the session works for.
    pub run: Option<RunId>,
}

impl Store {
    /// Lists the session if it is new, and makes it the project's latest.
    pub async fn touch_session(&self, session: &SessionEntry) -> Result<(), StoreError> {
        const TOUCH: &str = "
            INSERT INTO sessions (id, project, run, used_at) VALUES ($1, $2, $3, $4)
            ON CONFLICT (id) DO UPDATE SET used_at = $4";
        sqlx::query(TOUCH)
            .bind(session.id.as_str())
            .bind(session.project.as_str())
            .bind(session.run.as_ref().map(RunId::as_str))
            .bind(now_ms())
            .execute(&self.pool)
            .await?;
        Ok(())
    }

    /// The project's most recently used session that belongs to no run.
    pub async fn latest_session(&self, project: &ProjectId) -> Result<Option<SessionId>, StoreError> {
        const LATEST: &str = "
            SELECT id FROM sessions WHERE project = $1 AND run IS NULL
            ORDER BY used_at DESC LIMIT 1";
        let id: Option<String> =
            sqlx::query_scalar(LATEST).bind(project.as_str()).fetch_optional(&self.pool).await?;
        Ok(id.map(SessionId::new))
    }

    /// Up to two sessions whose id starts with `prefix`: enough to tell a match from an ambiguity.
    pub async fn sessions_starting(&self, prefix: &str) -> Result<Vec<SessionEntry>, StoreError> {
        const MATCHING: &str = "
            SELECT id, project, run FROM sessions
            WHERE id >= $1 AND id <= $1 || 'zzzzzzzzzzzz' ORDER BY id LIMIT 2";
        let rows: Vec<(String, String, Option<String>)> =
            sqlx::query_as(MATCHING).bind(prefix).fetch_all(&self.pool).await?;
        let entries = rows.into_iter().filter(|(id, ..)| id.starts_with(prefix)).map(|(id, project, run)| {
            SessionEntry {
                id: SessionId::new(id),
                project: ProjectId::new(project),
                run: run.map(RunId::new),
            }
        });
        Ok(entries.collect())
    }
}
