//! The program's calls: ruling on its own tools, and running afk's.

use std::path::PathBuf;

use afk_protocol::{CallId, SessionEvent, Stop, ToolResult, TurnEnd};
use afk_tools::{Consent, Deed, Outcome, Ruling, Situation};
use afk_workspace::Moment;
use serde_json::Value;

use super::super::door::Knock;
use super::{Break, Round};
use crate::Halt;

impl Round<'_> {
    pub(super) async fn rule(
        &mut self,
        ticket: Value,
        call: CallId,
        deeds: &[Deed],
    ) -> Result<Option<Break>, Halt> {
        if self.is_cut {
            self.link.speak(|dialect, out| dialect.refuse(&ticket, "Interrupted.", out));
            return Ok(None);
        }
        // It stays open until it is answered, so that an interruption on the way answers it.
        self.link.open = Some((ticket.clone(), call.clone()));
        // A stop or a change of mode that has been sent counts for this call.
        self.session.attend(async {}).await?;
        if self.link.terms != self.link.terms.confined_as(self.kit, self.session.standing()) {
            return self
                .withhold(call, "Not run, because the permissions have just changed.".to_owned())
                .await;
        }

        let (standing, thread) = (self.session.standing(), &self.session.thread);
        let pending = thread.pending.iter().find(|pending| pending.id == call);
        let (tool, is_known) = (pending.map_or("the call", |call| &call.name), pending.is_some());
        let consent =
            Consent { mode: standing.mode, grants: &standing.grants, approved: self.approved.as_ref() };
        let reason = match self.kit.pipeline.rule(tool, deeds, &self.link.workspaces, consent).await {
            Ruling::Allowed => {
                let file =
                    if let [Deed::Write(path)] = deeds { Some(self.kit.workdir.join(path)) } else { None };
                match deeds.iter().all(|deed| matches!(deed, Deed::Read(_))) {
                    true => self.let_through(&ticket),
                    false => self.allow(&ticket, call, file).await?,
                }
                return Ok(None);
            }
            Ruling::Ask(request) if is_known => {
                self.session.record(SessionEvent::Asked { call, request }).await?;
                return Ok(Some(Break::Paused));
            }
            Ruling::Ask(request) => format!("Refused: {request}"),
            Ruling::Refused(reason) => reason,
        };
        self.link.open = None;
        match self.link.speak(|dialect, out| dialect.refuse(&ticket, &reason, out)) {
            true => Ok(None),
            false => self.withhold(call, reason).await,
        }
    }

    /// The call's result is afk's own, which the program hears of in its next turn.
    async fn withhold(&mut self, call: CallId, reason: String) -> Result<Option<Break>, Halt> {
        let event = match self.is_pending(&call) {
            true => SessionEvent::ToolResult(ToolResult::failure(call, reason)),
            false => SessionEvent::Note { text: reason },
        };
        self.session.record(event).await?;
        Ok(Some(Break::Cut(None)))
    }

    /// `file` is the one that the call will write, if it writes only one.
    pub(super) async fn allow(
        &mut self,
        ticket: &Value,
        call: CallId,
        file: Option<PathBuf>,
    ) -> Result<(), Halt> {
        let writing = self.session.begin_writing(file).await?;
        self.writing.insert(Some(call), writing);
        self.let_through(ticket);
        *self.approved = None;
        Ok(())
    }

    fn let_through(&mut self, ticket: &Value) {
        self.link.open = None;
        self.link.speak(|dialect, out| dialect.allow(ticket, out));
    }

    pub(super) async fn finish(&mut self, result: ToolResult) -> Result<Option<Break>, Halt> {
        // What a program says of a call that was interrupted, such as that the user rejected it, is not so.
        if self.is_cut && result.is_error {
            return Ok(None);
        }
        if let Some(writing) = self.writing.remove(&Some(result.call.clone())) {
            self.session.end_writing(writing, !result.is_error);
            self.mind(Moment::CallEnded).await?;
        }
        if self.is_pending(&result.call) {
            self.record_its(SessionEvent::ToolResult(result)).await?;
        }
        let is_awaited = self.session.standing().queue.iter().any(|queued| queued.is_urgent);
        Ok((is_awaited && self.session.thread.pending.is_empty()).then_some(Break::Cut(None)))
    }

    pub(super) fn end_writing(&mut self) {
        for (_, writing) in self.writing.drain() {
            self.session.end_writing(writing, true);
        }
    }

    /// Whether its sandbox allows more than the session now does. A wider one can wait for the next call.
    pub(super) fn is_outgrown(&self) -> bool {
        let standing = self.session.standing();
        !self
            .kit
            .pipeline
            .policy(standing.mode, &standing.grants)
            .covers(&self.link.workspaces.current().plan().policy)
    }

    pub(super) async fn answer(&mut self, knock: Knock) -> Result<Option<Break>, Halt> {
        let (call, answer) = match knock {
            Knock::Call(call, answer) if !self.is_cut => (call, answer),
            _ => {
                let limit = self.ceiling.reached_by(&self.session.standing().spend);
                return Ok(limit.map(|limit| Break::Cut(Some(TurnEnd::LimitReached { limit }))));
            }
        };
        let (standing, seen) = (self.session.standing(), &self.session.thread.seen);
        let consent = Consent { mode: standing.mode, grants: &standing.grants, approved: None };
        match self.kit.pipeline.call(&call, Situation { seen, consent, watcher: &|_| () }).await {
            Outcome::Result(result) => {
                self.reply(Some(call), Stop::Finished).await?;
                self.record_its(SessionEvent::ToolResult(result.clone())).await?;
                let _ = answer.send(result);
                Ok(None)
            }
            Outcome::Request(request) => {
                self.question = Some((call, request, answer));
                Ok(Some(Break::Cut(None)))
            }
        }
    }

    fn is_pending(&self, call: &CallId) -> bool {
        self.session.thread.pending.iter().any(|pending| pending.id == *call)
    }
}
