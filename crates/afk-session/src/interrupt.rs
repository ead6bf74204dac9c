//! The two things that end a turn from outside: a request to stop, and running out of time.

use std::time::Duration;

use afk_protocol::{Limit, TurnEnd};
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;

/// Only waits are interrupted, never a write to the log, so the log and its fold cannot part ways.
pub struct Interrupt {
    stop: CancellationToken,
    deadline: Instant,
}

impl Interrupt {
    pub(crate) fn new(stop: CancellationToken, time_left: Duration) -> Self {
        Self { stop, deadline: Instant::now() + time_left }
    }

    /// The outcome of `work`, or how the turn ends if it is interrupted first.
    pub async fn unless_interrupted<T>(&self, work: impl Future<Output = T>) -> Result<T, TurnEnd> {
        tokio::select! {
            biased;
            () = self.stop.cancelled() => Err(TurnEnd::Stopped),
            () = sleep_until(self.deadline) => Err(TurnEnd::LimitReached { limit: Limit::Time }),
            outcome = work => Ok(outcome),
        }
    }
}
