//! Sessions over the link. Reading needs only the store, and a session is opened only to steer it.

use std::path::Path;
use std::sync::Arc;

use afk_link::{
    Changes, Code, Diagnostics, Export, Isolation, NewSession, OpenRequest, Outcome, Said, Session, Sessions,
    State, Transcript,
};
use afk_protocol::{
    Action, Attachment, BlobId, Chore, Delivery, Frame, Phase, Position, Response, SessionCommand,
    SessionEvent, SessionId, Slash, Status, UserMessage,
};
use afk_session::{Conversation, Ledger, lineage};
use afk_store::{Change, Holder, Holders, Listing, Resource, SessionFilter, Shelf, Tally};
use async_trait::async_trait;
use tokio::sync::{broadcast, mpsc};

use super::{Machine, changes};
use crate::actions::screen;
use crate::export::{self, Format};
use crate::paths::Paths;
use crate::{Continuation, DaemonError, LocalDaemon, OpenSession, Opening, isolation, removal};

impl Machine {
    pub(super) async fn listing(&self, id: &SessionId) -> Result<Listing, DaemonError> {
        self.store.session(id).await?.ok_or_else(|| DaemonError::UnknownSession(id.to_string()))
    }

    /// With its status as of now.
    async fn current(&self, id: &SessionId) -> Result<Listing, DaemonError> {
        let mut listing = self.listing(id).await?;
        Conversation::catch_up_status(&self.store, id, &mut listing.status, |_| ()).await?;
        Ok(listing)
    }

    /// The folder whose settings the session works by.
    pub(super) fn project_folder<'a>(&self, Listing { entry, status, .. }: &'a Listing) -> &'a Path {
        let is_in_place = |workdir: &&Path| !workdir.starts_with(isolation::checkouts(&self.around.dirs));
        status.standing.workspace.as_deref().filter(is_in_place).unwrap_or(&entry.root)
    }

    async fn inspect(&self, id: &SessionId) -> Result<(LocalDaemon, Status), DaemonError> {
        let listing = self.current(id).await?;
        let daemon =
            self.daemon(self.project_folder(&listing)).unwrap_or_else(|_| self.onlooker(&listing.entry.root));
        Ok((daemon.working_in(&workdir(&listing.status)), listing.status))
    }

    async fn opening(&self, id: &SessionId, new: &NewSession) -> Result<(LocalDaemon, Opening), DaemonError> {
        let daemon = self.daemon(&new.path)?;
        screen(&daemon.config, &new.message.text, &new.message.attachments)?;
        let wish = crate::Wish { runtime: new.runtime.clone(), model: new.model.clone() };
        let wish = Some(daemon.engine(&wish, None)?).into();
        let workdir = match new.isolation {
            Isolation::InPlace => daemon.config.project.workdir.clone(),
            Isolation::Checkout => {
                let (workdir, install) = daemon.isolate(id).await?;
                if !install.is_empty() {
                    let chore = Chore::Install { commands: install };
                    self.store.post(Resource::Session(id), &SessionCommand::Do { chore }).await?;
                }
                workdir
            }
        };
        let session = Continuation::NewAs { id: id.clone(), workdir };
        Ok((daemon, Opening { session, wish, effort: new.effort, mode: new.mode, yields: true }))
    }

    /// Returns once the session can be found.
    async fn begin(&self, session: Arc<OpenSession>, message: UserMessage) -> Result<(), DaemonError> {
        let mut status = session.status();
        session.perform(Action::Submit { message, delivery: Delivery::Now }).await?;
        while self.store.session(session.id()).await?.is_none() {
            if status.changed().await.is_err() {
                session.close().await?;
                return Err(DaemonError::refused("afk stopped before the session began"));
            }
        }
        Ok(())
    }
}

fn workdir(status: &Status) -> std::path::PathBuf {
    status.standing.workspace.clone().unwrap_or_default()
}

/// Any other command shows something or sets something, and would leave no conversation behind.
fn can_begin(message: &UserMessage) -> bool {
    match Slash::split(&message.text) {
        Some((name, arguments)) => match Slash::named(name) {
            Some(Slash::Plan) => !arguments.is_empty(),
            command => matches!(command, Some(Slash::Init) | None),
        },
        None => true,
    }
}

fn view(listing: Listing, holders: &Holders, checkouts: &Path) -> Session {
    let (workdir, Listing { entry, shelf, status }) = (workdir(&listing.status), listing);
    let Status { standing, context_tokens, tasks, request } = status;
    let holder = holders.of(Resource::Session(&entry.id));
    let state = match standing.phase {
        phase if phase.is_busy() && holder.is_none() => State::Interrupted,
        Phase::Working => State::Working,
        Phase::Stopping => State::Stopping,
        _ if request.is_some() => State::Waiting,
        // How a chore ended is in the transcript, and there is nothing to go on with.
        Phase::Halted if !standing.is_chore || !standing.queue.is_empty() => State::Halted,
        Phase::Halted | Phase::Idle | Phase::WaitingForYou => State::Idle,
    };
    // An answer that came before the turn has ended would be dropped.
    let request = request.filter(|_| state == State::Waiting).map(|(call, request)| OpenRequest {
        menu: request.menu(&call, standing.mode_after_plan),
        call,
        request,
    });
    Session {
        id: entry.id,
        project_id: entry.project,
        project: entry.root.display().to_string(),
        workspace: workdir.display().to_string(),
        title: standing.title,
        name: standing.name,
        state,
        trouble: standing.trouble,
        runtime: standing.runtime,
        model: standing.model,
        effort: standing.effort,
        mode: standing.mode,
        turns: standing.turns,
        spend: standing.spend,
        updated_at: standing.at,
        seq: standing.seq,
        is_archived: shelf == Shelf::Archived,
        is_isolated: workdir.starts_with(checkouts),
        is_elsewhere: holder == Some(Holder::Another),
        run_id: entry.run,
        shipping: standing.shipping,
        changed_at: standing.changed_at,
        queue: standing.queue,
        tasks,
        context_tokens,
        request,
        r#match: None,
    }
}

#[async_trait]
impl Sessions for Machine {
    fn changes(&self) -> broadcast::Receiver<Change> {
        self.tidings.changes()
    }

    async fn sessions(&self, query: SessionFilter<'_>, most: u32) -> Outcome<Vec<Session>> {
        let (listings, holders) = (self.store.sessions(query, most).await?, self.store.holders().await?);
        let mut snippets = self.store.snippets(&listings, query.words).await?;
        let checkouts = isolation::checkouts(&self.around.dirs);
        let found = |listing: Listing| Session {
            r#match: snippets.remove(&listing.entry.id),
            ..view(listing, &holders, &checkouts)
        };
        Ok(listings.into_iter().map(found).collect())
    }

    async fn count_sessions(&self, query: SessionFilter<'_>) -> Outcome<Tally> {
        Ok(self.store.count_sessions(query).await?)
    }

    async fn session(&self, id: &SessionId) -> Outcome<Session> {
        let (listing, holders) =
            (self.current(id).await?, self.store.holders_of(Resource::Session(id)).await?);
        Ok(view(listing, &holders, &isolation::checkouts(&self.around.dirs)))
    }

    async fn start(&self, id: &SessionId, new: NewSession) -> Outcome<Session> {
        if !can_begin(&new.message) {
            return Err(Code::Refused
                .because("a session starts with a message, `/plan TASK`, `/init` or a `!command`"));
        }
        if self.store.session(id).await?.is_none() {
            let message = UserMessage { key: Some(id.to_string()), ..new.message.clone() };
            self.with_session(id, self.opening(id, &new), |session| self.begin(session, message)).await?;
        }
        self.session(id).await
    }

    async fn perform(&self, id: &SessionId, action: Action) -> Outcome<Response> {
        let perform = |session: Arc<OpenSession>| async move { session.perform(action).await };
        Ok(self.with_session(id, self.reopening(id), perform).await?)
    }

    async fn transcript(&self, id: &SessionId, end: Option<Position>, most: u32) -> Outcome<Transcript> {
        let seq = self.store.session(id).await?.map_or(0, |listing| listing.status.standing.seq);
        let seq = if seq == 0 { 0 } else { self.store.last_seq(Resource::Session(id)).await? };
        let now = Position { session: id.clone(), seq };
        let end = match end {
            Some(end) if !lineage::precedes(&self.store, &end, &now).await? => {
                return Err(
                    Code::Invalid.because("the cursor is not one that this session's transcript gave")
                );
            }
            end => end.unwrap_or(now),
        };
        let tail = lineage::tail(&self.store, &end, most.into(), &[]).await?;
        let items = tail.events.into_iter().map(|(session, record)| Said { session, record }).collect();
        Ok(Transcript { items, next: tail.earlier.map(|earlier| earlier.to_string()), seq })
    }

    fn follow(&self, id: &SessionId, after: u64) -> mpsc::Receiver<Frame<SessionEvent, Session>> {
        let (machine, followed) = (self.clone(), id.clone());
        self.tidings.follow(Resource::Session(id), after, move || {
            let (machine, id) = (machine.clone(), followed.clone());
            async move { machine.session(&id).await.ok().map(|session| (session.seq, session)) }
        })
    }

    async fn session_changes(&self, id: &SessionId) -> Outcome<Changes> {
        let (daemon, Status { standing, .. }) = self.inspect(id).await?;
        let ledger =
            Ledger::unshipped(&self.store, &Position { session: id.clone(), seq: standing.seq }).await?;
        let (files, patch) =
            daemon.changes(ledger, standing.snapshot.filter(|_| daemon.tree().is_dir())).await?;
        Ok(changes(&daemon, files, &patch))
    }

    async fn diagnostics(&self, id: &SessionId) -> Outcome<Diagnostics> {
        let (daemon, status) = self.inspect(id).await?;
        let context_window = status.standing.model.as_ref().and_then(|model| daemon.facts(model).window);
        Ok(Diagnostics { fields: daemon.diagnose(id, &workdir(&status), &status), context_window })
    }

    async fn export(&self, id: &SessionId, format: &str) -> Outcome<Export> {
        let format =
            Format::named(format).ok_or_else(|| Code::Invalid.because("the format is md, json or html"))?;
        let id = self.listing(id).await?.entry.id;
        let text = export::write(&self.store, &id, format).await?;
        Ok(Export { file_name: format!("afk-{id}.{}", format.ending()), text })
    }

    async fn complete_path(&self, id: &SessionId, typed: String) -> Outcome<Vec<String>> {
        let workdir = workdir(&self.listing(id).await?.status);
        Ok(Paths::new(workdir, self.around.dirs.clone()).complete(typed).await)
    }

    async fn shelve(&self, id: &SessionId, shelf: Shelf) -> Outcome<()> {
        let session = self.session(id).await?;
        if shelf == Shelf::Archived && matches!(session.state, State::Working | State::Stopping) {
            return Err(Code::Conflict.because("the session is at work; stop it first"));
        }
        Ok(self.store.shelve_session(id, shelf).await?)
    }

    async fn delete(&self, id: &SessionId) -> Outcome<()> {
        let listing = self.current(id).await?;
        if let Some(run) = listing.entry.run {
            return Err(DaemonError::SessionOfRun(run).into());
        }
        Ok(removal::delete(&self.store, &self.around.dirs, &[listing]).await.map(drop)?)
    }

    async fn attach(&self, name: &str, bytes: Vec<u8>) -> Outcome<Attachment> {
        let daemon = self.daemon_with(self.user_config()?);
        daemon.intake().take(name, bytes).await.map_err(|problem| Code::Refused.because(problem))
    }

    async fn blob(&self, id: &BlobId) -> Outcome<Vec<u8>> {
        self.store.blobs().get(id).map_err(|_| Code::NotFound.because("there is no such blob"))
    }
}
