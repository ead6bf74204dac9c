//! One turn of a session in the user's own working tree, with nobody there to ask.

use afk_protocol::{
    Answer, Delta, Effort, PermissionMode, Phase, Queued, SessionCommand, SessionEvent, SessionId, Setting,
    Spend, TurnEnd, Update, UserMessage, random_name,
};
use afk_session::{Conversation, Purpose, Session, Terms, Timing};
use afk_store::{Lease, Resource};
use tokio_util::sync::CancellationToken;

use crate::{Continuation, DaemonError, Engine, LocalDaemon, Wish};

pub struct Chat {
    pub session: Continuation,
    /// With none, an interrupted turn is finished.
    pub message: Option<UserMessage>,
    /// These overrule both the settings and what the session last had.
    pub wish: Wish,
    pub effort: Option<Effort>,
    pub mode: Option<PermissionMode>,
}

pub struct ChatEnd {
    pub session: SessionId,
    pub engine: Engine,
    pub end: TurnEnd,
    /// Of the whole session.
    pub spend: Spend,
}

enum Waited {
    Free(Lease),
    /// The process that holds the session has run the turn.
    Served(ChatEnd),
    Cancelled,
}

impl LocalDaemon {
    /// `None` if `stop` was cancelled while another process still held the session.
    pub async fn chat(
        &self,
        mut chat: Chat,
        stop: CancellationToken,
    ) -> Result<Option<ChatEnd>, DaemonError> {
        let (project, settings) = (&self.config.project, &self.config.settings);
        let (listing, name) = self.find(chat.session).await?;
        let last = listing.status.standing;
        let workdir = last.workspace.clone().unwrap_or_else(|| project.workdir.clone());
        if listing.entry.project != project.id {
            return Err(DaemonError::SessionElsewhere(workdir));
        }
        if let Some(message) = &mut chat.message {
            *message = UserMessage {
                text: self.config.secrets().mask(&message.text),
                key: Some(random_name(12)),
                ..message.clone()
            };
        }
        let engine = self.engine(&chat.wish, Engine::of(&last).as_ref())?;

        let id = listing.entry.id.clone();
        let lease = match self
            .wait_for_turn(
                &id,
                chat.message.as_ref(),
                (&engine, chat.effort, chat.mode.unwrap_or(settings.permission_mode)),
                &stop,
            )
            .await?
        {
            Waited::Free(lease) => lease,
            Waited::Served(ended) => return Ok(Some(ended)),
            Waited::Cancelled => return Ok(None),
        };
        let mut session =
            Session::hold(&self.store, lease, listing.entry, self.observer.clone(), stop).await?;
        session.recall().await?;
        let daemon = self.working_in(&workdir);
        daemon.keep_snapshots(&mut session, Timing::WhenNeeded);
        session.set_effort(chat.effort).await?;
        // The mode is not inherited, so that resuming cannot turn the sandbox off unasked. But an answer to a plan
        // is no approval of it.
        let standing = session.standing();
        let is_planning = standing.mode == PermissionMode::Plan && standing.phase == Phase::WaitingForYou;
        let mode =
            chat.mode.unwrap_or(if is_planning { PermissionMode::Plan } else { settings.permission_mode });
        let ceiling = settings.limits.allowance().after(&standing.spend);
        let terms = Terms {
            runtime: engine.runtime.clone(),
            model: engine.model.clone(),
            mode,
            ceiling,
            turn_time_ms: self.turn_time_ms(),
            stage: None,
        };
        let agent = self.agent(&engine, daemon.in_place(&workdir, mode), Purpose::Answer.into()).await?;
        if let Some(name) = name {
            session.set(Setting::Name(name)).await?;
        }

        let end = session
            .turn(&agent, chat.message.map_or(SessionCommand::Continue, SessionCommand::Say), terms)
            .await?;
        session.dismiss(&agent).await?;
        let spend = session.standing().spend;
        session.close().await?;
        Ok(Some(ChatEnd { session: id, engine, end, spend }))
    }

    /// A REPL holds its session for as long as it is open. So the message is handed to the holder, if that would
    /// run it on the same terms.
    async fn wait_for_turn(
        &self,
        id: &SessionId,
        message: Option<&UserMessage>,
        (engine, effort, mode): (&Engine, Option<Effort>, PermissionMode),
        stop: &CancellationToken,
    ) -> Result<Waited, DaemonError> {
        let log = Resource::Session(id);
        let mut holder = match self.store.try_lease(log).await? {
            Ok(lease) => return Ok(Waited::Free(lease)),
            Err(holder) => holder,
        };
        (self.observer)(Update::Live(Delta::Waiting { what: "this session" }));
        let mut standing = Conversation::read_standing(&self.store, id).await?;
        let has_same_terms = standing.mode == mode
            && Engine::of(&standing).as_ref() == Some(engine)
            && effort.is_none_or(|effort| standing.effort == Some(effort));
        let handed = message.filter(|_| has_same_terms);
        if let Some(message) = handed.cloned() {
            let command = match standing.phase.is_busy() || standing.phase == Phase::WaitingForYou {
                true => SessionCommand::Queue(Queued { message, is_urgent: false }),
                false => SessionCommand::Say(message),
            };
            self.store.post(log, &command).await?;
        }

        let (mut is_ours, mut is_taken_back, mut asked_at) = (false, false, None);
        loop {
            if handed.is_none()
                && !standing.phase.is_busy()
                && asked_at.replace(standing.seq) != Some(standing.seq)
            {
                self.store.post(log, &SessionCommand::Release).await?;
            }
            let Some(is_there) = stop.run_until_cancelled(holder.changed()).await else {
                if let Some(key) = handed.and_then(|message| message.key.clone()) {
                    let withdrawal =
                        if is_ours { SessionCommand::Stop } else { SessionCommand::Unqueue { key } };
                    self.store.post(log, &withdrawal).await?;
                }
                return Ok(Waited::Cancelled);
            };
            let has_left = !is_there || !self.store.still_holds(log, &holder).await?;
            for record in self.store.events(log, standing.seq).await? {
                standing.apply(&record);
                if let SessionEvent::Unqueued { key } = &record.event {
                    is_taken_back |= handed.is_some_and(|ours| ours.key.as_ref() == Some(key));
                }
                if let SessionEvent::UserMessage(heard)
                | SessionEvent::Answered { answer: Answer::Reply(heard), .. } = &record.event
                {
                    is_ours |= handed.is_some_and(|ours| ours.key == heard.key);
                }
                if is_ours {
                    (self.observer)(Update::Session { session_id: id, record: &record });
                }
                if let (true, SessionEvent::TurnEnded { end }) = (is_ours, record.event) {
                    let (session, engine) = (id.clone(), engine.clone());
                    return Ok(Waited::Served(ChatEnd { session, engine, end, spend: standing.spend }));
                }
            }
            if let (false, false, Some(key)) =
                (is_ours, has_left, handed.and_then(|message| message.key.clone()))
            {
                let is_queued = standing.queue.iter().any(|queued| queued.message.key.as_ref() == Some(&key));
                if is_taken_back
                    || is_queued && matches!(standing.phase, Phase::Halted | Phase::WaitingForYou)
                {
                    self.store.post(log, &SessionCommand::Unqueue { key }).await?;
                    return Err(DaemonError::SessionInHand);
                }
            }
            if has_left {
                match self.store.try_lease(log).await? {
                    Ok(lease) => return Ok(Waited::Free(lease)),
                    Err(next) => holder = next,
                }
            }
        }
    }
}
