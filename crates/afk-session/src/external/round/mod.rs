//! One turn of the program's own: from a message to its end, or to where afk cuts it short.

mod calls;
mod costs;

use std::collections::HashMap;
use std::mem;
use std::time::Duration;

use afk_llm::RequestError;
use afk_protocol::{
    Block, CallId, Delta, Limits, Origin, Reasoning, Reply, Request, SessionEvent, Stop, ToolCall,
    ToolResult, TurnEnd, Update, Usage,
};
use afk_workspace::Moment;
use tokio::sync::oneshot;
use tokio::time::{Instant, timeout, timeout_at};

use super::dialects::Signal;
use super::link::{Link, News};
use super::{saving, telling};
use crate::kit::Kit;
use crate::native::give_up;
use crate::traces::Writing;
use crate::{Halt, Session};

const TIME_TO_STOP: Duration = Duration::from_secs(5);
const STILL_RUNNING: &str = "It was still running when the turn ended.";

/// With neither an end nor a crash, afk's turn goes on with another round.
#[derive(Default)]
pub(super) struct Outcome {
    pub end: Option<TurnEnd>,
    pub crash: Option<String>,
    /// The program, or a command of its own, may still be at work.
    pub is_spoilt: bool,
}

/// Why a round stops listening.
enum Break {
    Ended(Result<(), RequestError>),
    /// The program is interrupted, and then afk's turn ends so, or else goes on.
    Cut(Option<TurnEnd>),
    /// The program waits for a permission, and is left waiting.
    Paused,
    Gone,
    /// For so long, by this setting.
    Hung(Duration, &'static str),
}

pub(super) struct Round<'a> {
    kit: &'a Kit,
    link: &'a mut Link,
    session: &'a mut Session,
    ceiling: Limits,
    /// What a person has allowed once, until a call uses it.
    approved: &'a mut Option<Request>,
    text: String,
    reasoning: String,
    /// The calls that may be changing files. With no id, it is the whole round.
    writing: HashMap<Option<CallId>, Writing>,
    /// A call of afk's own tools for a person. It gets no answer, since a program would not wait a day for one.
    question: Option<(ToolCall, Request, oneshot::Sender<ToolResult>)>,
    requests_open: usize,
    retries: u32,
    is_cut: bool,
}

impl<'a> Round<'a> {
    pub(super) fn new(
        kit: &'a Kit,
        link: &'a mut Link,
        session: &'a mut Session,
        ceiling: Limits,
        approved: &'a mut Option<Request>,
    ) -> Self {
        let (text, reasoning, writing, question, requests_open, retries, is_cut) = Default::default();
        Self {
            kit,
            link,
            session,
            ceiling,
            approved,
            text,
            reasoning,
            writing,
            question,
            requests_open,
            retries,
            is_cut,
        }
    }

    pub(super) async fn begin(mut self) -> Result<Outcome, Halt> {
        if !self.link.dialect.asks_first() {
            self.writing.insert(None, self.session.begin_writing(None).await?);
        }
        self.mind(Moment::TurnBegins).await?;
        let prompt = telling::untold(&self.session.thread, self.link.told);
        self.link.told = self.session.thread.history.messages().len();
        self.link.speak(|dialect, out| dialect.say(prompt, out));
        let stop = self.listen().await;
        self.conclude(stop).await
    }

    /// After a person has answered the permission that the program waits for.
    pub(super) async fn resume(mut self) -> Result<Outcome, Halt> {
        self.mind(Moment::TurnBegins).await?;
        let stop = async {
            match (self.link.open.clone(), self.session.thread.approved.is_some()) {
                (Some((ticket, call)), true) => {
                    self.allow(&ticket, call, None).await?;
                    self.listen().await
                }
                _ => Ok(Break::Cut(None)),
            }
        };
        let stop = stop.await;
        self.conclude(stop).await
    }

    async fn listen(&mut self) -> Result<Break, Halt> {
        self.link.door.is_open.send_replace(true);
        for warning in mem::take(&mut self.link.warnings) {
            self.session.warn(warning).await?;
        }
        loop {
            // Twice the relay's own patience, which then has the first word. A command may be silent for far longer.
            let limits = &self.kit.config().settings.limits;
            let (quiet, busy) =
                ((limits.model_silence.0 * 2, "modelSilence"), (limits.check_time.0, "checkTime"));
            let (patience, setting) =
                if self.session.thread.pending.is_empty() { quiet } else { quiet.max(busy) };
            let Ok(news) = self.session.attend(timeout(patience, self.link.next())).await? else {
                return Ok(Break::Hung(patience, setting));
            };
            if let Some(stop) = self.take(news).await? {
                return Ok(stop);
            }
            if self.is_outgrown() {
                return Ok(Break::Cut(None));
            }
        }
    }

    async fn take(&mut self, news: News) -> Result<Option<Break>, Halt> {
        match news {
            News::Signal(Signal::Text(text)) => {
                self.show(Delta::TextDelta { text: &text });
                self.text += &text;
            }
            News::Signal(Signal::Reasoning(text)) => {
                self.show(Delta::ReasoningDelta { text: &text });
                self.reasoning += &text;
            }
            News::Signal(Signal::Restart) => (self.text, self.reasoning) = Default::default(),
            News::Signal(Signal::Output(tail)) => {
                self.show(Delta::OutputTail { text: &self.kit.pipeline.secrets().mask_fragment(&tail) });
            }
            News::Signal(Signal::Call(call)) => {
                self.retries = 0;
                self.reply(Some(call), Stop::Finished).await?;
            }
            News::Signal(Signal::Permission { ticket, call, deeds }) => {
                return self.rule(ticket, call, &deeds).await;
            }
            News::Signal(Signal::Result { call, output, is_error, yielded }) => {
                return self.finish(self.kit.pipeline.result(call, output, is_error, yielded)).await;
            }
            News::Signal(Signal::Used { model, usage }) if self.link.access.connection.is_none() => {
                return self.count_own(model, usage).await;
            }
            News::Signal(Signal::Retry(error)) if self.link.access.connection.is_none() => {
                return self.retry(error, None).await;
            }
            News::Signal(Signal::Warning(text)) => self.session.warn(text).await?,
            News::Signal(Signal::Ended(outcome)) => return Ok(Some(Break::Ended(outcome))),
            News::Traffic(traffic) => return self.count(traffic).await,
            News::Knock(knock) => return self.answer(knock).await,
            News::Gone => return Ok(Some(Break::Gone)),
            News::Signal(_) | News::Noise => {}
        }
        Ok(None)
    }

    async fn conclude(mut self, stop: Result<Break, Halt>) -> Result<Outcome, Halt> {
        self.link.door.is_open.send_replace(false);
        let (label, mut outcome) = (self.link.access.program.label.clone(), Outcome::default());
        let mut stop_of_reply = Stop::Interrupted;
        match stop {
            Err(Halt::Store(error)) => return Err(error.into()),
            Ok(Break::Paused) => {
                self.end_writing();
                return self.mind(Moment::TurnEnded).await.map(|()| outcome);
            }
            Ok(Break::Ended(Ok(()))) => stop_of_reply = Stop::Finished,
            Ok(Break::Ended(Err(error))) => {
                outcome.end = Some(give_up(RequestError {
                    message: self.kit.mask(&format!("{label}: {}", error.message)),
                    ..error
                }));
            }
            Ok(Break::Gone) => {
                let error =
                    self.kit.mask(&format!("{label} ended unasked ({})", self.link.last_words().await));
                (outcome.crash, outcome.is_spoilt) = (Some(error), true);
            }
            Ok(Break::Hung(time, setting)) => {
                let error =
                    format!("{label} has given no sign of life for {time:?} (setting limits.{setting})");
                (outcome.crash, outcome.is_spoilt) = (Some(error), true);
            }
            Ok(Break::Cut(end)) => (outcome.end, outcome.is_spoilt) = (end, !self.cut().await?),
            Err(Halt::End(end)) => (outcome.end, outcome.is_spoilt) = (Some(end), !self.cut().await?),
        }
        self.await_requests().await?;
        self.wrap_up(stop_of_reply, outcome.is_spoilt).await?;
        // Not every program ends a command when it is interrupted.
        outcome.is_spoilt |= self.is_cut && self.writing.keys().any(Option::is_some);
        self.end_writing();
        if let Some((call, request, _)) = self.question.take().filter(|_| outcome.end.is_none()) {
            let id = call.id.clone();
            let reply = self.draft(Some(call), Stop::Finished);
            self.session.record(SessionEvent::Reply(reply)).await?;
            self.session.record(SessionEvent::Asked { call: id, request }).await?;
        }
        Ok(outcome)
    }

    /// Interrupts the program, and hears it out. Returns whether it has stopped.
    async fn cut(&mut self) -> Result<bool, Halt> {
        self.is_cut = true;
        let open = self.link.open.take();
        self.link.speak(|dialect, out| {
            dialect.interrupt(out);
            open.iter().for_each(|(ticket, _)| _ = dialect.refuse(ticket, "Interrupted.", out));
        });
        let (deadline, cancel) = (Instant::now() + TIME_TO_STOP, self.session.desk.cancel.clone());
        while let Some(Ok(news)) = cancel.run_until_cancelled(timeout_at(deadline, self.link.next())).await {
            match self.take(news).await? {
                Some(Break::Ended(_)) => return Ok(true),
                Some(Break::Gone) => break,
                _ => {}
            }
        }
        Ok(false)
    }

    /// Records the end of the program's turn, and saves its session if that holds all that afk's does.
    async fn wrap_up(&mut self, stop: Stop, is_spoilt: bool) -> Result<(), Halt> {
        if stop == Stop::Finished {
            for call in self.session.thread.pending.clone() {
                self.record_its(SessionEvent::ToolResult(ToolResult::success(call.id, STILL_RUNNING)))
                    .await?;
            }
        }
        if stop == Stop::Finished || !self.text.trim().is_empty() && self.session.thread.pending.is_empty() {
            self.reply(None, stop).await?;
        }
        if is_spoilt {
            return Ok(());
        }
        self.mind(Moment::TurnEnded).await?;
        if self.link.told == self.session.thread.history.messages().len()
            && self.session.thread.pending.is_empty()
        {
            match saving::save(self.link, self.session.store.blobs(), self.kit.pipeline.secrets()) {
                Ok(Some(saved)) => self.session.record(SessionEvent::RuntimeSaved(saved)).await?,
                Ok(None) => {}
                Err(problem) => {
                    self.session.warn(format!("The runtime's session was not saved: {problem}")).await?
                }
            }
        }
        Ok(())
    }

    fn draft(&mut self, call: Option<ToolCall>, stop: Stop) -> Reply {
        let [reasoning, text] =
            [&mut self.reasoning, &mut self.text].map(|text| Some(self.kit.mask(mem::take(text).trim())));
        let reasoning = reasoning
            .filter(|text| !text.is_empty())
            .map(|text| Block::Reasoning(Reasoning { text, ..Reasoning::default() }));
        let text = text.filter(|text| !text.is_empty()).map(|text| Block::Text { text });
        let call =
            call.map(|call| Block::ToolCall(ToolCall { arguments: self.kit.mask(&call.arguments), ..call }));
        let origin = Origin {
            model: self.link.terms.model.clone().unwrap_or_default(),
            account: self.link.terms.runtime.to_string(),
        };
        let blocks = [reasoning, text, call].into_iter().flatten().collect();
        Reply { origin, blocks, stop, usage: Usage::default(), cost_usd: Some(0.0) }
    }

    async fn reply(&mut self, call: Option<ToolCall>, stop: Stop) -> Result<(), Halt> {
        let reply = self.draft(call, stop);
        self.record_its(SessionEvent::Reply(reply)).await
    }

    /// For a message that the program has itself.
    async fn record_its(&mut self, event: SessionEvent) -> Result<(), Halt> {
        self.link.told += usize::from(self.link.told == self.session.thread.history.messages().len());
        Ok(self.session.record(event).await?)
    }

    async fn mind(&mut self, moment: Moment) -> Result<(), Halt> {
        for undone in self.link.workspaces.current().mind(moment).await {
            self.session.warn(undone.to_string()).await?;
        }
        Ok(())
    }

    fn show(&self, delta: Delta<'_>) {
        (self.session.desk.observer)(Update::Live(delta));
    }
}
