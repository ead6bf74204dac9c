//! afk's own agent: ask the model, run its calls, and go round again.

mod instructions;
mod system_prompt;

use std::path::Path;

use afk_llm::{Client, Failure, Prompt, RequestError};
use afk_protocol::{
    Block, CallId, Limits, PermissionMode, Reply, SessionEvent, Stop, ToolCall, ToolResult, ToolSpec, TurnEnd,
};
use afk_store::StoreError;
use afk_tools::{Effect, Outcome, Pipeline};
use futures_util::future::join_all;
use jiff::Timestamp;

pub use system_prompt::Purpose;

use crate::{Interrupt, Runtime, Session};

const CUT_CALL: &str = "Not run: your reply reached the output limit in the middle of this call. Send it again in \
                        smaller pieces, for instance a short write_file and then edits.";
const CUT_TEXT: &str = "Your reply was cut short. Go on from where it stopped.";
const MAX_CUTS_IN_A_ROW: usize = 3;
const MAX_PARALLEL_CALLS: usize = 16;
/// How many of the latest tool results are kept at each attempt to fit the window.
const RESULTS_KEPT: [usize; 3] = [8, 1, 0];

/// Why the loop stops. Both travel by `?`.
enum Halt {
    End(TurnEnd),
    Store(StoreError),
}

impl From<TurnEnd> for Halt {
    fn from(end: TurnEnd) -> Self {
        Self::End(end)
    }
}

impl From<StoreError> for Halt {
    fn from(error: StoreError) -> Self {
        Self::Store(error)
    }
}

pub struct Native {
    client: Client,
    pipeline: Pipeline,
    tools: Vec<ToolSpec>,
    purpose: Purpose,
    retries: u32,
}

impl Native {
    pub fn new(client: Client, pipeline: Pipeline, purpose: Purpose, retries: u32) -> Self {
        Self { client, pipeline, tools: Pipeline::specs(), purpose, retries }
    }

    async fn work(
        &self,
        session: &mut Session,
        ceiling: Limits,
        interrupt: &Interrupt,
    ) -> Result<TurnEnd, Halt> {
        let (mut cut_text, mut cuts) = (String::new(), 0);
        loop {
            self.run_calls(session, interrupt).await?;
            if let Some(reply) = session.conversation().last_reply() {
                cut_text += &reply.text();
                if reply.stop == Stop::Finished {
                    return Ok(TurnEnd::Completed { text: cut_text });
                }
                session.record(SessionEvent::Note { text: CUT_TEXT.to_owned() }).await?;
            }
            if let Some(limit) = ceiling.reached_by(&session.conversation().spend) {
                return Ok(TurnEnd::LimitReached { limit });
            }

            let reply = self.ask(session, interrupt).await?;
            let stop = reply.stop;
            // Even if what was written happens to parse, the model had not finished it.
            let cut_call = match reply.blocks.last() {
                Some(Block::ToolCall(call)) if stop != Stop::Finished => Some(call.id.clone()),
                _ => None,
            };
            if reply.calls().next().is_some() {
                cut_text.clear();
            }
            session.record(SessionEvent::Reply(reply)).await?;
            if let Some(call) = cut_call {
                session.record(SessionEvent::ToolResult(ToolResult::failure(call, CUT_CALL))).await?;
            }

            cuts = if stop == Stop::OutputLimit { cuts + 1 } else { 0 };
            let model = self.model();
            if stop == Stop::Refused {
                return Ok(TurnEnd::Failed { error: format!("{model} declined to go on") });
            } else if cuts == MAX_CUTS_IN_A_ROW {
                return Ok(TurnEnd::Failed {
                    error: format!("{model} ran into its output limit {cuts} times in a row"),
                });
            }
        }
    }

    /// Calls that only read run side by side, and the others alone and in order. Questions come last.
    async fn run_calls(&self, session: &mut Session, interrupt: &Interrupt) -> Result<(), Halt> {
        loop {
            let conversation = session.conversation();
            if let Some((_, question)) = &conversation.question {
                return Err(TurnEnd::WaitingForYou { question: question.clone() }.into());
            }
            let batch = next_batch(&conversation.pending);
            if batch.is_empty() {
                return Ok(());
            }
            let ids: Vec<CallId> = batch.iter().map(|call| call.id.clone()).collect();
            let calls: Vec<_> =
                batch.into_iter().map(|call| self.pipeline.call(call, &conversation.seen)).collect();
            for (call, outcome) in ids.into_iter().zip(interrupt.unless_interrupted(join_all(calls)).await?) {
                let event = match outcome {
                    Outcome::Result(result) => SessionEvent::ToolResult(result),
                    Outcome::Question(question) => SessionEvent::Question { call, question },
                };
                session.record(event).await?;
            }
        }
    }

    async fn ask(&self, session: &mut Session, interrupt: &Interrupt) -> Result<Reply, Halt> {
        let window = self.client.model().facts.window;
        if window.is_some_and(|window| session.conversation().context_tokens > window / 10 * 9) {
            make_room(session).await?;
        }
        let mut attempt = 0;
        loop {
            let conversation = session.conversation();
            let prompt = Prompt {
                system: &conversation.system_prompt,
                tools: &self.tools,
                history: &conversation.history,
            };
            let error = match interrupt
                .unless_interrupted(self.client.reply(prompt, &|delta| session.show(delta)))
                .await?
            {
                Ok(reply) => return Ok(reply),
                // Providers quote the key that they refuse.
                Err(error) => RequestError { message: self.mask(&error.message), ..error },
            };
            if error.failure == Failure::Overflow && make_room(session).await? {
                continue;
            }

            attempt += 1;
            let Some(delay) = error.delay(attempt).filter(|_| attempt <= self.retries) else {
                return Err(give_up(error).into());
            };
            let delay_ms = delay.as_millis() as u64;
            session
                .record(SessionEvent::Retry { attempt, of: self.retries, delay_ms, error: error.message })
                .await?;
            interrupt.unless_interrupted(tokio::time::sleep(delay)).await?;
        }
    }
}

impl Runtime for Native {
    fn model(&self) -> &str {
        &self.client.model().name
    }

    fn mode(&self) -> PermissionMode {
        self.pipeline.workspace().plan().mode
    }

    fn workspace(&self) -> &Path {
        &self.pipeline.workspace().plan().workdir
    }

    fn system_prompt(&self) -> String {
        system_prompt::write(self.pipeline.workspace(), &self.purpose)
    }

    fn mode_note(&self) -> String {
        format!("The permissions have changed. {}", system_prompt::permissions(self.pipeline.workspace()))
    }

    fn mask(&self, text: &str) -> String {
        self.pipeline.secrets().mask(text)
    }

    async fn drive(
        &self,
        session: &mut Session,
        ceiling: Limits,
        interrupt: &Interrupt,
    ) -> Result<TurnEnd, StoreError> {
        let outcome = self.work(session, ceiling, interrupt).await;
        for undone in self.pipeline.workspace().close().await {
            session.record(SessionEvent::Warning { text: undone.to_string() }).await?;
        }
        match outcome {
            Ok(end) | Err(Halt::End(end)) => Ok(end),
            Err(Halt::Store(error)) => Err(error),
        }
    }
}

fn next_batch(pending: &[ToolCall]) -> Vec<&ToolCall> {
    let work = || pending.iter().filter(|call| Pipeline::effect(call) != Effect::Asks);
    let reads = work().take_while(|call| Pipeline::effect(call) == Effect::Reads);
    match reads.take(MAX_PARALLEL_CALLS).collect::<Vec<_>>() {
        none if none.is_empty() => work().chain(pending).take(1).collect(),
        reads => reads,
    }
}

/// Drops older tool results from the prompt, which needs no model. Returns false if none is left to drop.
async fn make_room(session: &mut Session) -> Result<bool, StoreError> {
    let conversation = session.conversation();
    let mut counts = RESULTS_KEPT.iter().map(|kept| conversation.results.saturating_sub(*kept));
    match counts.find(|count| *count > conversation.cleared) {
        Some(count) => session.record(SessionEvent::ResultsCleared { count }).await.map(|()| true),
        None => Ok(false),
    }
}

fn give_up(error: RequestError) -> TurnEnd {
    match error.failure {
        Failure::Quota { resets_in } => {
            let resets_at = resets_in.and_then(|wait| Timestamp::now().checked_add(wait).ok());
            TurnEnd::WaitingForQuota { error: error.message, resets_at }
        }
        _ => TurnEnd::Failed { error: error.message },
    }
}
