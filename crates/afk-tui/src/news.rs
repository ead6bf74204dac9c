//! A session's updates, carried from its observer to the loop that draws them.

use std::sync::Arc;

use afk_protocol::text::one_line;
use afk_protocol::{CheckResult, Delta, Observer, RunEvent, SessionEvent, Update};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use crate::transcript::Transcript;

pub(crate) enum News {
    Event(Box<SessionEvent>),
    Run(Box<RunEvent>),
    /// Why the gate runs once more.
    Purpose(String),
    Text(String),
    Reasoning(String),
    Tail(String),
    Activity(String),
    Check(CheckResult),
}

impl News {
    pub(crate) fn tell(self, transcript: &mut Transcript) {
        match self {
            Self::Event(event) => transcript.event(&event),
            Self::Run(event) => transcript.run_event(&event),
            Self::Text(text) => transcript.text(&text),
            Self::Reasoning(text) => transcript.reasoning(&text),
            Self::Tail(text) => transcript.tail = text,
            Self::Activity(text) => transcript.doing(&text),
            Self::Check(result) => transcript.check(&result),
            Self::Purpose(purpose) => transcript.purpose(&purpose),
        }
    }
}

pub(crate) struct Feed {
    /// Each with its sequence number, if it is an event of a session.
    sender: UnboundedSender<(Option<u64>, News)>,
    receiver: UnboundedReceiver<(Option<u64>, News)>,
    skipped: u64,
}

impl Feed {
    pub(crate) fn new() -> Self {
        let (sender, receiver) = unbounded_channel();
        Self { sender, receiver, skipped: 0 }
    }

    pub(crate) fn observer(&self) -> Observer {
        let sender = self.sender.clone();
        Arc::new(move |update| {
            let news = match update {
                Update::Session { record, .. } => {
                    return drop(
                        sender.send((Some(record.seq), News::Event(Box::new(record.event.clone())))),
                    );
                }
                Update::Run { record, .. } => News::Run(Box::new(record.event.clone())),
                Update::Live(Delta::TextDelta { text }) => News::Text(text.to_owned()),
                Update::Live(Delta::ReasoningDelta { text }) => News::Reasoning(text.to_owned()),
                Update::Live(Delta::OutputTail { text }) => News::Tail(text.to_owned()),
                Update::Live(Delta::CheckStarted { command }) => News::Activity(one_line(command, 200)),
                Update::Live(Delta::CheckEnded { result }) => News::Check(result.clone()),
                Update::Live(Delta::GateStarted { purpose }) => News::Purpose(purpose.to_owned()),
                Update::Live(Delta::Waiting { what }) => News::Activity(format!("Waiting for {what}")),
            };
            let _ = sender.send((None, news));
        })
    }

    /// Drops the first events, up to this one.
    pub(crate) fn skip_through(&mut self, seq: u64) {
        self.skipped = seq;
    }

    fn unless_skipped(&mut self, (seq, news): (Option<u64>, News)) -> Option<News> {
        let is_skipped = seq.is_some_and(|seq| seq <= self.skipped);
        self.skipped = if is_skipped { self.skipped } else { 0 };
        (!is_skipped).then_some(news)
    }

    pub(crate) fn try_next(&mut self) -> Option<News> {
        loop {
            let received = self.receiver.try_recv().ok()?;
            if let Some(news) = self.unless_skipped(received) {
                return Some(news);
            }
        }
    }

    pub(crate) async fn next(&mut self) -> News {
        loop {
            if let Some(news) = self.receiver.recv().await.and_then(|received| self.unless_skipped(received))
            {
                return news;
            }
        }
    }
}
