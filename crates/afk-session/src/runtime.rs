//! What drives a session.

use afk_protocol::{Limits, TurnEnd};

use crate::{Halt, Session};

/// Every runtime reports its work as the same events, so nothing above it knows which one is in use.
pub trait Runtime: Sync {
    /// Works on from wherever the conversation stands, until the turn ends or the session's totals reach `ceiling`.
    fn drive(
        &self,
        session: &mut Session,
        ceiling: Limits,
    ) -> impl Future<Output = Result<TurnEnd, Halt>> + Send;

    /// Ends every process that the runtime has started. Returns what the person should be warned of.
    fn close(&self) -> impl Future<Output = Vec<String>> + Send;
}
