//! How a turn begins and ends, whichever runtime works in between.

use std::time::Duration;

use afk_protocol::workflow::Role;
use afk_protocol::{
    Answer, CallId, Limit, Limits, Memory, PermissionMode, Position, Request, RuntimeName, Scope,
    SessionCommand, SessionEvent, Setting, ToolResult, TurnEnd, UserMessage, random_name,
};
use afk_store::StoreError;
use afk_tools::{Effect, Pipeline};
use tokio::time::Instant;

use crate::kit::Kit;
use crate::{Agent, Halt, Runtime, Session};

pub(crate) const STOPPED: &str = "The user stopped you here.";
const INTERRUPTED: &str = "Interrupted: the turn was cut short while this call ran. It may have had effects, \
                           and it was not run again. Check before you repeat it.";
const NOT_STARTED: &str = "Interrupted: the turn was cut short before this call started. It had no effect.";
const SKIPPED: &str = "Not run, because the user stepped in. It had no effect.";

/// What a turn starts with.
pub struct Terms {
    pub runtime: RuntimeName,
    /// `provider/name`.
    pub model: String,
    pub mode: PermissionMode,
    /// The session's totals at which the turn must end.
    pub ceiling: Limits,
    pub turn_time_ms: Option<u64>,
    /// With none, it is the main role's turn.
    pub stage: Option<Stage>,
}

/// A stage of a workflow.
pub struct Stage {
    pub key: String,
    pub label: String,
    pub role: String,
    pub is_fresh: bool,
}

impl Session {
    /// Turns to the role's own conversation, unless this stage has already begun.
    async fn begin_stage(&mut self, kit: &Kit, stage: Stage, mode: PermissionMode) -> Result<(), StoreError> {
        let Stage { key, label, role, is_fresh } = stage;
        let (standing, here) = (self.standing(), self.position());
        if standing.stage.as_ref().is_some_and(|(begun, _)| *begun == key) {
            return Ok(());
        }
        let last = if standing.role() == role {
            (standing.turns > 0).then_some(here.seq)
        } else {
            standing.roles.get(&role).copied()
        };
        let memory = match last.filter(|_| !is_fresh) {
            Some(seq) => Memory::Resumed { from: Position { seq, ..here } },
            None => Memory::Fresh { system_prompt: kit.system_prompt(mode) },
        };
        self.record(SessionEvent::StageBegan { key, label, role, memory }).await
    }

    /// Applies the command and works until the turn ends. After a crash, the same call picks up where the log stops.
    pub async fn turn(
        &mut self,
        agent: &Agent,
        command: SessionCommand,
        terms: Terms,
    ) -> Result<TurnEnd, StoreError> {
        let (Terms { runtime, model, mode, ceiling, turn_time_ms, stage }, kit) = (terms, &*agent.kit);
        self.conclude_snapshot().await?;
        self.begin(kit, mode).await?;
        let is_elsewhere = self.standing().role() != Role::MAIN && self.thread.request.is_none();
        let main = || Stage {
            key: random_name(8),
            label: "Back with you".to_owned(),
            role: Role::MAIN.to_owned(),
            is_fresh: false,
        };
        if let Some(stage) = stage.or_else(|| is_elsewhere.then(main)) {
            self.begin_stage(kit, stage, mode).await?;
        }
        self.record(SessionEvent::TurnStarted { runtime, model, mode }).await?;
        let turn_time = turn_time_ms.map(|time| (Duration::from_millis(time), Limit::Turn));
        let times = [(ceiling.time_left(&self.standing().spend), Limit::Time)].into_iter().chain(turn_time);
        self.desk.deadline = times
            .min_by_key(|(time, _)| *time)
            .and_then(|(time, limit)| Some((Instant::now().checked_add(time)?, limit)));

        let worked = async {
            self.take_in(kit, command).await?;
            self.desk.list().await?;
            self.expect_changes();
            agent.drive(self, ceiling).await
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

    async fn take_in(&mut self, kit: &Kit, command: SessionCommand) -> Result<(), Halt> {
        match (command, self.thread.request.clone()) {
            (SessionCommand::Say(message), _) if self.standing().has_heard(&message) => {
                self.settle(false).await?
            }
            (SessionCommand::Say(message), Some((call, request))) => {
                self.answer(kit, call, request, Answer::Reply(message)).await?;
            }
            (SessionCommand::Answer { call, answer }, Some((open, request))) if call == open => {
                self.answer(kit, call, request, answer).await?;
            }
            (SessionCommand::Say(message), None) => {
                // A question that was never put is dropped in favour of a new message, and otherwise is still put.
                self.settle(true).await?;
                kit.brief(self).await?;
                self.hear(kit, message).await?;
            }
            _ => self.settle(false).await?,
        }
        Ok(())
    }

    async fn hear(&mut self, kit: &Kit, message: UserMessage) -> Result<(), StoreError> {
        self.record(SessionEvent::UserMessage(UserMessage { text: kit.mask(&message.text), ..message })).await
    }

    /// Brings in the queued messages that are meant for the running turn. No call may be pending.
    pub(crate) async fn hear_urgent(&mut self, kit: &Kit) -> Result<(), StoreError> {
        while let Some(queued) = self.standing().queue.iter().find(|queued| queued.is_urgent).cloned() {
            // Each message is a point that the files can be rewound to.
            self.conclude_snapshot().await?;
            self.hear(kit, queued.message).await?;
        }
        Ok(())
    }

    async fn answer(
        &mut self,
        kit: &Kit,
        call: CallId,
        request: Request,
        mut answer: Answer,
    ) -> Result<(), Halt> {
        match (&request, &mut answer) {
            (_, Answer::Reply(message)) => message.text = kit.mask(&message.text),
            (Request::Plan { .. }, Answer::Allow { .. }) if self.standing().mode == PermissionMode::Plan => {
                self.set(Setting::Mode(self.standing().mode_after_plan)).await?;
            }
            (_, Answer::Allow { scope }) => match (scope, request.grant()) {
                (Scope::Session, Some(grant)) => self.set(Setting::Grant(grant)).await?,
                (Scope::Always, Some(grant)) => {
                    if let Err(problem) = kit.remember(&grant) {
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
        if is_refusal && self.standing().is_native_turn() {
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
            may_have_started &= self.thread.is_foreign || !matches!(effect, Effect::Writes | Effect::Acts);
        }
        Ok(())
    }
}
