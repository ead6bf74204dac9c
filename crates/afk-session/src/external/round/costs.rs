//! What the program's requests use, and what follows when they fail.

use std::time::Duration;

use afk_config::Kind;
use afk_llm::{Facts, Failure, RequestError, Traffic};
use afk_protocol::{SessionEvent, TurnEnd, Usage};
use tokio::time::timeout;

use super::{Break, Round};
use crate::Halt;
use crate::native::give_up;

/// A program can end its turn just before the relay has seen the end of the last reply.
const TIME_TO_REPORT: Duration = Duration::from_millis(500);

impl Round<'_> {
    pub(super) async fn count(&mut self, traffic: Traffic) -> Result<Option<Break>, Halt> {
        let Some(connection) = self.link.access.connection.clone() else { return Ok(None) };
        match traffic {
            Traffic::Began => self.requests_open += 1,
            Traffic::Flowing => {}
            Traffic::Used { model, usage, is_step } => {
                self.requests_open = self.requests_open.saturating_sub(1);
                self.spend(&format!("{}/{model}", connection.provider), Some(usage), is_step).await?;
                if self.ceiling.reached_by(&self.session.standing().spend).is_some() {
                    self.link.door.is_open.send_replace(false);
                }
            }
            Traffic::Failed(error) => {
                self.requests_open = self.requests_open.saturating_sub(1);
                let name = self.link.access.model.as_ref().unwrap_or(&connection.provider);
                let error = RequestError { message: self.kit.mask(&error.message), ..error }
                    .explained(name, &connection);
                match error.failure {
                    // Left to itself, a program may try again for minutes without a word.
                    Failure::Quota { .. } | Failure::Credentials => {
                        return Ok(Some(Break::Cut(Some(give_up(error)))));
                    }
                    Failure::Transient { retry_after } => {
                        return self.retry(error.message, retry_after).await;
                    }
                    // The program may mend these itself, as by compacting.
                    Failure::Overflow | Failure::Rejected => {}
                }
            }
        }
        Ok(None)
    }

    /// By the program's own word, since it uses a login of its own.
    pub(super) async fn count_own(
        &mut self,
        model: Option<String>,
        usage: Option<Usage>,
    ) -> Result<Option<Break>, Halt> {
        let limit = self.ceiling.reached_by(&self.session.standing().spend);
        let provider = if self.link.access.program.kind == Kind::Claude { "anthropic" } else { "openai" };
        self.spend(&format!("{provider}/{}", model.unwrap_or_default()), usage, true).await?;
        Ok(limit.map(|limit| Break::Cut(Some(TurnEnd::LimitReached { limit }))))
    }

    async fn spend(&mut self, model: &str, usage: Option<Usage>, is_step: bool) -> Result<(), Halt> {
        let facts = Facts::of(model, self.kit.config().settings.models.get(model));
        let cost_usd = usage.and_then(|usage| facts.cost_usd(&usage));
        let context_tokens = usage.filter(|_| is_step).map(|usage| usage.context());
        Ok(self
            .session
            .record(SessionEvent::Spent { usage: usage.unwrap_or_default(), cost_usd, context_tokens })
            .await?)
    }

    /// The program tries again by itself. This shows that, and puts an end to it.
    pub(super) async fn retry(
        &mut self,
        error: String,
        delay: Option<Duration>,
    ) -> Result<Option<Break>, Halt> {
        let (of, error) = (self.kit.config().settings.limits.model_retries, self.kit.mask(&error));
        (self.retries, self.text, self.reasoning) = (self.retries + 1, String::new(), String::new());
        if self.is_cut || self.retries > of {
            return Ok(Some(Break::Cut(Some(TurnEnd::Failed { error }))));
        }
        let delay_ms = delay.unwrap_or_default().as_millis() as u64;
        self.session.record(SessionEvent::Retry { attempt: self.retries, of, delay_ms, error }).await?;
        Ok(None)
    }

    pub(super) async fn await_requests(&mut self) -> Result<(), Halt> {
        while self.requests_open > 0
            && let Ok(Some(traffic)) = timeout(TIME_TO_REPORT, self.link.next_traffic()).await
            && !matches!(traffic, Traffic::Flowing)
        {
            self.count(traffic).await?;
        }
        Ok(())
    }
}
