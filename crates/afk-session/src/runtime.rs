//! What drives a session.

use std::path::Path;

use afk_protocol::{Limits, PermissionMode, TurnEnd};
use afk_store::StoreError;

use crate::{Interrupt, Session};

/// Every runtime reports its work as the same events, so nothing above it knows which one is in use.
pub trait Runtime: Sync {
    /// `provider/name`.
    fn model(&self) -> &str;

    fn mode(&self) -> PermissionMode;

    fn workspace(&self) -> &Path;

    /// Asked for once, when a session starts.
    fn system_prompt(&self) -> String;

    /// What to tell the model when a session goes on in this runtime's mode after another.
    fn mode_note(&self) -> String;

    /// The text with known secrets masked.
    fn mask(&self, text: &str) -> String;

    /// Works on from wherever the conversation stands, until the turn ends or the session's totals reach
    /// `ceiling`. No process of the turn is left when it returns.
    fn drive(
        &self,
        session: &mut Session,
        ceiling: Limits,
        interrupt: &Interrupt,
    ) -> impl Future<Output = Result<TurnEnd, StoreError>> + Send;
}
