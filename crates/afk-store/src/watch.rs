//! The visitor's end of a line to the process that holds a lease.

use std::time::Duration;

use afk_protocol::Progress;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::net::UnixStream;

/// How often to look when there is no socket to wait on, because the holder is on another machine.
const REMOTE_INTERVAL: Duration = Duration::from_secs(1);

/// What a holder says of a stream. Only progress is nowhere else: the rest can also be read in the store.
#[derive(Debug, Serialize, Deserialize)]
pub enum News<D = Progress> {
    /// A short event comes along, with its time, which spares its followers a query.
    Stored {
        seq: u64,
        kind: String,
        copy: Option<(i64, String)>,
    },
    Listed,
    Released,
    Live(D),
    /// Anything may have happened. This is also the first thing that a visitor hears.
    Missed,
}

pub struct Watch {
    pub(crate) holder: String,
    lines: Option<Lines<BufReader<UnixStream>>>,
}

impl Watch {
    pub(crate) fn over(socket: UnixStream, holder: &str) -> Self {
        Self { holder: holder.to_owned(), lines: Some(BufReader::new(socket).lines()) }
    }

    pub(crate) fn remote(holder: &str) -> Self {
        Self { holder: holder.to_owned(), lines: None }
    }

    /// `None` once this line is of no more use, and the holder must be looked up again.
    pub async fn news(&mut self) -> Option<News> {
        Some(self.news_of_any().await?.1)
    }

    /// Waits until the holder may have stored an event, released the lease or died.
    /// Returns false where [`Watch::news`] gives `None`.
    pub async fn changed(&mut self) -> bool {
        loop {
            match self.news().await {
                Some(News::Live(_)) => {}
                other => return other.is_some(),
            }
        }
    }

    /// With the stream that it is of.
    pub(crate) async fn news_of_any(&mut self) -> Option<(String, News)> {
        Some(serde_json::from_str(&self.line().await?).unwrap_or((String::new(), News::Missed)))
    }

    pub(crate) async fn line(&mut self) -> Option<String> {
        let Some(lines) = &mut self.lines else {
            tokio::time::sleep(REMOTE_INTERVAL).await;
            return None;
        };
        lines.next_line().await.ok()?
    }

    pub(crate) async fn nudge(&mut self) {
        if let Some(lines) = &mut self.lines {
            let _ = lines.get_mut().write_all(&[0]).await;
        }
    }
}
