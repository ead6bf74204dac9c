//! Turning Ctrl+C and its kin into an orderly stop.

use std::io;
use std::sync::{Arc, OnceLock};

use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use crate::Exit;

pub(crate) struct Signals {
    pub stop: CancellationToken,
    first: Arc<OnceLock<Exit>>,
}

impl Signals {
    /// The first signal cancels `stop`. A second ends afk at once, which is as safe as `kill -9` is.
    pub(crate) fn listen() -> io::Result<Self> {
        let signals = Self { stop: CancellationToken::new(), first: Arc::default() };
        for kind in [SignalKind::interrupt(), SignalKind::terminate()] {
            let (mut arrivals, stop, first) = (signal(kind)?, signals.stop.clone(), signals.first.clone());
            let exit = Exit::Signal(kind.as_raw_value() as u8);
            tokio::spawn(async move {
                while arrivals.recv().await.is_some() {
                    if first.set(exit).is_err() {
                        #[expect(clippy::disallowed_methods, reason = "the user has asked twice")]
                        std::process::exit(exit.code().into());
                    }
                    stop.cancel();
                }
            });
        }
        Ok(signals)
    }

    pub(crate) fn received(&self) -> Option<Exit> {
        self.first.get().copied()
    }
}
