//! Listing, finding and deleting sessions. These tables belong to the daemon.

use std::path::Path;

use afk_protocol::{Position, ProjectId, RunId, SessionEvent, SessionId, Standing};
use sqlx::{AnyConnection, AssertSqlSafe};

use crate::{Lease, Log, Passage, Resource, Store, StoreError, Stretch};

const COLUMNS: &str = "id, project, run, parent, parent_seq, shelf, standing";

type Row = (String, String, Option<String>, Option<String>, Option<i64>, String, String);

#[derive(Clone, Debug, PartialEq)]
pub struct SessionEntry {
    pub id: SessionId,
    pub project: ProjectId,
    /// The run that the session works for.
    pub run: Option<RunId>,
    /// Where it was forked from.
    pub parent: Option<Position>,
}

impl SessionEntry {
    pub fn new(id: SessionId, project: ProjectId) -> Self {
        Self { id, project, run: None, parent: None }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Listing {
    pub entry: SessionEntry,
    pub shelf: Shelf,
    /// As of the start or end of the latest turn.
    pub standing: Standing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shelf {
    Current,
    Archived,
}

impl Shelf {
    fn name(self) -> &'static str {
        match self {
            Self::Current => "current",
            Self::Archived => "archived",
        }
    }
}

#[derive(Clone, Copy)]
pub enum Among<'a> {
    All,
    Project(&'a ProjectId),
    /// Those that were started in exactly this folder of the project.
    Folder(&'a ProjectId, &'a Path),
}

/// A run's session is never among those found.
#[derive(Clone, Copy)]
pub struct SessionFilter<'a> {
    pub among: Among<'a>,
    /// Absent for both.
    pub shelf: Option<Shelf>,
    /// Each must be in the session's name, title, id or model, or start a word that was said in it.
    pub words: &'a str,
    pub most: u32,
}

impl Log<SessionEvent> {
    /// Lists the session as it stands, which brings it back from the archive, and makes `passages` searchable.
    pub async fn list(
        &self,
        entry: &SessionEntry,
        standing: &Standing,
        passages: &[Passage],
    ) -> Result<(), StoreError> {
        const LIST: &str = "
            INSERT INTO sessions
                (id, project, workspace, run, parent, parent_seq, shelf, used_at, name, label, standing)
            VALUES ($1, $2, $3, $4, $5, $6, 'current', $7, $8, $9, $10)
            ON CONFLICT (id) DO UPDATE SET shelf = 'current', used_at = $7, name = $8, label = $9, standing = $10";
        let (name, model) = (standing.name.as_deref(), standing.model.as_deref());
        let label = [name.unwrap_or_default(), &standing.title, entry.id.as_str(), model.unwrap_or_default()];

        let mut transaction = self.lease.store.begin().await?;
        sqlx::query(LIST)
            .bind(entry.id.as_str())
            .bind(entry.project.as_str())
            .bind(standing.workspace.as_deref().unwrap_or(Path::new("")).to_string_lossy().into_owned())
            .bind(entry.run.as_ref().map(RunId::as_str))
            .bind(entry.parent.as_ref().map(|parent| parent.session.as_str()))
            .bind(entry.parent.as_ref().map(|parent| parent.seq as i64))
            .bind(standing.at.as_millisecond())
            .bind(name.map(str::to_lowercase))
            .bind(label.join(" ").to_lowercase())
            .bind(serde_json::to_string(standing).map_err(StoreError::format(&self.lease.name))?)
            .execute(&mut *transaction)
            .await?;
        for passage in passages {
            let insert = sqlx::query("INSERT INTO passages (session, seq, words) VALUES ($1, $2, $3)");
            let insert = insert.bind(entry.id.as_str()).bind(passage.seq as i64).bind(passage.words());
            insert.execute(&mut *transaction).await?;
        }
        Ok(transaction.commit().await?)
    }

    /// Removes the log of a session that never began, and was never listed.
    pub async fn discard(self) -> Result<(), StoreError> {
        let delete = sqlx::query("DELETE FROM events WHERE stream = $1");
        delete.bind(&self.lease.name).execute(&self.lease.store.pool).await?;
        self.close().await
    }
}

impl Store {
    pub async fn session(&self, id: &SessionId) -> Result<Option<Listing>, StoreError> {
        Ok(self.select_sessions("id = $1", vec![id.to_string()], 1).await?.pop())
    }

    /// The most recently used first.
    pub async fn sessions(&self, filter: SessionFilter<'_>) -> Result<Vec<Listing>, StoreError> {
        let (mut conditions, mut values) = (vec!["run IS NULL".to_owned()], Vec::new());
        let mut bind = |value: String| {
            values.push(value);
            values.len()
        };
        if let Among::Project(project) | Among::Folder(project, _) = filter.among {
            conditions.push(format!("project = ${}", bind(project.to_string())));
        }
        if let Among::Folder(_, folder) = filter.among {
            conditions.push(format!("workspace = ${}", bind(folder.to_string_lossy().into_owned())));
        }
        conditions.extend(filter.shelf.map(|shelf| format!("shelf = '{}'", shelf.name())));
        for term in self.terms(filter.words) {
            let in_label = format!("label LIKE ${} ESCAPE '!'", bind(term.pattern));
            let said = term.phrase.map(|phrase| {
                format!("OR id IN (SELECT session FROM passages WHERE {})", self.holds_phrase(bind(phrase)))
            });
            conditions.push(format!("({in_label} {})", said.unwrap_or_default()));
        }
        self.select_sessions(&conditions.join(" AND "), values, filter.most).await
    }

    /// The sessions with this name, in any letter case.
    pub async fn sessions_named(&self, name: &str) -> Result<Vec<Listing>, StoreError> {
        self.select_sessions("name = $1", vec![name.to_lowercase()], 1_000).await
    }

    /// Up to two sessions whose id starts with `prefix`: enough to tell a match from an ambiguity.
    pub async fn sessions_starting(&self, prefix: &str) -> Result<Vec<Listing>, StoreError> {
        const MATCHING: &str = "id >= $1 AND id <= $1 || 'zzzzzzzzzzzz'";
        let mut found = self.select_sessions(MATCHING, vec![prefix.to_owned()], 2).await?;
        found.retain(|listing| listing.entry.id.as_str().starts_with(prefix));
        Ok(found)
    }

    async fn select_sessions(
        &self,
        condition: &str,
        values: Vec<String>,
        most: u32,
    ) -> Result<Vec<Listing>, StoreError> {
        let select = format!(
            "SELECT {COLUMNS} FROM sessions WHERE shelf <> 'deleted' AND {condition}
             ORDER BY used_at DESC LIMIT {most}"
        );
        let query =
            values.into_iter().fold(sqlx::query_as(AssertSqlSafe(select)), |query, value| query.bind(value));
        let rows: Vec<Row> = query.fetch_all(&self.pool).await?;

        let mut listings = Vec::new();
        for (id, project, run, parent, parent_seq, shelf, copy) in rows {
            let id = SessionId::new(id);
            let mut standing = Standing::default();
            match serde_json::from_str(&copy) {
                Ok(copy) => standing = copy,
                // The copy is no stored format: one from another version is made anew.
                Err(_) => {
                    self.scan(Resource::Session(&id), Stretch::after(0), |record| standing.apply(&record))
                        .await?
                }
            }
            let position = |(session, seq)| Position { session: SessionId::new(session), seq: seq as u64 };
            let (project, run) = (ProjectId::new(project), run.map(RunId::new));
            let entry = SessionEntry { id, project, run, parent: parent.zip(parent_seq).map(position) };
            let shelf = if shelf == Shelf::Archived.name() { Shelf::Archived } else { Shelf::Current };
            listings.push(Listing { entry, shelf, standing });
        }
        Ok(listings)
    }

    pub async fn shelve_session(&self, id: &SessionId, shelf: Shelf) -> Result<(), StoreError> {
        let update = sqlx::query("UPDATE sessions SET shelf = $2 WHERE id = $1 AND shelf <> 'deleted'");
        update.bind(id.as_str()).bind(shelf.name()).execute(&self.pool).await?;
        Ok(())
    }

    /// Deletes all of the session that no fork refers to. Returns whether one does.
    pub async fn delete_session(&self, id: &SessionId, lease: Lease) -> Result<bool, StoreError> {
        const FORGET: [&str; 4] = [
            "UPDATE sessions SET shelf = 'deleted', name = NULL, label = '', standing = '' WHERE id = $1",
            "DELETE FROM passages WHERE session = $1",
            "DELETE FROM prompts WHERE session = $1",
            "DELETE FROM inbox WHERE stream = 'session/' || $1",
        ];
        let mut transaction = self.begin().await?;
        for statement in FORGET {
            sqlx::query(statement).bind(id.as_str()).execute(&mut *transaction).await?;
        }
        let is_referred_to = trim(&mut transaction, id.to_string()).await?;
        transaction.commit().await?;
        lease.release().await.map(|()| is_referred_to)
    }
}

/// Cuts a deleted session's log back to its last fork, and so on up through its deleted parents.
/// Returns whether any of its own log had to stay.
async fn trim(connection: &mut AnyConnection, first: String) -> Result<bool, StoreError> {
    const NEEDED: &str = "
        SELECT parent, (SELECT MAX(fork.parent_seq) FROM sessions AS fork WHERE fork.parent = sessions.id)
        FROM sessions WHERE id = $1 AND shelf = 'deleted'";
    let mut next = Some(first.clone());
    while let Some(id) = next.take() {
        let row: Option<(Option<String>, Option<i64>)> =
            sqlx::query_as(NEEDED).bind(&id).fetch_optional(&mut *connection).await?;
        let Some((parent, needed)) = row else { break };
        let delete = sqlx::query("DELETE FROM events WHERE stream = 'session/' || $1 AND seq > $2");
        delete.bind(&id).bind(needed.unwrap_or(0)).execute(&mut *connection).await?;
        if needed.is_some() {
            return Ok(id == first);
        }
        sqlx::query("DELETE FROM sessions WHERE id = $1").bind(&id).execute(&mut *connection).await?;
        next = parent;
    }
    Ok(false)
}
