//! One turn of a session in the user's own working tree.

use afk_protocol::{SessionCommand, SessionEvent, SessionId, Spend, TurnEnd};
use afk_session::{Purpose, Session};
use afk_store::{Resource, SessionEntry};
use tokio_util::sync::CancellationToken;

use crate::{DaemonError, LocalDaemon};

pub struct Chat {
    pub session: Continuation,
    pub command: SessionCommand,
    /// Overrules both the settings and the model that the session last used.
    pub model: Option<String>,
}

pub enum Continuation {
    New,
    Latest,
    /// An id, or the start of one.
    Named(String),
}

pub struct ChatEnd {
    pub session: SessionId,
    pub model: String,
    pub end: TurnEnd,
    /// Of the whole session.
    pub spend: Spend,
}

impl LocalDaemon {
    /// `None` if `stop` was cancelled while another process still held the session.
    pub async fn chat(&self, chat: Chat, stop: CancellationToken) -> Result<Option<ChatEnd>, DaemonError> {
        let (project, settings) = (&self.config.project, &self.config.settings);
        let id = self.find_session(chat.session).await?;
        let Some(session) =
            stop.run_until_cancelled(Session::open(&self.store, id.clone(), self.observer.clone())).await
        else {
            return Ok(None);
        };
        let mut session = session?;

        let earlier = session.conversation();
        let model = self.model(chat.model.as_deref().or(earlier.model.as_deref()))?;
        let name = model.name.clone();
        // The mode is never inherited, so that resuming cannot turn the sandbox off unasked.
        let workspace =
            self.in_place(earlier.workspace.as_ref().unwrap_or(&project.workdir), settings.permission_mode);
        let ceiling = settings.limits.allowance().after(&earlier.spend);
        let agent = self.agent(model, workspace, Purpose::Talk).await?;

        self.store
            .touch_session(&SessionEntry { id: id.clone(), project: project.id.clone(), run: None })
            .await?;
        let end = session.turn(&agent, chat.command, ceiling, stop).await?;
        let spend = session.conversation().spend;
        session.close().await?;
        Ok(Some(ChatEnd { session: id, model: name, end, spend }))
    }

    async fn find_session(&self, continuation: Continuation) -> Result<SessionId, DaemonError> {
        let project = &self.config.project.id;
        let prefix = match continuation {
            Continuation::New => return Ok(SessionId::random()),
            Continuation::Latest => {
                return self.store.latest_session(project).await?.ok_or(DaemonError::NothingToContinue);
            }
            Continuation::Named(prefix) => prefix,
        };
        match &self.store.sessions_starting(&prefix.to_ascii_lowercase()).await?[..] {
            [SessionEntry { run: Some(run), .. }] => Err(DaemonError::SessionOfRun(run.clone())),
            [entry] if entry.project == *project => Ok(entry.id.clone()),
            [entry] => match self
                .store
                .events(Resource::Session(&entry.id), 0)
                .await?
                .into_iter()
                .next()
                .map(|first| first.event)
            {
                Some(SessionEvent::Started { workspace, .. }) => {
                    Err(DaemonError::SessionElsewhere(workspace))
                }
                _ => Err(DaemonError::UnknownSession(prefix)),
            },
            _ => Err(DaemonError::UnknownSession(prefix)),
        }
    }
}
