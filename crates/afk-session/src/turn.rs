//! How a turn begins and ends, whichever runtime works in between.

use afk_protocol::{
    Answer, CallId, Limits, PermissionMode, Request, Scope, SessionCommand, SessionEvent, Setting,
    ToolResult, TurnEnd, UserMessage,
};
use afk_store::StoreError;
use afk_tools::{Effect, Pipeline};
use tokio::time::Instant;

use crate::{Halt, Runtime, Session};

const INTERRUPTED: &str = "Interrupted: afk stopped while this call was running. It may have had effects, and it was \
                           not run again. Check before you repeat it.";
const NOT_STARTED: &str = "Interrupted: afk stopped before this call started. It had no effect.";
const SKIPPED: &str = "Not run, because the user stepped in. It had no effect.";

/// What a turn starts with.
pub struct Terms {
    /// `provider/name`.
    pub model: String,
    pub mode: PermissionMode,
    /// The session's totals at which the turn must end.
    pub ceiling: Limits,
}

impl Session {
    /// Applies the command and works until the turn ends. After a crash, the same call picks up where the log stops.
    pub async fn turn(
        &mut self,
        runtime: &impl Runtime,
        command: SessionCommand,
        terms: Terms,
    ) -> Result<TurnEnd, StoreError> {
        let Terms { model, mode, ceiling } = terms;
        self.conclude_snapshot().await?;
        self.begin(runtime, mode).await?;
        self.record(SessionEvent::TurnStarted { model, mode }).await?;
        self.desk.deadline = Instant::now().checked_add(ceiling.time_left(&self.standing().spend));

        let worked = async {
            self.take_in(runtime, command).await?;
            self.desk.list().await?;
            self.expect_changes();
            runtime.drive(self, ceiling).await
        };
        let end = match worked.await {
            Ok(end) | Err(Halt::End(end)) => end,
            Err(Halt::Store(error)) => return Err(error),
        };

        self.desk.deadline = None;
        self.settle(false).await?;
        self.conclude_snapshot().await?;
        self.desk.obey_all().await?;
        self.record(SessionEvent::TurnEnded { end: end.clone() }).await?;
        Ok(end)
    }

    async fn take_in(&mut self, runtime: &impl Runtime, command: SessionCommand) -> Result<(), Halt> {
        match (command, self.thread.request.clone()) {
            (SessionCommand::Say(message), _) if self.standing().has_heard(&message) => {
                self.settle(false).await?
            }
            (SessionCommand::Say(message), Some((call, request))) => {
                self.answer(runtime, call, request, Answer::Reply(message)).await?;
            }
            (SessionCommand::Answer { call, answer }, Some((open, request))) if call == open => {
                self.answer(runtime, call, request, answer).await?;
            }
            (SessionCommand::Say(message), None) => {
                // A question that was never put is dropped in favour of a new message, and otherwise is still put.
                self.settle(true).await?;
                runtime.brief(self).await?;
                self.hear(runtime, message).await?;
            }
            _ => self.settle(false).await?,
        }
        Ok(())
    }

    async fn hear(&mut self, runtime: &impl Runtime, message: UserMessage) -> Result<(), StoreError> {
        self.record(SessionEvent::UserMessage(UserMessage { text: runtime.mask(&message.text), ..message }))
            .await
    }

    /// Brings in the queued messages that are meant for the running turn. No call may be pending.
    pub(crate) async fn hear_urgent(&mut self, runtime: &impl Runtime) -> Result<(), StoreError> {
        while let Some(queued) = self.standing().queue.iter().find(|queued| queued.is_urgent).cloned() {
            // Each message is a point that the files can be rewound to.
            self.conclude_snapshot().await?;
            self.hear(runtime, queued.message).await?;
        }
        Ok(())
    }

    async fn answer(
        &mut self,
        runtime: &impl Runtime,
        call: CallId,
        request: Request,
        mut answer: Answer,
    ) -> Result<(), Halt> {
        match (&request, &mut answer) {
            (_, Answer::Reply(message)) => message.text = runtime.mask(&message.text),
            (Request::Plan { .. }, Answer::Allow { .. }) if self.standing().mode == PermissionMode::Plan => {
                self.set(Setting::Mode(self.standing().mode_after_plan)).await?;
            }
            (_, Answer::Allow { scope }) => match (scope, request.grant()) {
                (Scope::Session, Some(grant)) => self.set(Setting::Grant(grant)).await?,
                (Scope::Always, Some(grant)) => {
                    if let Err(problem) = runtime.remember(&grant) {
                        self.warn(format!("That is allowed only this once: {problem}")).await?;
                    }
                }
                _ => {}
            },
            _ => {}
        }
        let is_refusal = match answer {
            Answer::Allow { .. } => false,
            Answer::Reply(_) => !matches!(request, Request::Question { .. }),
            Answer::Deny | Answer::Dismiss => true,
        };
        let ends_turn = answer == Answer::Dismiss;
        self.record(SessionEvent::Answered { call, answer }).await?;
        // The calls after a refused one were written in the belief that it would work.
        if is_refusal {
            self.skip_calls().await?;
        }
        if ends_turn { Err(TurnEnd::Stopped.into()) } else { Ok(()) }
    }

    /// Gives a result to each pending call, none of which has started.
    pub(crate) async fn skip_calls(&mut self) -> Result<(), StoreError> {
        for call in self.thread.pending.clone() {
            self.record(SessionEvent::ToolResult(ToolResult::failure(call.id, SKIPPED))).await?;
        }
        Ok(())
    }

    /// Gives a result to each call that was left without one. No call is ever run a second time.
    pub(crate) async fn settle(&mut self, with_questions: bool) -> Result<(), StoreError> {
        // While a person is asked nothing runs, and the calls that wait have not started.
        if self.thread.request.is_some() {
            return Ok(());
        }
        let mut may_have_started = true;
        for call in self.thread.pending.clone() {
            let effect = Pipeline::effect(&call);
            if effect != Effect::Asks || with_questions {
                let text = if may_have_started && effect != Effect::Asks { INTERRUPTED } else { NOT_STARTED };
                self.record(SessionEvent::ToolResult(ToolResult::failure(call.id, text))).await?;
            }
            // A call that changes things starts only once every result before it is stored, and runs alone.
            may_have_started &= !matches!(effect, Effect::Writes | Effect::Acts);
        }
        Ok(())
    }
}
