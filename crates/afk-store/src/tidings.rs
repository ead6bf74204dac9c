//! Hearing what every process on this machine does.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use afk_protocol::{Frame, RunId, SessionId};
use serde::de::DeserializeOwned;
use tokio::net::UnixListener;
use tokio::sync::{broadcast, mpsc, watch};
use tokio::task::JoinSet;
use tokio_util::task::AbortOnDropHandle;

use crate::following::{Follower, Live};
use crate::presence::locked;
use crate::{News, Resource, Store, StoreError, Watch};

/// Something that a listing may now show differently.
#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    Session(SessionId),
    Run(RunId),
    Anything,
}

struct Board {
    streams: Mutex<HashMap<String, watch::Sender<Live>>>,
    changes: broadcast::Sender<Change>,
    /// The processes that are being listened to. One that appears while this one starts is met twice.
    met: Mutex<HashSet<String>>,
}

/// A process has at most one. It is cheap to clone.
#[derive(Clone)]
pub struct Tidings {
    store: Store,
    board: Arc<Board>,
    _listening: Arc<AbortOnDropHandle<()>>,
}

impl Store {
    pub async fn tidings(&self) -> Result<Tidings, StoreError> {
        let presence = &self.presence;
        let door = presence.open_door().map_err(StoreError::io(presence.folder()))?;
        let changes = broadcast::Sender::new(1_024);
        let board = Arc::new(Board { streams: Mutex::default(), changes, met: Mutex::default() });
        let mut calls = JoinSet::new();
        for holder in presence.holders() {
            if let Some(line) = presence.reach(&holder, "").await {
                calls.spawn(board.clone().listen(line));
            }
        }
        let listening = AbortOnDropHandle::new(tokio::spawn(board.clone().answer(door, calls)));
        Ok(Tidings { store: self.clone(), board, _listening: Arc::new(listening) })
    }
}

impl Board {
    async fn answer(self: Arc<Self>, door: UnixListener, mut calls: JoinSet<()>) {
        loop {
            tokio::select! {
                accepted = door.accept() => match accepted {
                    Ok((socket, _)) => drop(calls.spawn(self.clone().listen(Watch::over(socket, "")))),
                    Err(_) => tokio::time::sleep(std::time::Duration::from_secs(1)).await,
                },
                Some(_) = calls.join_next() => {}
            }
        }
    }

    async fn listen(self: Arc<Self>, mut line: Watch) {
        if let Some(holder) = line.line().await {
            if !locked(&self.met).insert(holder.clone()) {
                return;
            }
            let mut held = HashSet::new();
            self.look_again(&held);
            while let Some((stream, news)) = line.news_of_any().await {
                match news {
                    News::Missed => self.look_again(&held),
                    News::Released => drop(held.remove(&stream)),
                    News::Listed => {}
                    _ if !held.contains(&stream) => drop(held.insert(stream.clone())),
                    _ => {}
                }
                self.post(&stream, news);
            }
            locked(&self.met).remove(&holder);
            held.iter().for_each(|stream| self.post(stream, News::Released));
        }
        // A process can end before it has said all that it did.
        self.look_again(&HashSet::new());
    }

    fn post(&self, stream: &str, news: News) {
        let change = match (stream.split_once('/'), &news) {
            (Some(("session", id)), News::Listed | News::Released) => {
                Some(Change::Session(SessionId::new(id)))
            }
            (Some(("run", id)), News::Stored { .. } | News::Released) => Some(Change::Run(RunId::new(id))),
            (Some(("session" | "run", _)), _) => None,
            _ => return,
        };
        let (mut streams, is_released) = (locked(&self.streams), matches!(news, News::Released));
        let live = streams.entry(stream.to_owned()).or_default();
        let is_followed = !live.is_closed();
        live.send_modify(|live| live.hear(news, is_followed));
        if is_released {
            streams.retain(|_, live| !live.is_closed() || live.borrow().is_held());
        }
        if let Some(change) = change {
            let _ = self.changes.send(change);
        }
    }

    /// The progress of the streams in `broken` has a gap.
    fn look_again(&self, broken: &HashSet<String>) {
        for (stream, live) in locked(&self.streams).iter() {
            live.send_modify(|live| {
                live.hear(if broken.contains(stream) { News::Missed } else { News::Listed }, true)
            });
        }
        let _ = self.changes.send(Change::Anything);
    }
}

impl Tidings {
    /// A receiver that lags must take that as [`Change::Anything`].
    pub fn changes(&self) -> broadcast::Receiver<Change> {
        self.board.changes.subscribe()
    }

    /// The log's events after `after`, its progress, and its status whenever that differs. `status` gives that
    /// with the last event that it accounts for. The frames end when there is no longer one, or the store fails.
    pub fn follow<E, S, F>(
        &self,
        resource: Resource<'_>,
        after: u64,
        status: impl Fn() -> F + Send + 'static,
    ) -> mpsc::Receiver<Frame<E, S>>
    where
        E: DeserializeOwned + Send + 'static,
        S: Clone + PartialEq + Send + Sync + 'static,
        F: Future<Output = Option<(u64, S)>> + Send + 'static,
    {
        let (store, stream, (frames, receiver)) = (self.store.clone(), resource.name(), mpsc::channel(1));
        let live = locked(&self.board.streams).entry(stream.clone()).or_default().subscribe();
        // A task of its own, so that a reader who stalls never leaves a query half done.
        tokio::spawn(Follower { store, stream, live, frames, seq: after }.run(status));
        receiver
    }
}
