//! Keeping a session going for a front end: as its owner, or by following the process that is.

use std::sync::Arc;

use afk_line::Coordinator;
use afk_protocol::{
    Chore, Effort, PermissionMode, RunId, SessionCommand, SessionEvent, Setting, Shipment, Stage, Status,
    TurnEnd, Update,
};
use afk_session::{Agent, Conversation, Halt, Runtime, Session, Terms, Timing};
use afk_store::{News, Resource, SessionEntry, StoreError, Watch};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::{DaemonError, Engine, LocalDaemon, Request};

pub(crate) struct Host {
    pub daemon: LocalDaemon,
    pub agent: Agent,
    pub entry: SessionEntry,
    /// What the session is set to, if this process owns it from the start.
    pub engine: Engine,
    pub mode: PermissionMode,
    pub effort: Option<Effort>,
    pub name: Option<String>,
    pub yields: bool,
    pub reports: watch::Sender<Status>,
    pub cancel: CancellationToken,
}

pub(crate) enum Seat {
    Owning(Box<Session>),
    Following(Watch, Box<Conversation>),
}

impl Host {
    pub(crate) async fn take_seat(&self, is_opening: bool) -> Result<Seat, StoreError> {
        let LocalDaemon { store, observer, config, .. } = &self.daemon;
        let lease = match store.try_lease(Resource::Session(&self.entry.id)).await? {
            Ok(lease) => lease,
            Err(owner) => {
                let conversation = Conversation::read(store, &self.entry.id).await?;
                self.reports.send_replace(conversation.status());
                return Ok(Seat::Following(owner, Box::new(conversation)));
            }
        };
        let mut session =
            Session::hold(store, lease, self.entry.clone(), observer.clone(), self.cancel.clone()).await?;
        // Among many sessions, snapshots that no tool will need would slow all of them.
        let timing = if self.yields { Timing::WhenNeeded } else { Timing::BesideTheRequest };
        self.daemon.keep_snapshots(&mut session, timing);

        let standing = session.standing().clone();
        let outside_plans = [self.mode, config.settings.permission_mode]
            .into_iter()
            .find(|mode| *mode != PermissionMode::Plan);
        let (opening, current) =
            ([outside_plans.unwrap_or_default(), self.mode], [standing.mode_after_plan, standing.mode]);
        // Taking over changes nothing, except that it does not inherit bypass.
        let inherit = |mode| if mode == PermissionMode::BypassPermissions { opening[0] } else { mode };
        let is_kept = self.yields && standing.workspace.is_some() && self.mode == standing.mode;
        let modes = match (is_opening, is_kept) {
            (true, true) => current,
            (true, false) => opening,
            (false, _) => current.map(inherit),
        };
        if modes != current {
            for mode in modes {
                session.set(Setting::Mode(mode)).await?;
            }
        }
        if Engine::of(&standing).is_none_or(|last| is_opening && last != self.engine) {
            session.set(self.engine.setting_after(&standing)).await?;
        }
        session.set_effort(self.effort.filter(|_| is_opening)).await?;
        if let (Some(name), None) = (self.name.clone(), standing.name) {
            session.set(Setting::Name(name)).await?;
        }
        session.report_to(self.reports.clone());
        Ok(Seat::Owning(Box::new(session)))
    }

    pub(crate) async fn run(self, mut seat: Seat) -> Result<(), DaemonError> {
        loop {
            let left = match seat {
                Seat::Owning(session) => self.own(*session).await,
                Seat::Following(owner, conversation) => self.follow(owner, *conversation).await,
            };
            self.agent.close().await;
            match left {
                Ok(()) | Err(StoreError::Fenced(_)) if !self.cancel.is_cancelled() => {
                    seat = self.take_seat(false).await?
                }
                left => return Ok(left?),
            }
        }
    }

    /// Passes on the owner's events and progress, until it lets go or dies.
    async fn follow(&self, mut owner: Watch, mut conversation: Conversation) -> Result<(), StoreError> {
        let (store, session_id) = (&self.daemon.store, &self.entry.id);
        let mut heard = 0;
        while let Some(news) = self.cancel.run_until_cancelled(owner.news()).await {
            let is_there = news.is_some();
            match news {
                Some(News::Stored { seq, .. }) => heard = seq,
                // The store may have been read past the point where this was said.
                Some(News::Live(progress)) if heard >= conversation.standing.seq => {
                    (self.daemon.observer)(Update::Live(progress.as_delta()));
                    continue;
                }
                Some(News::Live(_)) => continue,
                _ => {}
            }
            let has_left = !is_there || !store.still_holds(Resource::Session(session_id), &owner).await?;
            for record in &conversation.catch_up(store).await? {
                (self.daemon.observer)(Update::Session { session_id, record });
            }
            self.reports.send_replace(conversation.status());
            if self.yields
                && !conversation.standing.phase.is_busy()
                && has_left
                && conversation.standing.queue.is_empty()
                && !store.has_mail(Resource::Session(session_id)).await?
            {
                self.cancel.cancel();
            }
            if has_left {
                break;
            }
        }
        Ok(())
    }

    async fn own(&self, mut session: Session) -> Result<(), StoreError> {
        session.recall().await?;
        while let Some(command) = session.next().await? {
            if command == SessionCommand::Release {
                if self.yields {
                    self.cancel.cancel();
                }
            } else if let SessionCommand::Do { chore } = command {
                session.begin_chore(&self.agent, &chore).await?;
                let outcome = self.perform(&mut session, chore).await;
                session.end_chore(outcome).await?;
            } else {
                let standing = session.standing();
                let ceiling = self.daemon.config.settings.limits.allowance().after(&standing.spend);
                let Engine { runtime, model } = Engine::of(standing).unwrap_or_else(|| self.engine.clone());
                let terms = Terms {
                    runtime,
                    model,
                    mode: standing.mode,
                    ceiling,
                    turn_time_ms: self.daemon.turn_time_ms(),
                    stage: None,
                };
                session.turn(&self.agent, command, terms).await?;
            }
        }
        session.dismiss(&self.agent).await?;
        session.close().await
    }

    async fn perform(&self, session: &mut Session, chore: Chore) -> Result<(), Halt> {
        match chore {
            Chore::Summarise { focus } => self.agent.summarise(session, &focus).await,
            Chore::ClearResults => self.agent.clear_results(session).await,
            Chore::Shell { command } => self.agent.run_for_user(session, &command).await,
            Chore::Install { commands } => self.daemon.install(session, &commands).await,
            Chore::Rewind { to, what, overwrite, .. } => session.rewind(to, what, &overwrite).await,
            Chore::Ship(shipment) => self.ship(session, shipment).await,
        }
    }

    async fn ship(&self, session: &mut Session, shipment: Shipment) -> Result<(), Halt> {
        let Shipment { target, base, tree, conflicts, message, gate } = shipment;
        let wish = Engine::of(session.standing()).into();
        let effort = session.standing().effort;
        let request =
            Request { task: message, onto: Some(target), gate, wish, effort, ..Request::of_session() };
        let mut spec = self.daemon.survey(request).await.map_err(Halt::failed)?.spec;
        (spec.base, spec.work, spec.conflicts) = (base, Some(tree), conflicts);

        let LocalDaemon { store, observer, .. } = &self.daemon;
        let coordinator = Coordinator::new(store.clone(), Arc::new(self.daemon.clone()), observer.clone());
        let (id, stop) = (RunId::random(), self.cancel.child_token());
        coordinator.submit(&id, spec).await?;
        session.record(SessionEvent::Shipping { run: id.clone() }).await?;
        // A task of its own, because it uses the store while the session does.
        let mut driving = tokio::spawn({
            let (id, stop) = (id.clone(), stop.clone());
            async move { coordinator.drive(&id, &stop).await }
        });
        let driven = match session.attend(&mut driving).await {
            Err(Halt::End(_)) => {
                stop.cancel();
                driving.await
            }
            other => other?,
        };
        let run = driven.map_err(Halt::failed)??.ok_or(TurnEnd::Stopped)?;
        match (stop.is_cancelled(), self.yields) {
            (false, _) => self.daemon.leave(&run).await.map_err(Halt::failed)?,
            // The hub is stopping, and takes the run up when it starts again.
            (true, true) if self.cancel.is_cancelled() => store.set_hosted(Resource::Run(&id), true).await?,
            (true, _) => {}
        }

        let next = match &run.stage {
            Stage::Shipped { commit } => {
                let repaired = match (self.daemon.move_checkout_to(commit).await, run.repairs) {
                    (true, _) => " Your checkout is now at that commit, so read files again.",
                    (false, 1..) => " They had to be repaired first, so read files again.",
                    (false, 0) => "",
                };
                let text = format!(
                    "Your changes so far are committed to {} as {}.{repaired}",
                    run.spec.destination(),
                    commit.short()
                );
                session.record(SessionEvent::Shipped { run: id, commit: commit.clone() }).await?;
                return Ok(session.record(SessionEvent::Note { text }).await?);
            }
            Stage::Proven { branch, .. } => {
                return Ok(session
                    .warn(format!("Proven, and left on {branch} as the project's setup says."))
                    .await?);
            }
            Stage::AwaitingApproval { .. } => format!("afk approve {id}"),
            Stage::WaitingForYou { .. } => format!("afk answer {id} \"...\""),
            Stage::Cancelled { .. } => format!("afk status {id}"),
            _ => format!("afk resume {id}"),
        };
        Err(Halt::failed(format!(
            "not shipped: {}. See `{next}`",
            run.stage.reason().unwrap_or("it was stopped")
        )))
    }
}
