//! What drives a session.

use std::path::Path;

use afk_protocol::{Grant, Limits, PermissionMode, TurnEnd};
use afk_store::StoreError;

use crate::{Halt, Session};

/// Every runtime reports its work as the same events, so nothing above it knows which one is in use.
pub trait Runtime: Sync {
    fn workspace(&self) -> &Path;

    /// Asked for when a conversation begins.
    fn system_prompt(&self, mode: PermissionMode) -> String;

    /// The text with known secrets masked.
    fn mask(&self, text: &str) -> String;

    /// Keeps a grant for every session of the project.
    fn remember(&self, grant: &Grant) -> Result<(), String>;

    /// Takes on the session's mode and grants, and tells the model if they have changed.
    fn brief(&self, session: &mut Session) -> impl Future<Output = Result<(), StoreError>> + Send;

    /// Works on from wherever the conversation stands, until the turn ends or the session's totals reach `ceiling`.
    fn drive(
        &self,
        session: &mut Session,
        ceiling: Limits,
    ) -> impl Future<Output = Result<TurnEnd, Halt>> + Send;

    /// Ends every process that the runtime has started. Returns what the person should be warned of.
    fn close(&self) -> impl Future<Output = Vec<String>> + Send;
}
