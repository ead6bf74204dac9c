//! Running the model's calls and a person's own commands, and winding them down on a stop.

use std::pin::{Pin, pin};
use std::time::Duration;

use afk_protocol::{Delta, Observer, Phase, SessionEvent, ToolCall, TurnEnd, Update};
use afk_tools::{Consent, Effect, Outcome, Pipeline, Situation};
use futures_util::future::join_all;
use tokio::time::timeout;

use super::Native;
use crate::desk::Desk;
use crate::turn::STOPPED;
use crate::{Halt, Session};

const MAX_PARALLEL_CALLS: usize = 16;
/// After a stop, a call has this long to finish by itself.
const TIME_TO_FINISH: Duration = Duration::from_secs(1);
const TIME_TO_DIE: Duration = Duration::from_secs(3);

impl Native {
    /// Calls that only read run side by side, and the others alone and in order. Questions come last.
    pub(super) async fn run_calls(&self, session: &mut Session) -> Result<(), Halt> {
        loop {
            if let Some((_, request)) = &session.thread.request {
                return Err(TurnEnd::WaitingForYou { question: request.to_string() }.into());
            }
            let batch: Vec<ToolCall> = next_batch(&session.thread.pending).into_iter().cloned().collect();
            if batch.is_empty() {
                return Ok(());
            }
            let ran = self.run_batch(session, batch).await;
            if session.standing().phase == Phase::Stopping
                && session.thread.request.is_none()
                && !matches!(ran, Err(Halt::Store(_)))
            {
                session.skip_calls().await?;
                session.record(SessionEvent::Note { text: STOPPED.to_owned() }).await?;
                return Err(TurnEnd::Stopped.into());
            }
            ran?;
        }
    }

    async fn run_batch(&self, session: &mut Session, batch: Vec<ToolCall>) -> Result<(), Halt> {
        let writing = match Pipeline::effect(&batch[0]) {
            Effect::Writes => {
                Some(session.begin_writing(Some(self.kit.workdir.join(batch[0].subject()))).await?)
            }
            Effect::Acts => Some(session.begin_writing(None).await?),
            Effect::Reads | Effect::Asks => None,
        };
        // A stop or a change of mode that has been sent counts for this call.
        session.attend(async {}).await?;
        self.kit.adopt(session).await?;

        let Session { desk, thread, .. } = session;
        let (mode, grants) = (desk.standing.mode, desk.standing.grants.clone());
        let watcher = watcher(desk.observer.clone());
        let start = |call| {
            let ToolCall { id, .. }: &ToolCall = call;
            let approved =
                thread.approved.as_ref().filter(|(approved, _)| approved == id).map(|(_, request)| request);
            let consent = Consent { mode, grants: &grants, approved };
            self.kit.pipeline.call(call, Situation { seen: &thread.seen, consent, watcher: &watcher })
        };
        let outcomes = self.see_through(desk, pin!(join_all(batch.iter().map(start)))).await;
        if let Some(writing) = writing {
            let has_written =
                matches!(outcomes.as_deref(), Ok([Outcome::Result(result)]) if !result.is_error);
            session.end_writing(writing, has_written);
        }

        let outcomes = match outcomes {
            Err(Halt::End(end)) => {
                session.dismiss(self).await?;
                return session.settle(false).await.map_err(Halt::from).and(Err(end.into()));
            }
            other => other?,
        };
        // One request at a time is open. A call that needs another stays pending, and asks in its turn.
        let mut asked = None;
        for (call, outcome) in batch.into_iter().zip(outcomes) {
            match outcome {
                Outcome::Result(result) => session.record(SessionEvent::ToolResult(result)).await?,
                Outcome::Request(request) => {
                    asked = asked.or(Some(SessionEvent::Asked { call: call.id, request }))
                }
            }
        }
        if let Some(asked) = asked.filter(|_| session.standing().phase != Phase::Stopping) {
            session.record(asked).await?;
        }
        Ok(())
    }

    /// Like attending to `work`, but after a stop it may finish, or else is ended in a way that keeps its output.
    async fn see_through<F: Future>(
        &self,
        desk: &mut Desk,
        mut work: Pin<&mut F>,
    ) -> Result<F::Output, Halt> {
        match desk.attend(&mut work).await {
            Err(Halt::End(TurnEnd::Stopped)) if !desk.cancel.is_cancelled() => {}
            outcome => return outcome,
        }
        let wind_down = async {
            if let Ok(outcome) = timeout(TIME_TO_FINISH, &mut work).await {
                return Some(outcome);
            }
            tokio::join!(self.kit.pipeline.workspaces().interrupt(), timeout(TIME_TO_DIE, work)).1.ok()
        };
        desk.cancel.run_until_cancelled(wind_down).await.flatten().ok_or(TurnEnd::Stopped.into())
    }

    /// Runs a person's own command, and shows the model what came of it.
    pub(crate) async fn run_for_user(&self, session: &mut Session, command: &str) -> Result<(), Halt> {
        let watcher = watcher(session.desk.observer.clone());
        let ran = self
            .see_through(&mut session.desk, pin!(self.kit.pipeline.run_for_user(command, &watcher)))
            .await?;
        let (output, exit) = ran.map_err(Halt::failed)?;
        Ok(session.record(SessionEvent::ShellRan { command: self.kit.mask(command), output, exit }).await?)
    }
}

fn watcher(observer: Observer) -> impl Fn(&str) + Sync {
    move |text| observer(Update::Live(Delta::OutputTail { text }))
}

fn next_batch(pending: &[ToolCall]) -> Vec<&ToolCall> {
    let work = || pending.iter().filter(|call| Pipeline::effect(call) != Effect::Asks);
    let reads = work().take_while(|call| Pipeline::effect(call) == Effect::Reads);
    match reads.take(MAX_PARALLEL_CALLS).collect::<Vec<_>>() {
        none if none.is_empty() => work().chain(pending).take(1).collect(),
        reads => reads,
    }
}
