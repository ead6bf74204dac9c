//! Recording and finding runs. This table belongs to the coordinator.

use afk_protocol::{ProjectId, Record, RunEvent, RunId, Source};
use jiff::Timestamp;
use sqlx::{AnyConnection, Connection};

use crate::select::Select;
use crate::{Cursor, Log, Posted, Store, StoreError, Tally};

#[derive(Clone, Copy, Default)]
pub struct RunFilter<'a> {
    pub project: Option<&'a ProjectId>,
    /// The names of stages, or none for any.
    pub states: &'static [&'static str],
    /// The run entered its stage no earlier than this.
    pub since: Option<Timestamp>,
    pub before: Option<&'a Cursor>,
}

impl Log<RunEvent> {
    /// Stores all of the events or none, and with them takes the command that caused them out of the inbox.
    pub async fn commit<C>(
        &mut self,
        run: &RunId,
        events: Vec<RunEvent>,
        cause: Option<&Posted<C>>,
    ) -> Result<Vec<Record<RunEvent>>, StoreError> {
        let store = &self.lease.store;
        let mut connection = store.pool.acquire().await?;
        let mut transaction = connection.begin_with(store.begin_statement()).await?;
        let (mut records, mut news) = (Vec::new(), Vec::new());
        for (seq, event) in (self.last_seq + 1..).zip(events) {
            let (record, stored) = self.insert(&mut *transaction, seq, event).await?;
            index(&mut transaction, run, &record).await?;
            records.push(record);
            news.push(stored);
        }
        if let Some(posted) = cause {
            let take = sqlx::query("DELETE FROM inbox WHERE stream = $1 AND id = $2");
            take.bind(&self.lease.name).bind(&posted.id).execute(&mut *transaction).await?;
        }
        transaction.commit().await?;
        self.last_seq += records.len() as u64;
        news.iter().for_each(|stored| self.lease.announce(stored));

        Ok(records)
    }
}

async fn index(
    connection: &mut AnyConnection,
    run: &RunId,
    record: &Record<RunEvent>,
) -> Result<(), StoreError> {
    const SUBMIT: &str = "
        INSERT INTO runs (id, project, created_at, entered_at, state) VALUES ($1, $2, $3, $3, 'queued')";
    const ENTER: &str = "UPDATE runs SET state = $2, entered_at = $3 WHERE id = $1";
    let query = match &record.event {
        RunEvent::Submitted(spec) => sqlx::query(SUBMIT)
            .bind(run.as_str())
            .bind(ProjectId::of(&spec.root).to_string())
            .bind(record.at.as_millisecond()),
        RunEvent::Entered { stage } => {
            sqlx::query(ENTER).bind(run.as_str()).bind(stage.name()).bind(record.at.as_millisecond())
        }
        _ => return Ok(()),
    };
    query.execute(&mut *connection).await?;
    if let RunEvent::Submitted(spec) = &record.event
        && let Source::Issue { number } = spec.source
    {
        let link = sqlx::query("UPDATE issues SET run = $1 WHERE project = $2 AND number = $3");
        let link = link.bind(run.as_str()).bind(ProjectId::of(&spec.root).to_string());
        link.bind(i64::from(number)).execute(connection).await?;
    }
    Ok(())
}

impl Store {
    /// The newest first.
    pub async fn runs(&self, filter: RunFilter<'_>, most: u32) -> Result<Vec<RunId>, StoreError> {
        let rest = format!("ORDER BY created_at DESC, id DESC LIMIT {most}");
        let ids: Vec<(String,)> = filter.select().fetch(self, "id FROM runs", &rest).await?;
        Ok(ids.into_iter().map(|(id,)| RunId::new(id)).collect())
    }

    /// A project's merge queue, in the order that its runs entered it.
    pub async fn landing_runs(&self, project: &ProjectId) -> Result<Vec<RunId>, StoreError> {
        let filter = RunFilter { project: Some(project), states: &["land"], ..RunFilter::default() };
        let ids: Vec<(String,)> =
            filter.select().fetch(self, "id FROM runs", "ORDER BY entered_at, id").await?;
        Ok(ids.into_iter().map(|(id,)| RunId::new(id)).collect())
    }

    pub async fn has_shipped(&self, run: &RunId) -> Result<bool, StoreError> {
        let mut select = Select::equal_to("id", run);
        select.among("state", &["shipped"]);
        Ok(!select.fetch::<(String,)>(self, "id FROM runs", "").await?.is_empty())
    }

    /// How many each project has.
    pub async fn count_runs(&self, filter: RunFilter<'_>) -> Result<Tally, StoreError> {
        filter.select().tally(self, "runs").await
    }

    /// Up to two runs whose id starts with `prefix`: enough to tell a match from an ambiguity.
    pub async fn runs_starting(&self, prefix: &str) -> Result<Vec<RunId>, StoreError> {
        const MATCHING: &str =
            "SELECT id FROM runs WHERE id >= $1 AND id <= $1 || 'zzzzzzzzzz' ORDER BY id LIMIT 2";
        let ids: Vec<String> = sqlx::query_scalar(MATCHING).bind(prefix).fetch_all(&self.pool).await?;
        Ok(ids.into_iter().filter(|id| id.starts_with(prefix)).map(RunId::new).collect())
    }
}

impl RunFilter<'_> {
    fn select(self) -> Select {
        let mut select = Select::default();
        select.equal("project", self.project);
        select.among("state", self.states);
        select.since("entered_at", self.since);
        select.before("created_at", self.before);
        select
    }
}
