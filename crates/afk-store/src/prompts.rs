//! The history of what was typed at a project's prompt.

use afk_protocol::{ProjectId, SessionId};
use jiff::Timestamp;

use crate::{Store, StoreError};

impl Store {
    pub async fn add_prompt(
        &self,
        project: &ProjectId,
        session: &SessionId,
        line: &str,
    ) -> Result<(), StoreError> {
        sqlx::query("INSERT INTO prompts (project, session, at, line) VALUES ($1, $2, $3, $4)")
            .bind(project.as_str())
            .bind(session.as_str())
            .bind(Timestamp::now().as_microsecond())
            .bind(line)
            .execute(&self.pool)
            .await?;
        Ok(())
    }

    /// Newest first.
    pub async fn prompts(&self, project: &ProjectId, most: u32) -> Result<Vec<String>, StoreError> {
        let select =
            sqlx::query_scalar("SELECT line FROM prompts WHERE project = $1 ORDER BY at DESC LIMIT $2");
        Ok(select.bind(project.as_str()).bind(i64::from(most)).fetch_all(&self.pool).await?)
    }
}
