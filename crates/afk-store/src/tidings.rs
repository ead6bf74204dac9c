//! Hearing what every process on this machine does, and following any log from any point.
//!
//! Nothing is queued for a follower. Each reads the store and the latest progress at its own pace, so a slow one
//! costs no memory and holds nobody up.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use afk_protocol::{Activity, Frame, Progress, RunId, SessionId};
use serde::de::DeserializeOwned;
use tokio::net::UnixListener;
use tokio::sync::{broadcast, mpsc, watch};
use tokio::task::JoinSet;
use tokio_util::task::AbortOnDropHandle;

use crate::log::PAGE_SIZE;
use crate::presence::locked;
use crate::{News, Resource, Store, StoreError, Stretch, Watch};

/// The events after which earlier progress no longer counts.
const FRESH_STARTS: [&str; 10] = [
    "turn_started",
    "reply",
    "retry",
    "tool_result",
    "turn_ended",
    "chore_started",
    "shell_ran",
    "chore_ended",
    "taken_up",
    "entered",
];

/// Something that a listing may now show differently.
#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    Session(SessionId),
    Run(RunId),
    Anything,
}

/// All that is known of a stream besides what is stored.
#[derive(Default)]
struct Live {
    /// The last event that was announced, and the one that this progress follows.
    heard: u64,
    since: u64,
    /// Grows whenever the store is worth another look.
    version: u64,
    text: String,
    reasoning: String,
    activity: Activity,
}

impl Live {
    fn hear(&mut self, news: News) {
        let (version, activity) = (self.version + 1, &mut self.activity);
        match news {
            News::Stored { seq, kind } if FRESH_STARTS.contains(&kind.as_str()) => {
                *self = Self { heard: seq, since: seq, version, ..Self::default() };
            }
            News::Stored { seq, .. } => (self.heard, self.version) = (seq, version),
            News::Listed => self.version = version,
            News::Released | News::Missed => *self = Self { version, ..Self::default() },
            News::Live(Progress::TextDelta { text }) => self.text += &text,
            News::Live(Progress::ReasoningDelta { text }) => self.reasoning += &text,
            News::Live(Progress::OutputTail { text }) => activity.output = text,
            News::Live(Progress::CheckStarted { command }) => activity.check = Some(command),
            News::Live(Progress::CheckEnded { result }) => {
                (activity.output, activity.check) = Default::default();
                activity.checks.push(result);
            }
            News::Live(Progress::Waiting { what }) => activity.waiting = Some(what),
        }
    }

    /// What a follower that has had the events through `seq` lacks. `self` is what it has been shown.
    fn catch_up<E, S>(&mut self, now: &Self, seq: u64) -> Vec<Frame<E, S>> {
        // Progress fits only between the event that it follows and the next that would void it.
        if now.since > seq || (1..seq).contains(&now.heard) {
            return Vec::new();
        }
        if self.since != now.since {
            (self.since, self.text, self.reasoning) = (now.since, String::new(), String::new());
        }
        let more = |shown: &mut String, whole: &str| {
            // With no event to follow, its start was missed.
            let more = whole.get(shown.len()..).filter(|more| !more.is_empty() && now.since > 0)?;
            shown.push_str(more);
            Some(more.to_owned())
        };
        let reasoning = more(&mut self.reasoning, &now.reasoning).map(|text| Frame::Reasoning { text });
        let text = more(&mut self.text, &now.text).map(|text| Frame::Text { text });
        let activity = (self.activity != now.activity).then(|| {
            self.activity.clone_from(&now.activity);
            Frame::Activity { activity: now.activity.clone() }
        });
        [reasoning, text, activity].into_iter().flatten().collect()
    }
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
        live.send_modify(|live| live.hear(news));
        if is_released {
            streams.retain(|_, live| !live.is_closed() || live.borrow().heard > 0);
        }
        if let Some(change) = change {
            let _ = self.changes.send(change);
        }
    }

    /// The progress of the streams in `broken` has a gap.
    fn look_again(&self, broken: &HashSet<String>) {
        for (stream, live) in locked(&self.streams).iter() {
            live.send_modify(|live| {
                live.hear(if broken.contains(stream) { News::Missed } else { News::Listed })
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
        S: Clone + PartialEq + Send + 'static,
        F: Future<Output = Option<(u64, S)>> + Send,
    {
        let (store, stream, (frames, receiver)) = (self.store.clone(), resource.name(), mpsc::channel(1));
        let mut live = locked(&self.board.streams).entry(stream.clone()).or_default().subscribe();
        // A task of its own, so that a reader who stalls never leaves a query half done.
        tokio::spawn(async move {
            let (mut seq, mut shown, mut read_version, mut last_status) =
                (after, Live::default(), None, None);
            loop {
                let version = Some(live.borrow_and_update().version);
                if std::mem::replace(&mut read_version, version) != version {
                    pass_on(&store, &stream, &mut seq, &frames).await?;
                    let (as_of, status) = status().await.unzip();
                    // A status must not come before an event that it accounts for.
                    if as_of > Some(seq) {
                        pass_on(&store, &stream, &mut seq, &frames).await?;
                    }
                    if status != last_status {
                        frames
                            .send(Frame::Status { status: last_status.insert(status?).clone() })
                            .await
                            .ok()?;
                    }
                }
                let progress = shown.catch_up(&live.borrow(), seq);
                for frame in progress {
                    frames.send(frame).await.ok()?;
                }
                tokio::select! {
                    changed = live.changed() => changed.ok()?,
                    () = frames.closed() => return Some(()),
                }
            }
        });
        receiver
    }
}

/// Sends every event after `seq`, holding no more than a page of them.
async fn pass_on<E: DeserializeOwned, S>(
    store: &Store,
    stream: &str,
    seq: &mut u64,
    frames: &mpsc::Sender<Frame<E, S>>,
) -> Option<()> {
    // One short of the store's own page, which then knows that it need not look for another.
    const PAGE: usize = PAGE_SIZE - 1;
    loop {
        let (mut events, stretch) =
            (Vec::new(), Stretch::after(*seq).through(seq.saturating_add(PAGE as u64)));
        store.scan_stream(stream, stretch, |event| events.push(event)).await.ok()?;
        let count = events.len();
        *seq += count as u64;
        for event in events {
            frames.send(Frame::Event { event }).await.ok()?;
        }
        if count < PAGE {
            return Some(());
        }
    }
}
