//! afk's own agent: ask the model, run its calls, and go round again.

mod calls;
mod compaction;
mod requests;

use std::sync::{Arc, Mutex, PoisonError};

use afk_llm::{Client, Model};
use afk_protocol::{Block, Limits, SessionEvent, Stop, ToolResult, ToolSpec, TurnEnd};

pub(crate) use requests::give_up;

use crate::kit::Kit;
use crate::{Halt, Runtime, Session};

const CUT_CALL: &str = "Not run: your reply reached the output limit in the middle of this call. Send it again in \
                        smaller pieces, for instance a short write_file and then edits.";
const CUT_TEXT: &str = "Your reply was cut short. Go on from where it stopped.";
const MAX_CUTS_IN_A_ROW: usize = 3;

pub(crate) struct Native {
    kit: Arc<Kit>,
    /// Kept from turn to turn, with its connection, for as long as the model stays the same.
    client: Mutex<Option<Arc<Client>>>,
    tools: Vec<ToolSpec>,
}

impl Native {
    pub(crate) fn new(kit: Arc<Kit>) -> Self {
        Self { client: Mutex::default(), tools: kit.pipeline.specs(), kit }
    }

    /// For the model and effort that the session is set to.
    fn client(&self, session: &Session) -> Result<Arc<Client>, Halt> {
        let mut client = self.client.lock().unwrap_or_else(PoisonError::into_inner);
        let (config, standing) = (self.kit.config(), session.standing());
        let (name, effort) = (standing.model.as_deref(), standing.effort.or(config.settings.runtime.effort));
        let is_current = |client: &&Arc<Client>| {
            (name, effort) == (Some(client.model().name.as_str()), client.model().effort)
        };
        if let Some(client) = client.as_ref().filter(is_current) {
            return Ok(client.clone());
        }
        let model = Model { effort, ..Model::choose(config, name).map_err(Halt::failed)? };
        Ok(client.insert(Arc::new(Client::new(model, config.settings.limits.model_silence.0))).clone())
    }
}

impl Runtime for Native {
    async fn drive(&self, session: &mut Session, ceiling: Limits) -> Result<TurnEnd, Halt> {
        let client = self.client(session)?;
        self.take_over(session, &client).await?;
        let (mut cut_text, mut cuts) = (String::new(), 0);
        loop {
            self.run_calls(session).await?;
            session.hear_urgent(&self.kit).await?;
            if let Some(reply) = session.thread.last_reply() {
                cut_text += &reply.text();
                if reply.stop == Stop::Finished {
                    return Ok(TurnEnd::Completed { text: cut_text });
                }
                session.record(SessionEvent::Note { text: CUT_TEXT.to_owned() }).await?;
            }
            if let Some(limit) = ceiling.reached_by(&session.standing().spend) {
                return Ok(TurnEnd::LimitReached { limit });
            }

            let reply = self.next_reply(session, &client).await?;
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
            let model = &client.model().name;
            if stop == Stop::Refused {
                return Err(Halt::failed(format!("{model} declined to go on")));
            } else if cuts == MAX_CUTS_IN_A_ROW {
                return Err(Halt::failed(format!("{model} ran into its output limit {cuts} times in a row")));
            }
        }
    }

    async fn close(&self) -> Vec<String> {
        self.kit.pipeline.workspaces().close().await.iter().map(ToString::to_string).collect()
    }
}
