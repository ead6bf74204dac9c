//! Following one log from any point.
//!
//! Nothing is queued for a follower. Each reads the latest news, or else the store, at its own pace. So a slow one
//! costs no memory and holds nobody up.

use std::collections::VecDeque;
use std::time::Duration;

use afk_protocol::{Activity, Frame, Progress, Record};
use serde::de::DeserializeOwned;
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, sleep_until};

use crate::database::timestamp;
use crate::log::PAGE_SIZE;
use crate::{News, Store, Stretch};

const COPIES_KEPT: usize = 8;
/// Events come in bursts, and one status does for a whole burst.
const STATUS_LAG: Duration = Duration::from_millis(30);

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

/// All that is known of a stream besides what is stored.
#[derive(Default)]
pub(crate) struct Live {
    /// The last event that was announced, and the one that this progress follows.
    heard: u64,
    since: u64,
    /// Grows whenever the store is worth another look.
    version: u64,
    /// The latest short events: number, time and body.
    copies: VecDeque<(u64, i64, String)>,
    text: String,
    reasoning: String,
    activity: Activity,
}

impl Live {
    pub(crate) fn is_held(&self) -> bool {
        self.heard > 0
    }

    fn copy_after<E: DeserializeOwned>(&self, seq: u64) -> Option<Record<E>> {
        let (seq, at, body) = self.copies.iter().find(|(next, ..)| next - 1 == seq)?;
        Some(Record { seq: *seq, at: timestamp(*at), event: serde_json::from_str(body).ok()? })
    }

    pub(crate) fn hear(&mut self, news: News, is_followed: bool) {
        let (version, activity) = (self.version + 1, &mut self.activity);
        match news {
            News::Stored { seq, kind, copy } => {
                if FRESH_STARTS.contains(&kind.as_str()) {
                    (self.since, self.text, self.reasoning, *activity) =
                        (seq, String::new(), String::new(), Activity::default());
                }
                self.copies.truncate(if is_followed { COPIES_KEPT - 1 } else { 0 });
                if let Some((at, body)) = copy.filter(|_| is_followed) {
                    self.copies.push_front((seq, at, body));
                }
                (self.heard, self.version) = (seq, version);
            }
            News::Listed => self.version = version,
            News::Released | News::Missed => *self = Self { version, ..Self::default() },
            News::Live(Progress::TextDelta { text }) => self.text += &text,
            News::Live(Progress::ReasoningDelta { text }) => self.reasoning += &text,
            News::Live(progress) => activity.follow(progress.as_delta()),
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

pub(crate) struct Follower<E, S> {
    pub store: Store,
    pub stream: String,
    pub live: watch::Receiver<Live>,
    pub frames: mpsc::Sender<Frame<E, S>>,
    /// The last event that it has sent.
    pub seq: u64,
}

impl<E: DeserializeOwned, S: Clone + PartialEq> Follower<E, S> {
    /// Returns only when the frames are to end.
    pub(crate) async fn run<F: Future<Output = Option<(u64, S)>>>(
        mut self,
        status: impl Fn() -> F,
    ) -> Option<()> {
        let (mut shown, mut last_status, mut status_due) = (Live::default(), None, Some(Instant::now()));
        let mut version = self.live.borrow().version;
        self.send_stored().await?;
        loop {
            let now = self.live.borrow_and_update().version;
            if std::mem::replace(&mut version, now) != now {
                self.send_announced().await?;
                status_due.get_or_insert(Instant::now() + STATUS_LAG);
            }
            if status_due.take_if(|due| *due <= Instant::now()).is_some() {
                let (as_of, status) = status().await.unzip();
                // A status must not come before an event that it accounts for.
                if as_of > Some(self.seq) {
                    self.send_stored().await?;
                }
                if status != last_status {
                    self.frames
                        .send(Frame::Status { status: last_status.insert(status?).clone() })
                        .await
                        .ok()?;
                }
            }
            let progress = shown.catch_up(&self.live.borrow(), self.seq);
            for frame in progress {
                self.frames.send(frame).await.ok()?;
            }
            tokio::select! {
                changed = self.live.changed() => changed.ok()?,
                () = sleep_until(status_due.unwrap_or_else(Instant::now)), if status_due.is_some() => {}
                () = self.frames.closed() => return None,
            }
        }
    }

    async fn send_announced(&mut self) -> Option<()> {
        loop {
            let (heard, copy) = {
                let live = self.live.borrow();
                (live.heard, live.copy_after(self.seq))
            };
            match copy {
                Some(event) => self.send(event).await?,
                None if heard == 0 || heard > self.seq => return self.send_stored().await,
                None => return Some(()),
            }
        }
    }

    async fn send_stored(&mut self) -> Option<()> {
        // One short of the store's own page, which then knows that it need not look for another.
        const PAGE: usize = PAGE_SIZE - 1;
        loop {
            let (mut events, stretch) =
                (Vec::new(), Stretch::after(self.seq).through(self.seq.saturating_add(PAGE as u64)));
            self.store.scan_stream(&self.stream, stretch, |event| events.push(event)).await.ok()?;
            let is_last = events.len() < PAGE;
            for event in events {
                self.send(event).await?;
            }
            if is_last {
                return Some(());
            }
        }
    }

    async fn send(&mut self, event: Record<E>) -> Option<()> {
        self.seq = event.seq;
        self.frames.send(Frame::Event { event }).await.ok()
    }
}
