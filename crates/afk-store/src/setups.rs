//! Each project's setup, issue list and counts of tests. These tables belong to the coordinator.

use std::collections::BTreeMap;

use afk_protocol::{CommitId, Issue, ProjectId, ProjectSetup, RunId};

use crate::database::{now_ms, timestamp};
use crate::{Store, StoreError};

impl Store {
    /// `None` until the user has confirmed one.
    pub async fn setup(&self, project: &ProjectId) -> Result<Option<ProjectSetup>, StoreError> {
        let select = sqlx::query_scalar("SELECT body FROM setups WHERE project = $1");
        let body: Option<String> = select.bind(project.as_str()).fetch_optional(&self.pool).await?;
        body.map(|body| serde_json::from_str(&body)).transpose().map_err(StoreError::format(project.as_str()))
    }

    pub async fn set_setup(&self, project: &ProjectId, setup: &ProjectSetup) -> Result<(), StoreError> {
        const SET: &str = "
            INSERT INTO setups (project, body) VALUES ($1, $2) ON CONFLICT (project) DO UPDATE SET body = $2";
        let body = serde_json::to_string(setup).map_err(StoreError::format(project.as_str()))?;
        sqlx::query(SET).bind(project.as_str()).bind(body).execute(&self.pool).await?;
        Ok(())
    }

    /// By the command that ran them.
    pub async fn test_counts(
        &self,
        project: &ProjectId,
        commit: &CommitId,
    ) -> Result<BTreeMap<String, u64>, StoreError> {
        let select =
            sqlx::query_as("SELECT command, tests FROM test_counts WHERE project = $1 AND commit_id = $2");
        let rows: Vec<(String, i64)> =
            select.bind(project.as_str()).bind(commit.as_str()).fetch_all(&self.pool).await?;
        Ok(rows.into_iter().map(|(command, tests)| (command, tests as u64)).collect())
    }

    pub async fn set_test_counts(
        &self,
        project: &ProjectId,
        commit: &CommitId,
        counts: &BTreeMap<String, u64>,
    ) -> Result<(), StoreError> {
        const SET: &str = "
            INSERT INTO test_counts (project, commit_id, command, tests) VALUES ($1, $2, $3, $4)
            ON CONFLICT (project, commit_id, command) DO UPDATE SET tests = $4";
        for (command, tests) in counts {
            let set = sqlx::query(SET).bind(project.as_str()).bind(commit.as_str());
            set.bind(command).bind(*tests as i64).execute(&self.pool).await?;
        }
        Ok(())
    }

    /// Oldest first.
    pub async fn issues(&self, project: &ProjectId) -> Result<Vec<Issue>, StoreError> {
        const LISTED: &str = "
            SELECT number, text, listed_by, listed_at, run, state FROM issues LEFT JOIN runs ON runs.id = run
            WHERE issues.project = $1 AND removed_at IS NULL ORDER BY number";
        type Row = (i64, String, String, i64, Option<String>, Option<String>);
        let issue = |(number, text, listed_by, listed_at, run, state): Row| Issue {
            number: number as u32,
            text,
            listed_by,
            listed_at: timestamp(listed_at),
            run_id: run.map(RunId::new),
            state,
        };
        Ok(sqlx::query_as(LISTED)
            .bind(project.as_str())
            .fetch_all(&self.pool)
            .await?
            .into_iter()
            .map(issue)
            .collect())
    }

    pub async fn issue(&self, project: &ProjectId, number: u32) -> Result<Option<Issue>, StoreError> {
        Ok(self.issues(project).await?.into_iter().find(|issue| issue.number == number))
    }

    pub async fn add_issue(&self, project: &ProjectId, text: &str, by: &str) -> Result<Issue, StoreError> {
        const ADD: &str = "
            INSERT INTO issues (project, number, text, listed_by, listed_at)
            SELECT $1, COALESCE(MAX(number), 0) + 1, $2, $3, $4 FROM issues WHERE project = $1
            ON CONFLICT DO NOTHING RETURNING number";
        let at = now_ms();
        loop {
            let add = sqlx::query_scalar::<_, i64>(ADD).bind(project.as_str()).bind(text).bind(by).bind(at);
            // With no row, someone else has just taken that number.
            if let Some(number) = add.fetch_all(&self.pool).await?.pop() {
                let (number, text, listed_by) = (number as u32, text.to_owned(), by.to_owned());
                return Ok(Issue {
                    number,
                    text,
                    listed_by,
                    listed_at: timestamp(at),
                    run_id: None,
                    state: None,
                });
            }
        }
    }

    /// Returns whether it was listed.
    pub async fn remove_issue(&self, project: &ProjectId, number: u32) -> Result<bool, StoreError> {
        const REMOVE: &str =
            "UPDATE issues SET removed_at = $3 WHERE project = $1 AND number = $2 AND removed_at IS NULL";
        let remove = sqlx::query(REMOVE).bind(project.as_str()).bind(i64::from(number)).bind(now_ms());
        Ok(remove.execute(&self.pool).await?.rows_affected() == 1)
    }
}
