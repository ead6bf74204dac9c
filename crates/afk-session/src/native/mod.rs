//! afk's own agent: ask the model, run its calls, and go round again.

mod calls;
mod compaction;
mod instructions;
mod requests;
mod system_prompt;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use afk_config::GrantFile;
use afk_llm::{Client, Model};
use afk_protocol::{Block, Grant, Limits, PermissionMode, SessionEvent, Stop, ToolResult, ToolSpec, TurnEnd};
use afk_store::StoreError;
use afk_tools::Pipeline;

pub use system_prompt::Purpose;

use crate::{Halt, Runtime, Session};

const CUT_CALL: &str = "Not run: your reply reached the output limit in the middle of this call. Send it again in \
                        smaller pieces, for instance a short write_file and then edits.";
const CUT_TEXT: &str = "Your reply was cut short. Go on from where it stopped.";
const MAX_CUTS_IN_A_ROW: usize = 3;

pub struct Native {
    /// Kept from turn to turn, with its connection, for as long as the model stays the same.
    client: Mutex<Arc<Client>>,
    pipeline: Pipeline,
    workdir: PathBuf,
    tools: Vec<ToolSpec>,
    purpose: Purpose,
    guidelines: String,
}

impl Native {
    pub fn new(client: Arc<Client>, pipeline: Pipeline, purpose: Purpose, guidelines: String) -> Self {
        let workdir = pipeline.workspaces().current().plan().workdir.clone();
        Self { client: Mutex::new(client), pipeline, workdir, tools: Pipeline::specs(), purpose, guidelines }
    }

    /// For the model and effort that the session is set to.
    fn client(&self, session: &Session) -> Result<Arc<Client>, Halt> {
        let mut client = self.client.lock().unwrap_or_else(PoisonError::into_inner);
        let (config, standing, current) = (self.pipeline.config(), session.standing(), client.model());
        let name = standing.model.as_ref().unwrap_or(&current.name);
        let effort = standing.effort.or(config.settings.runtime.effort);
        if (name, effort) != (&current.name, current.effort) {
            let model = Model { effort, ..Model::choose(config, Some(name)).map_err(Halt::failed)? };
            *client = Arc::new(Client::new(model, config.settings.limits.model_silence.0));
        }
        Ok(client.clone())
    }

    /// Moves to the sandbox that the session's mode and folders now call for.
    async fn adopt(&self, session: &mut Session) -> Result<(), StoreError> {
        let standing = session.standing();
        for undone in self.pipeline.adopt(standing.mode, &standing.grants).await {
            session.warn(undone.to_string()).await?;
        }
        Ok(())
    }

    fn permissions(&self, mode: PermissionMode, grants: &[Grant]) -> String {
        system_prompt::permissions(&self.pipeline.policy(mode, grants), &self.purpose)
    }
}

impl Runtime for Native {
    fn workspace(&self) -> &Path {
        &self.workdir
    }

    fn system_prompt(&self, mode: PermissionMode) -> String {
        system_prompt::write(
            self.pipeline.workspaces().current().plan(),
            &self.purpose,
            &self.permissions(mode, &[]),
            &self.guidelines,
        )
    }

    fn mask(&self, text: &str) -> String {
        self.pipeline.secrets().mask(text)
    }

    fn remember(&self, grant: &Grant) -> Result<(), String> {
        GrantFile::new(self.pipeline.config()).set(grant, true).map_err(|error| error.to_string())
    }

    async fn brief(&self, session: &mut Session) -> Result<(), StoreError> {
        self.adopt(session).await?;
        let (standing, thread) = (session.standing(), &session.thread);
        let permissions = self.permissions(standing.mode, &standing.grants);
        match thread
            .briefing
            .as_ref()
            .map_or_else(|| thread.system_prompt.contains(&permissions), |told| *told == permissions)
        {
            true => Ok(()),
            false => session.record(SessionEvent::Briefed { permissions }).await,
        }
    }

    async fn drive(&self, session: &mut Session, ceiling: Limits) -> Result<TurnEnd, Halt> {
        let client = self.client(session)?;
        let (mut cut_text, mut cuts) = (String::new(), 0);
        loop {
            self.run_calls(session).await?;
            session.hear_urgent(self).await?;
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
        self.pipeline.workspaces().close().await.iter().map(ToString::to_string).collect()
    }
}
