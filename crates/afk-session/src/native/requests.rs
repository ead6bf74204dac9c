//! Getting a reply out of the model, through failures that a retry or a smaller prompt can mend.

use std::sync::{Mutex, PoisonError};

use afk_llm::{Client, Failure, History, Message, Prompt, RequestError};
use afk_protocol::{Delta, Phase, Reply, SessionEvent, TurnEnd, Update, Withholding};
use jiff::Timestamp;

use super::Native;
use crate::desk::Desk;
use crate::turn::STOPPED;
use crate::{Halt, Session};

/// Tried in this order, so that as little as possible is lost.
const WITHHOLDINGS: [Withholding; 3] = [Withholding::Documents, Withholding::NewImages, Withholding::Images];

impl Native {
    pub(super) async fn next_reply(&self, session: &mut Session, client: &Client) -> Result<Reply, Halt> {
        self.keep_room(session, client).await?;
        let mut has_withheld = false;
        loop {
            self.kit.brief(session).await?;
            let error = match self.stream(session, client).await? {
                Ok(reply) => return Ok(reply),
                Err(error) => error,
            };

            let offered = |only_new| {
                WITHHOLDINGS.into_iter().find(|which| session.thread.history.offers(*which, only_new))
            };
            let (new, any) = (offered(true), offered(false));
            let withholding = match error.failure {
                Failure::Rejected => new.or(any),
                // One large document is a likelier cause than all that came before it, and cheaper to mend.
                Failure::Overflow if new == Some(Withholding::Documents) => new,
                Failure::Overflow if self.make_room(session, client).await? => continue,
                Failure::Overflow => any,
                _ => None,
            };
            if let Some(which) = withholding.or(has_withheld.then_some(Withholding::Nothing)) {
                session.record(SessionEvent::AttachmentsWithheld { which }).await?;
            }
            has_withheld = true;
            withholding.ok_or_else(|| give_up(error))?;
        }
    }

    /// Sends the conversation, showing the reply as it comes. Text that a person saw before they stopped it is kept.
    async fn stream(
        &self,
        session: &mut Session,
        client: &Client,
    ) -> Result<Result<Reply, RequestError>, Halt> {
        let Session { desk, thread, .. } = session;
        let (observer, shown) = (desk.observer.clone(), Mutex::new(String::new()));
        let shown_so_far = || shown.lock().unwrap_or_else(PoisonError::into_inner);
        let show = |delta: Delta<'_>| {
            if let Delta::TextDelta { text } = delta {
                shown_so_far().push_str(text);
            }
            observer(Update::Live(delta));
        };
        let prompt = Prompt { system: &thread.system_prompt, tools: &self.tools, history: &thread.history };
        let send = || {
            shown_so_far().clear();
            client.reply(prompt, &show)
        };
        let outcome = self.with_retries(desk, send).await;

        if matches!(outcome, Err(Halt::End(_))) && session.standing().phase == Phase::Stopping {
            let text = shown_so_far().clone();
            if !text.trim().is_empty() {
                session
                    .record(SessionEvent::Reply(client.interrupted(text, session.thread.context_tokens)))
                    .await?;
            }
            session.record(SessionEvent::Note { text: STOPPED.to_owned() }).await?;
        }
        outcome
    }

    /// Asks the model something that is no part of the conversation.
    pub(super) async fn aside(
        &self,
        session: &mut Session,
        client: &Client,
        system: &str,
        text: String,
    ) -> Result<Result<String, RequestError>, Halt> {
        let mut history = History::default();
        history.push(Message::user(text));
        let prompt = Prompt { system, tools: &[], history: &history };
        let reply = match self.with_retries(&mut session.desk, || client.reply(prompt, &|_| ())).await? {
            Ok(reply) => reply,
            Err(error) => return Ok(Err(error)),
        };
        session
            .record(SessionEvent::Spent {
                usage: reply.usage,
                cost_usd: reply.cost_usd,
                context_tokens: None,
            })
            .await?;
        Ok(Ok(reply.text()))
    }

    async fn with_retries<F: Future<Output = Result<Reply, RequestError>>>(
        &self,
        desk: &mut Desk,
        send: impl Fn() -> F,
    ) -> Result<Result<Reply, RequestError>, Halt> {
        let of = self.kit.pipeline.config().settings.limits.model_retries;
        let mut attempt = 0;
        loop {
            let error = match desk.attend(send()).await? {
                Ok(reply) => return Ok(Ok(reply)),
                // Providers quote the key that they refuse.
                Err(error) => RequestError { message: self.kit.mask(&error.message), ..error },
            };
            attempt += 1;
            let Some(delay) = error.delay(attempt).filter(|_| attempt <= of) else { return Ok(Err(error)) };
            let delay_ms = delay.as_millis() as u64;
            desk.append(SessionEvent::Retry { attempt, of, delay_ms, error: error.message }).await?;
            desk.attend(tokio::time::sleep(delay)).await?;
        }
    }
}

pub(crate) fn give_up(error: RequestError) -> TurnEnd {
    match error.failure {
        Failure::Quota { resets_in } => {
            let resets_at = resets_in.and_then(|wait| Timestamp::now().checked_add(wait).ok());
            TurnEnd::WaitingForQuota { error: error.message, resets_at }
        }
        _ => TurnEnd::Failed { error: error.message },
    }
}
