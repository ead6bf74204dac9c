//! All the work at once: projects, what waits, what was spent, and what has changed.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use afk_line::Report;
use afk_link::{Folders, Page, Session, Setup, State as SessionState, Untrusted};
use afk_protocol::{ProjectId, RunId, SessionId, Stage};
use afk_store::{Change, Doing, KnownProject, Outlay, RunFilter, SessionFilter, Shelf, Tally};
use axum::Json;
use axum::extract::{Path, Query, State};
use axum::response::NoContent;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::broadcast::error::TryRecvError;
use tokio::sync::{broadcast, mpsc};

use super::streams::{Listener, Streamed, Streaming};
use super::{Done, Hub, Id, LONGEST_PAGE, Refusal, Reply};

const DAY: Duration = Duration::from_hours(24);
const BETWEEN_HINTS: Duration = Duration::from_millis(200);

/// A reason to fetch a list again.
#[derive(Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(super) enum Hint {
    Changed {
        sessions: BTreeSet<SessionId>,
        runs: BTreeSet<RunId>,
    },
    /// Anything may have changed. Each stream starts with this.
    Reset,
    Ping,
}

impl Streamed for Hint {
    fn ping() -> Self {
        Self::Ping
    }

    fn seq(&self) -> Option<u64> {
        None
    }
}

pub(super) async fn events(State(hub): Hub, listener: Listener) -> Result<Streaming<Hint>, Refusal> {
    let ((hints, receiver), mut changes) = (mpsc::channel(1), hub.link.changes());
    tokio::spawn(async move {
        let mut hint = Hint::Reset;
        while hints.send(hint).await.is_ok() {
            tokio::time::sleep(BETWEEN_HINTS).await;
            tokio::select! {
                first = changes.recv() => hint = gather(first.unwrap_or(Change::Anything), &mut changes),
                () = hints.closed() => return,
            }
        }
    });
    Ok(listener.hear(receiver))
}

fn gather(first: Change, rest: &mut broadcast::Receiver<Change>) -> Hint {
    let (mut sessions, mut runs, mut next) = (BTreeSet::new(), BTreeSet::new(), Ok(first));
    loop {
        match next {
            Ok(Change::Session(id)) => drop(sessions.insert(id)),
            Ok(Change::Run(id)) => drop(runs.insert(id)),
            Err(TryRecvError::Empty) => return Hint::Changed { sessions, runs },
            Ok(Change::Anything) | Err(_) => {
                *rest = rest.resubscribe();
                return Hint::Reset;
            }
        }
        next = rest.try_recv();
    }
}

fn sessions_doing(doing: Doing) -> SessionFilter<'static> {
    SessionFilter { doing: Some(doing), shelf: Some(Shelf::Current), ..SessionFilter::default() }
}

fn runs_in(states: &'static [&'static str]) -> RunFilter<'static> {
    RunFilter { states, ..RunFilter::default() }
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Inbox {
    /// Each has a `request` or `trouble`.
    sessions: Vec<Session>,
    runs: Vec<Report>,
}

pub(super) async fn inbox(State(hub): Hub) -> Reply<Inbox> {
    let mut sessions = hub.link.sessions(sessions_doing(Doing::Asking), LONGEST_PAGE).await?;
    sessions.extend(hub.link.sessions(sessions_doing(Doing::Troubled), LONGEST_PAGE).await?);
    let mut runs = hub.reports(runs_in(Stage::WAITING), LONGEST_PAGE).await?;
    sessions.sort_by_key(|session| session.updated_at);
    runs.sort_by_key(|run| run.updated_at);
    Ok(Json(Inbox { sessions, runs }))
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Project {
    id: ProjectId,
    name: String,
    root: String,
    #[schemars(with = "String")]
    used_at: Timestamp,
    /// Sessions and runs.
    working: u64,
    waiting: u64,
    /// Runs, in the last seven days.
    shipped: u64,
}

pub(super) async fn projects(State(hub): Hub) -> Reply<Page<Project>> {
    let busy = hub.link.sessions(sessions_doing(Doing::Work), LONGEST_PAGE).await?.into_iter();
    let busy =
        busy.filter(|session| session.state != SessionState::Interrupted).map(|session| session.project_id);
    let driven = hub.reports(runs_in(Stage::WORKING), LONGEST_PAGE).await?.into_iter();
    let mut working = Tally::new();
    for project in busy.chain(driven.filter(|run| run.active).map(|run| run.project_id)) {
        *working.entry(project).or_default() += 1;
    }
    let asking = hub.link.count_sessions(sessions_doing(Doing::Asking)).await?;
    let troubled = hub.link.count_sessions(sessions_doing(Doing::Troubled)).await?;
    let parked = hub.store.count_runs(runs_in(Stage::WAITING)).await?;
    let since = Some(Timestamp::now() - DAY * 7);
    let shipped = hub.store.count_runs(RunFilter { since, ..runs_in(&["shipped"]) }).await?;
    let row = |KnownProject { id, root, used_at }| {
        let count = |tally: &Tally| tally.get(&id).copied().unwrap_or(0);
        Project {
            name: root.file_name().unwrap_or(root.as_os_str()).display().to_string(),
            root: root.display().to_string(),
            used_at,
            working: count(&working),
            waiting: count(&asking) + count(&troubled) + count(&parked),
            shipped: count(&shipped),
            id,
        }
    };
    Ok(Json(hub.link.projects().await?.into_iter().map(row).collect()))
}

pub(super) async fn forget_project(State(hub): Hub, Path(Id { id }): Path<Id<ProjectId>>) -> Done {
    Ok(hub.link.forget_project(&id).await.map(|()| NoContent)?)
}

#[derive(Deserialize, JsonSchema)]
#[schemars(inline)]
pub(super) struct Period {
    /// How far back. The default is 30.
    days: Option<u16>,
}

pub(super) async fn spending(State(hub): Hub, Query(Period { days }): Query<Period>) -> Reply<Page<Outlay>> {
    let since = Timestamp::now() - DAY * days.unwrap_or(30).into();
    Ok(Json(hub.link.spending(since).await?.into_iter().collect()))
}

#[derive(Deserialize, JsonSchema)]
#[schemars(inline)]
pub(super) struct Place {
    /// It may start with `~`. A relative one starts where `afk web` was started, which is also the default.
    #[serde(default)]
    pub path: PathBuf,
}

pub(super) async fn folders(State(hub): Hub, Query(Place { path }): Query<Place>) -> Reply<Folders> {
    Ok(Json(hub.link.folders(&path).await?))
}

pub(super) async fn setup(State(hub): Hub, Query(Place { path }): Query<Place>) -> Reply<Setup> {
    Ok(Json(hub.link.setup(&path).await?))
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Consent {
    path: PathBuf,
    /// Exactly as the project's setup listed them.
    settings: Vec<Untrusted>,
}

pub(super) async fn trust(State(hub): Hub, Json(Consent { path, settings }): Json<Consent>) -> Done {
    Ok(hub.link.trust(&path, settings).await.map(|()| NoContent)?)
}
