//! Listing, finding and deleting sessions. These tables belong to the daemon.

use std::path::{Path, PathBuf};

use afk_protocol::{Phase, Position, ProjectId, Record, RunId, SessionEvent, SessionId, Status};
use jiff::Timestamp;
use sqlx::AnyConnection;

use crate::database::{now_ms, timestamp};
use crate::projects::{self, Outlays};
use crate::search::Passage;
use crate::select::Select;
use crate::{Cursor, Lease, Log, News, Resource, Store, StoreError, Stretch, Tally};

const COLUMNS: &str = "id, root, run, parent, parent_seq, shelf, used_at, status FROM sessions";
type Row = (String, String, Option<String>, Option<String>, Option<i64>, String, i64, String);

#[derive(Clone, Debug, PartialEq)]
pub struct SessionEntry {
    pub id: SessionId,
    pub project: ProjectId,
    /// The project's, also where the session works in a checkout.
    pub root: PathBuf,
    /// The run that the session works for.
    pub run: Option<RunId>,
    /// Where it was forked from.
    pub parent: Option<Position>,
}

impl SessionEntry {
    pub fn new(id: SessionId, root: &Path) -> Self {
        Self { id, project: ProjectId::of(root), root: root.to_owned(), run: None, parent: None }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Listing {
    pub entry: SessionEntry,
    pub shelf: Shelf,
    /// As of the start or end of the latest turn or chore.
    pub status: Status,
}

/// What the events since a session was last listed add to the indexes.
#[derive(Default)]
pub struct Unlisted {
    pub events: u64,
    passages: Vec<Passage>,
    outlays: Outlays,
}

impl Unlisted {
    pub fn add(&mut self, record: &Record<SessionEvent>) {
        self.events += 1;
        self.passages.extend(Passage::of(record));
        self.outlays.add(record);
    }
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

#[derive(Clone, Copy, Default)]
pub enum Among<'a> {
    #[default]
    All,
    Project(&'a ProjectId),
    /// Those that were started in exactly this folder of the project.
    Folder(&'a ProjectId, &'a Path),
}

/// What a session was doing when it was last listed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Doing {
    Work,
    /// Waiting for an answer.
    Asking,
    /// Halted by a failure, a limit or a spent quota.
    Troubled,
    Nothing,
}

impl Doing {
    pub fn of(Status { standing, request, .. }: &Status) -> Self {
        match standing.phase {
            phase if phase.is_busy() => Self::Work,
            _ if request.is_some() => Self::Asking,
            Phase::Halted if standing.trouble.is_some() => Self::Troubled,
            _ => Self::Nothing,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Work => "work",
            Self::Asking => "asking",
            Self::Troubled => "troubled",
            Self::Nothing => "nothing",
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct SessionFilter<'a> {
    pub among: Among<'a>,
    /// Absent for both.
    pub shelf: Option<Shelf>,
    /// Each must be in the session's name, title, id or model, or start a word that was said in it.
    pub words: &'a str,
    pub with_runs: bool,
    pub doing: Option<Doing>,
    pub used_since: Option<Timestamp>,
    /// It was neither used nor moved between shelves from this time on.
    pub untouched_since: Option<Timestamp>,
    pub before: Option<&'a Cursor>,
}

impl Log<SessionEvent> {
    /// Lists the session as it stands, which brings it back from the archive, and indexes what is `unlisted`.
    pub async fn list(
        &self,
        entry: &SessionEntry,
        status: &Status,
        unlisted: Unlisted,
    ) -> Result<(), StoreError> {
        const LIST: &str = "
            INSERT INTO sessions (
                id, project, root, workspace, run, parent, parent_seq,
                shelf, shelved_at, used_at, state, name, label, status
            )
            VALUES ($1, $2, $3, $4, $5, $6, $7, 'current', 0, $8, $9, $10, $11, $12)
            ON CONFLICT (id) DO UPDATE
            SET shelf = 'current', used_at = $8, state = $9, name = $10, label = $11, status = $12";
        let standing = &status.standing;
        let (name, model) = (standing.name.as_deref(), standing.model.as_deref());
        let label = [name.unwrap_or_default(), &standing.title, entry.id.as_str(), model.unwrap_or_default()];
        let mut transaction = self.lease.store.begin().await?;
        sqlx::query(LIST)
            .bind(entry.id.as_str())
            .bind(entry.project.as_str())
            .bind(entry.root.to_string_lossy().into_owned())
            .bind(standing.workspace.as_deref().unwrap_or(Path::new("")).to_string_lossy().into_owned())
            .bind(entry.run.as_ref().map(RunId::as_str))
            .bind(entry.parent.as_ref().map(|parent| parent.session.as_str()))
            .bind(entry.parent.as_ref().map(|parent| parent.seq as i64))
            .bind(standing.at.as_millisecond())
            .bind(Doing::of(status).name())
            .bind(name.map(str::to_lowercase))
            .bind(label.join(" ").to_lowercase())
            .bind(serde_json::to_string(status).map_err(StoreError::format(&self.lease.name))?)
            .execute(&mut *transaction)
            .await?;
        for passage in unlisted.passages {
            let insert = sqlx::query("INSERT INTO passages (session, seq, words) VALUES ($1, $2, $3)");
            let insert = insert.bind(entry.id.as_str()).bind(passage.seq as i64).bind(passage.words());
            insert.execute(&mut *transaction).await?;
        }
        unlisted.outlays.store(&mut transaction, &entry.project).await?;
        projects::note_use(&mut *transaction, &entry.root).await?;
        transaction.commit().await?;
        self.lease.announce(&News::Listed);
        Ok(())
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
        Ok(self.listings(Select::equal_to("id", id), 1).await?.pop())
    }

    /// The most recently used first.
    pub async fn sessions(&self, filter: SessionFilter<'_>, most: u32) -> Result<Vec<Listing>, StoreError> {
        self.listings(self.select(filter), most).await
    }

    /// How many each project has.
    pub async fn count_sessions(&self, filter: SessionFilter<'_>) -> Result<Tally, StoreError> {
        self.select(filter).tally(self, "sessions").await
    }

    fn select(&self, filter: SessionFilter<'_>) -> Select {
        let mut select = Select::default();
        if !filter.with_runs {
            select.require("run IS NULL");
        }
        if let Among::Project(project) | Among::Folder(project, _) = filter.among {
            select.equal("project", Some(project));
        }
        if let Among::Folder(_, folder) = filter.among {
            select.equal("workspace", Some(folder.display()));
        }
        select.equal("shelf", filter.shelf.map(Shelf::name));
        select.equal("state", filter.doing.map(Doing::name));
        select.since("used_at", filter.used_since);
        if let Some(time) = filter.untouched_since.map(Timestamp::as_millisecond) {
            select.require(format!("used_at < {time} AND shelved_at < {time}"));
        }
        select.before("used_at", filter.before);
        for term in self.terms(filter.words) {
            let in_label = format!("label LIKE ${} ESCAPE '!'", select.bind(term.pattern));
            let said = term.phrase.map(|phrase| {
                format!(
                    "OR id IN (SELECT session FROM passages WHERE {})",
                    self.holds_phrase(select.bind(phrase))
                )
            });
            select.require(format!("({in_label} {})", said.unwrap_or_default()));
        }
        select
    }

    /// The sessions with this name, in any letter case.
    pub async fn sessions_named(&self, name: &str) -> Result<Vec<Listing>, StoreError> {
        self.listings(Select::equal_to("name", name.to_lowercase()), 1_000).await
    }

    /// Up to two sessions whose id starts with `prefix`: enough to tell a match from an ambiguity.
    pub async fn sessions_starting(&self, prefix: &str) -> Result<Vec<Listing>, StoreError> {
        let mut select = Select::default();
        let place = select.bind(prefix.to_owned());
        select.require(format!("id >= ${place} AND id <= ${place} || 'zzzzzzzzzzzz'"));
        let mut found = self.listings(select, 2).await?;
        found.retain(|listing| listing.entry.id.as_str().starts_with(prefix));
        Ok(found)
    }

    /// Whether any session works in this folder or below it.
    pub async fn has_session_in(&self, folder: &Path) -> Result<bool, StoreError> {
        let mut select = Select::default();
        let place = select.bind(folder.join("").display().to_string());
        select.require(format!("substr(workspace, 1, length(${place})) = ${place}"));
        Ok(!self.listings(select, 1).await?.is_empty())
    }

    async fn listings(&self, mut select: Select, most: u32) -> Result<Vec<Listing>, StoreError> {
        select.require("shelf <> 'deleted'");
        let rest = format!("ORDER BY used_at DESC, id DESC LIMIT {most}");
        let mut listings = Vec::new();
        for (id, root, run, parent, parent_seq, shelf, used_at, copy) in
            select.fetch::<Row>(self, COLUMNS, &rest).await?
        {
            let id = SessionId::new(id);
            let mut status = Status::default();
            match serde_json::from_str(&copy) {
                Ok(copy) => status = copy,
                // The copy is no stored format: one from another version is made anew.
                Err(_) => {
                    self.scan(Resource::Session(&id), Stretch::after(0), |record| status.apply(&record))
                        .await?
                }
            }
            // The next page goes by this, so it must be what the order went by.
            status.standing.at = timestamp(used_at);
            let position = |(session, seq)| Position { session: SessionId::new(session), seq: seq as u64 };
            let (run, parent) = (run.map(RunId::new), parent.zip(parent_seq).map(position));
            let entry = SessionEntry { run, parent, ..SessionEntry::new(id, Path::new(&root)) };
            let shelf = if shelf == Shelf::Archived.name() { Shelf::Archived } else { Shelf::Current };
            listings.push(Listing { entry, shelf, status });
        }
        Ok(listings)
    }

    pub async fn shelve_session(&self, id: &SessionId, shelf: Shelf) -> Result<(), StoreError> {
        const SHELVE: &str =
            "UPDATE sessions SET shelf = $2, shelved_at = $3 WHERE id = $1 AND shelf <> 'deleted'";
        self.appear()?;
        sqlx::query(SHELVE).bind(id.as_str()).bind(shelf.name()).bind(now_ms()).execute(&self.pool).await?;
        self.presence.announce::<()>(&Resource::Session(id).name(), &News::Listed);
        Ok(())
    }

    /// Deletes all of the session that no fork refers to. Returns whether one does.
    pub async fn delete_session(&self, id: &SessionId, lease: Lease) -> Result<bool, StoreError> {
        const FORGET: [&str; 5] = [
            "UPDATE sessions SET shelf = 'deleted', name = NULL, label = '', status = '' WHERE id = $1",
            "DELETE FROM passages WHERE session = $1",
            "DELETE FROM prompts WHERE session = $1",
            "DELETE FROM receipts WHERE request || answer LIKE '%' || $1 || '%'",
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
