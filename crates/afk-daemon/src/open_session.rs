//! A session as a front end has it open.
//!
//! Commands go through the session's inbox, and events come back to an observer. That is the same whether this
//! process holds the session or follows another that does.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use afk_config::Config;
use afk_llm::Facts;
use afk_protocol::{
    Effort, Observer, PermissionMode, Position, Record, SessionCommand, SessionEvent, SessionId, Status,
};
use afk_session::{Purpose, lineage};
use afk_store::{Listing, Resource, SessionEntry};
use tokio::sync::{Mutex, watch};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use crate::hosting::{Host, Seat};
use crate::paths::Paths;
use crate::{Continuation, DaemonError, Engine, LocalDaemon, Wish};

/// How far back a resumed session's transcript is shown, in events.
const RECAP_EVENTS: u64 = 120;
const PROMPTS_KEPT: u32 = 2_000;

pub struct Opening {
    pub session: Continuation,
    /// These overrule both the settings and what the session last had.
    pub wish: Wish,
    pub effort: Option<Effort>,
    pub mode: Option<PermissionMode>,
    /// No person is in front of this process, so it lets go of an idle session when another asks.
    pub yields: bool,
}

pub struct OpenSession {
    pub(crate) daemon: LocalDaemon,
    pub(crate) entry: SessionEntry,
    pub(crate) workdir: PathBuf,
    status: watch::Receiver<Status>,
    opened_at: Position,
    is_following: bool,
    paths: Paths,
    cancel: CancellationToken,
    host: Mutex<Option<JoinHandle<Result<(), DaemonError>>>>,
}

impl LocalDaemon {
    /// A session of another project is opened with that project's settings.
    pub async fn open(&self, opening: Opening, observer: Observer) -> Result<OpenSession, DaemonError> {
        let (listing, name) = self.find(opening.session).await?;
        let standing = listing.status.standing;
        let workdir = standing.workspace.clone().unwrap_or_else(|| self.config.project.workdir.clone());
        let mut daemon = Self { observer, ..self.working_in(&workdir) };
        if !workdir.is_dir() {
            return Err(DaemonError::refused(format!(
                "that session's folder, {}, is gone",
                workdir.display()
            )));
        } else if listing.entry.project != self.config.project.id {
            let folder = if daemon.checkout.is_some() { &listing.entry.root } else { &workdir };
            daemon.config = Arc::new(Config::load(self.config.env.clone(), folder, folder)?);
        }

        // A key that has gone since must not lock the user out of their session.
        let (wish, last) = (&opening.wish, Engine::of(&standing));
        let engine = daemon.engine(wish, last.as_ref()).or_else(|_| daemon.engine(wish, None))?;
        // Only plan mode is inherited, so that resuming cannot turn the sandbox off unasked.
        let inherited = Some(standing.mode).filter(|mode| *mode == PermissionMode::Plan);
        let mode = opening.mode.or(inherited).unwrap_or(daemon.config.settings.permission_mode);

        let (cancel, (reports, status)) = (CancellationToken::new(), watch::channel(Status::default()));
        let entry = listing.entry;
        let agent = daemon.agent(&engine, daemon.in_place(&workdir, mode), Purpose::Talk.into()).await?;
        let host = Host {
            daemon: daemon.clone(),
            agent,
            entry: entry.clone(),
            engine,
            effort: opening.effort,
            yields: opening.yields,
            mode,
            name,
            reports,
            cancel: cancel.clone(),
        };
        let seat = host.take_seat(true).await?;

        let opened_at = Position { session: entry.id.clone(), seq: status.borrow().standing.seq };
        let (is_following, paths) =
            (matches!(seat, Seat::Following(..)), Paths::new(workdir.clone(), daemon.config.dirs.clone()));
        let host = Mutex::new(Some(tokio::spawn(host.run(seat))));
        Ok(OpenSession { daemon, entry, workdir, status, opened_at, is_following, paths, cancel, host })
    }
}

impl OpenSession {
    pub fn id(&self) -> &SessionId {
        &self.entry.id
    }

    pub fn workdir(&self) -> &Path {
        &self.workdir
    }

    /// Where it works, as its user would say it.
    pub fn place(&self) -> String {
        let is_isolated = self.daemon.checkout.is_some();
        let folder = if is_isolated { &self.entry.root } else { &self.workdir };
        let short = folder.strip_prefix(&self.config().dirs.home).map(|below| Path::new("~").join(below));
        let lead = if is_isolated { "a checkout of " } else { "" };
        format!("{lead}{}", short.as_ref().unwrap_or(folder).display())
    }

    pub fn config(&self) -> &Config {
        &self.daemon.config
    }

    /// Whether another process held the session when it was opened.
    pub fn is_following(&self) -> bool {
        self.is_following
    }

    /// It closes when the session can no longer be reached, and [`OpenSession::close`] then says why.
    pub fn status(&self) -> watch::Receiver<Status> {
        self.status.clone()
    }

    /// Whether it has let go of the session, or is about to.
    pub(crate) fn is_closing(&self) -> bool {
        self.cancel.is_cancelled() || self.status.has_changed().is_err()
    }

    pub(crate) fn now(&self) -> Status {
        self.status.borrow().clone()
    }

    /// The log's end, once a session that was cut short has recorded what became of its files.
    pub(crate) async fn settled_position(&self) -> Position {
        let _ = self
            .status()
            .wait_for(|now| now.standing.snapshot.is_none() || now.standing.phase.is_busy())
            .await;
        self.position()
    }

    pub(crate) fn position(&self) -> Position {
        Position { session: self.id().clone(), seq: self.status.borrow().standing.seq }
    }

    pub fn facts(&self, model: &str) -> Facts {
        self.daemon.facts(model)
    }

    pub async fn send(&self, command: SessionCommand) -> Result<(), DaemonError> {
        Ok(self.daemon.store.post(Resource::Session(self.id()), &command).await?)
    }

    /// The last event that [`OpenSession::recap`] covers.
    pub fn opened_at(&self) -> u64 {
        self.opened_at.seq
    }

    /// The end of the conversation as it was when the session was opened.
    pub async fn recap(&self) -> Result<Vec<Record<SessionEvent>>, DaemonError> {
        let tail = lineage::tail(&self.daemon.store, &self.opened_at, RECAP_EVENTS, &[]).await?;
        Ok(tail.events.into_iter().map(|(_, record)| record).collect())
    }

    /// What has been typed in this project, newest first.
    pub async fn prompts(&self) -> Result<Vec<String>, DaemonError> {
        Ok(self.daemon.store.prompts(&self.entry.project, PROMPTS_KEPT).await?)
    }

    /// The paths that `typed` may be the start or a fuzzy part of, best first. A folder's ends in a slash.
    pub async fn complete_path(&self, typed: String) -> Vec<String> {
        self.paths.complete(typed).await
    }

    /// Opens another session, or a new one, to take this one's place. Within a project, the mode carries over.
    pub async fn open_next(&self, id: Option<SessionId>, observer: Observer) -> Result<Self, DaemonError> {
        let standing = self.now().standing;
        let opening = match id {
            None => Opening {
                session: Continuation::New,
                wish: Engine::of(&standing).into(),
                effort: standing.effort,
                mode: Some(standing.mode),
                yields: false,
            },
            Some(id) => {
                let other = self.daemon.store.session(&id).await?;
                let stays = |other: &Listing| {
                    other.entry.project == self.entry.project
                        && other.status.standing.mode != PermissionMode::Plan
                };
                let mode = other.filter(stays).map(|_| standing.mode);
                Opening {
                    session: Continuation::Exactly(id),
                    wish: Wish::default(),
                    effort: None,
                    mode,
                    yields: false,
                }
            }
        };
        self.daemon.open(opening, observer).await
    }

    /// Stops any work of this process's at once, ends its commands, and lets go of the session.
    pub async fn close(&self) -> Result<(), DaemonError> {
        self.cancel.cancel();
        match self.host.lock().await.take() {
            Some(host) => host.await.map_err(DaemonError::refused)?,
            None => Ok(()),
        }
    }
}
