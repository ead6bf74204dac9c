//! One durable conversation, held by this process.

use afk_protocol::{
    Delta, Limits, Observer, SessionCommand, SessionEvent, SessionId, ToolResult, TurnEnd, Update,
};
use afk_store::{Log, Resource, Store, StoreError};
use afk_tools::{Effect, Pipeline};
use tokio_util::sync::CancellationToken;

use crate::{Conversation, Interrupt, Runtime};

const INTERRUPTED: &str = "Interrupted: afk stopped while this call was running. It may have had effects, and it was \
                           not run again. Check before you repeat it.";
const NOT_STARTED: &str = "Interrupted: afk stopped before this call started. It had no effect.";

pub struct Session {
    id: SessionId,
    log: Log<SessionEvent>,
    conversation: Conversation,
    observer: Observer,
}

impl Session {
    /// Takes the session over, once any other process has let go of it. A new id gives a new session.
    pub async fn open(store: &Store, id: SessionId, observer: Observer) -> Result<Self, StoreError> {
        let waiting = || observer(Update::Live(Delta::Waiting { what: "this session" }));
        let lease = store.lease(Resource::Session(&id), waiting).await?;
        let mut conversation = Conversation::default();
        let log = Log::open(lease, |record| conversation.apply(record)).await?;
        Ok(Self { id, log, conversation, observer })
    }

    pub fn conversation(&self) -> &Conversation {
        &self.conversation
    }

    pub async fn close(self) -> Result<(), StoreError> {
        self.log.close().await
    }

    /// Stores the event, and only then lets anyone know of it.
    pub async fn record(&mut self, event: SessionEvent) -> Result<(), StoreError> {
        let record = self.log.append(event).await?;
        (self.observer)(Update::Session { session_id: &self.id, record: &record });
        self.conversation.apply(record);
        Ok(())
    }

    pub fn show(&self, delta: Delta<'_>) {
        (self.observer)(Update::Live(delta));
    }

    /// Applies the command and works until the turn ends. After a crash, the same call picks up where the log stops.
    pub async fn turn(
        &mut self,
        runtime: &impl Runtime,
        command: SessionCommand,
        ceiling: Limits,
        stop: CancellationToken,
    ) -> Result<TurnEnd, StoreError> {
        if self.conversation.workspace.is_none() {
            let system_prompt = runtime.mask(&runtime.system_prompt());
            self.record(SessionEvent::Started { workspace: runtime.workspace().to_owned(), system_prompt })
                .await?;
        }
        let has_new_mode = self.conversation.mode.is_some_and(|mode| mode != runtime.mode());
        self.record(SessionEvent::TurnStarted { model: runtime.model().to_owned(), mode: runtime.mode() })
            .await?;

        let message = match command {
            SessionCommand::Say { text, key }
                if !key.as_ref().is_some_and(|key| self.conversation.keys.contains(key)) =>
            {
                Some(SessionEvent::UserMessage { text: runtime.mask(&text), key })
            }
            _ => None,
        };
        // A question that was never put is dropped in favour of a new message, and otherwise is still put.
        self.settle(message.is_some() && self.conversation.question.is_none()).await?;
        if has_new_mode {
            self.record(SessionEvent::Note { text: runtime.mode_note() }).await?;
        }
        if let Some(message) = message {
            self.record(message).await?;
        }

        let interrupt = Interrupt::new(stop, ceiling.time_left(&self.conversation.spend));
        let end = runtime.drive(self, ceiling, &interrupt).await?;
        self.settle(false).await?;
        self.record(SessionEvent::TurnEnded { end: end.clone() }).await?;
        Ok(end)
    }

    /// Gives a result to each call that was left without one. No call is ever run a second time.
    async fn settle(&mut self, with_questions: bool) -> Result<(), StoreError> {
        let mut may_have_started = true;
        for call in self.conversation.pending.clone() {
            let effect = Pipeline::effect(&call);
            if effect != Effect::Asks || with_questions {
                let text = if may_have_started && effect != Effect::Asks { INTERRUPTED } else { NOT_STARTED };
                self.record(SessionEvent::ToolResult(ToolResult::failure(call.id, text))).await?;
            }
            // A call that acts starts only once every result before it is stored, and nothing starts beside it.
            may_have_started &= effect != Effect::Acts;
        }
        Ok(())
    }
}
