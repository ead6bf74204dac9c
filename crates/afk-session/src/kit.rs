//! What an agent has whichever runtime drives it: a workspace, the tool pipeline, and its instructions.

use std::path::PathBuf;

use afk_config::{Config, GrantFile};
use afk_protocol::{Grant, PermissionMode, SessionEvent};
use afk_store::StoreError;
use afk_tools::Pipeline;

use crate::{Charge, Session, system_prompt};

pub(crate) struct Kit {
    pub pipeline: Pipeline,
    pub workdir: PathBuf,
    pub charge: Charge,
}

impl Kit {
    pub(crate) fn config(&self) -> &Config {
        self.pipeline.config()
    }

    pub(crate) fn mask(&self, text: &str) -> String {
        self.pipeline.secrets().mask(text)
    }

    /// `conduct` is what the runtime's own prompt does not already say.
    pub(crate) fn instructions(&self, conduct: &str, mode: PermissionMode, grants: &[Grant]) -> String {
        let (workspace, permissions) = (self.pipeline.workspaces().current(), self.permissions(mode, grants));
        self.mask(&system_prompt::write(conduct, workspace.plan(), &self.charge, &permissions))
    }

    /// The native runtime's, which a session stores.
    pub(crate) fn system_prompt(&self, mode: PermissionMode) -> String {
        self.instructions(system_prompt::CONDUCT, mode, &[])
    }

    fn permissions(&self, mode: PermissionMode, grants: &[Grant]) -> String {
        system_prompt::permissions(&self.pipeline.policy(mode, grants), &self.charge.purpose)
    }

    /// Keeps a grant for every session of the project.
    pub(crate) fn remember(&self, grant: &Grant) -> Result<(), String> {
        GrantFile::new(self.config()).set(grant, true).map_err(|error| error.to_string())
    }

    /// Moves to the sandbox that the session's mode and folders now call for.
    pub(crate) async fn adopt(&self, session: &mut Session) -> Result<(), StoreError> {
        let standing = session.standing();
        for undone in self.pipeline.adopt(standing.mode, &standing.grants).await {
            session.warn(undone.to_string()).await?;
        }
        Ok(())
    }

    /// Takes on the session's mode and grants, and tells the model if they have changed.
    pub(crate) async fn brief(&self, session: &mut Session) -> Result<(), StoreError> {
        self.adopt(session).await?;
        let (standing, thread) = (session.standing(), &session.thread);
        let permissions = self.permissions(standing.mode, &standing.grants);
        let is_known = match &thread.briefing {
            Some(told) => *told == permissions,
            None => thread.system_prompt.contains(&permissions),
        };
        if is_known { Ok(()) } else { session.record(SessionEvent::Briefed { permissions }).await }
    }
}
