//! The projects that have been worked in, and what each has spent. These tables belong to the daemon.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use afk_protocol::{ProjectId, Record, Reply, SessionEvent};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use sqlx::{AnyConnection, AnyExecutor};

use crate::database::{now_ms, timestamp};
use crate::{Store, StoreError};

const HOUR_MS: i64 = 3_600_000;
const PARTS_OF_A_DOLLAR: f64 = 1e9;

pub struct KnownProject {
    pub id: ProjectId,
    pub root: PathBuf,
    pub used_at: Timestamp,
}

/// What one project spent in one hour.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Outlay {
    #[schemars(with = "String")]
    pub hour: Timestamp,
    pub project_id: ProjectId,
    pub cost_usd: f64,
    pub tokens: u64,
    /// Those of `tokens` that went to a model with no known price, and so are not in the cost.
    pub unpriced_tokens: u64,
}

/// For each hour: the cost, the tokens, and those with no price.
#[derive(Default)]
pub(crate) struct Outlays(BTreeMap<i64, [i64; 3]>);

impl Outlays {
    pub(crate) fn add(&mut self, record: &Record<SessionEvent>) {
        let (SessionEvent::Reply(Reply { usage, cost_usd, .. })
        | SessionEvent::Spent { usage, cost_usd, .. }) = &record.event
        else {
            return;
        };
        // A server can report any figure, and the sums must not overflow.
        let tokens = usage.context().min(u32::MAX.into()) as i64;
        let cost = (cost_usd.unwrap_or(0.0).clamp(0.0, 1e6) * PARTS_OF_A_DOLLAR) as i64;
        let totals = self.0.entry(record.at.as_millisecond() / HOUR_MS * HOUR_MS).or_default();
        for (total, more) in
            totals.iter_mut().zip([cost, tokens, if cost_usd.is_none() { tokens } else { 0 }])
        {
            *total += more;
        }
    }

    pub(crate) async fn store(
        self,
        connection: &mut AnyConnection,
        project: &ProjectId,
    ) -> Result<(), StoreError> {
        const ADD: &str = "
            INSERT INTO spending (hour, project, cost, tokens, unpriced_tokens) VALUES ($1, $2, $3, $4, $5)
            ON CONFLICT (hour, project) DO UPDATE SET
                cost = spending.cost + $3,
                tokens = spending.tokens + $4,
                unpriced_tokens = spending.unpriced_tokens + $5";
        for (hour, [cost, tokens, unpriced]) in self.0 {
            let add = sqlx::query(ADD).bind(hour).bind(project.as_str());
            add.bind(cost).bind(tokens).bind(unpriced).execute(&mut *connection).await?;
        }
        Ok(())
    }
}

pub(crate) async fn note_use(to: impl AnyExecutor<'_>, root: &Path) -> Result<(), StoreError> {
    const NOTE: &str = "
        INSERT INTO projects (id, root, used_at) VALUES ($1, $2, $3)
        ON CONFLICT (id) DO UPDATE SET used_at = $3";
    let note = sqlx::query(NOTE).bind(ProjectId::of(root).to_string()).bind(root.display().to_string());
    note.bind(now_ms()).execute(to).await?;
    Ok(())
}

impl Store {
    /// The most recently used first.
    pub async fn projects(&self) -> Result<Vec<KnownProject>, StoreError> {
        let select = sqlx::query_as("SELECT id, root, used_at FROM projects ORDER BY used_at DESC");
        let project = |(id, root, used_at): (String, String, i64)| KnownProject {
            id: ProjectId::new(id),
            root: root.into(),
            used_at: timestamp(used_at),
        };
        Ok(select.fetch_all(&self.pool).await?.into_iter().map(project).collect())
    }

    pub async fn add_project(&self, root: &Path) -> Result<(), StoreError> {
        note_use(&self.pool, root).await
    }

    /// Takes it off the list until it is used again. Its sessions and runs stay.
    pub async fn forget_project(&self, id: &ProjectId) -> Result<(), StoreError> {
        sqlx::query("DELETE FROM projects WHERE id = $1").bind(id.as_str()).execute(&self.pool).await?;
        Ok(())
    }

    /// Oldest first.
    pub async fn spending(&self, since: Timestamp) -> Result<Vec<Outlay>, StoreError> {
        const SINCE: &str = "
            SELECT hour, project, cost, tokens, unpriced_tokens FROM spending WHERE hour > $1 ORDER BY hour, project";
        let outlay = |(hour, project, cost, tokens, unpriced): (i64, String, i64, i64, i64)| Outlay {
            hour: timestamp(hour),
            project_id: ProjectId::new(project),
            cost_usd: cost as f64 / PARTS_OF_A_DOLLAR,
            tokens: tokens as u64,
            unpriced_tokens: unpriced as u64,
        };
        let rows = sqlx::query_as(SINCE).bind(since.as_millisecond() - HOUR_MS).fetch_all(&self.pool).await?;
        Ok(rows.into_iter().map(outlay).collect())
    }
}
