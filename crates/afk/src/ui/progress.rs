//! Work as it happens, on standard error: finished lines, and on a terminal one live line below them.

use std::sync::Arc;
use std::time::Duration;

use afk_protocol::text::one_line;
use afk_protocol::{Delta, Observer, RunEvent, SessionEvent, Update};
use indicatif::{ProgressBar, ProgressStyle};

use super::{Detail, Transcript, note};

#[derive(Clone)]
pub(crate) struct Progress {
    transcript: Arc<Transcript>,
    activity: ProgressBar,
}

impl Progress {
    pub(crate) fn new() -> Self {
        let look = ProgressStyle::with_template("  {spinner:.cyan} {elapsed:.dim} {wide_msg:.dim}");
        let activity =
            ProgressBar::new_spinner().with_style(look.unwrap_or_else(|_| ProgressStyle::default_spinner()));
        Self { transcript: Arc::new(Transcript::new(Detail::Live)), activity }
    }

    pub(crate) fn transcript(&self) -> &Transcript {
        &self.transcript
    }

    pub(crate) fn observer(&self) -> Observer {
        let progress = self.clone();
        Arc::new(move |update| progress.show(update, progress.transcript.lines(update)))
    }

    /// Prints `lines` for the update, and says what is being waited for now.
    pub(crate) fn show(&self, update: Update<'_>, lines: Vec<String>) {
        if !lines.is_empty() {
            self.say(&lines.join("\n"));
        }
        if let (false, Some(activity)) = (self.activity.is_hidden(), activity(update)) {
            self.activity.reset();
            self.activity.set_message(activity);
            self.activity.enable_steady_tick(Duration::from_millis(100));
        }
    }

    /// Prints above the live line.
    pub(crate) fn say(&self, lines: &str) {
        self.activity.suspend(|| note(lines));
    }

    /// Takes the live line away, until the next activity.
    pub(crate) fn finish(&self) {
        if !self.activity.is_finished() {
            self.activity.finish_and_clear();
        }
    }
}

fn activity(update: Update<'_>) -> Option<String> {
    Some(match update {
        Update::Session { record, .. } => match &record.event {
            SessionEvent::TurnStarted { .. } | SessionEvent::ToolResult(_) => "thinking".to_owned(),
            SessionEvent::Reply(reply) => format!("running {}", one_line(&reply.calls().next()?.name, 40)),
            SessionEvent::Retry { .. } => "trying again".to_owned(),
            _ => return None,
        },
        Update::Run { record, .. } if matches!(record.event, RunEvent::Entered { .. }) => {
            "working".to_owned()
        }
        Update::Live(Delta::CheckStarted { command }) => one_line(command, 200),
        Update::Live(Delta::Waiting { .. }) => "waiting".to_owned(),
        _ => return None,
    })
}
