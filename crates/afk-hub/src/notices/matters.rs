//! What there is to tell, in what words, and when.

use std::path::Path;
use std::time::Duration;

use afk_integrations::Notice;
use afk_line::Report;
use afk_link::{Outcome, Session};
use afk_protocol::text::{one_line, plain};
use afk_protocol::{ContentHash, Request, Stage};
use afk_store::{Doing, RunFilter, SessionFilter, Shelf};
use jiff::Timestamp;

use super::Preferences;
use crate::Hub;

/// Anything older is no news, also not to a device that has just subscribed.
const NEED_IS_NEWS: Duration = Duration::from_hours(24);
const ENDING_IS_NEWS: Duration = Duration::from_hours(1);
const ENDINGS: &[&str] = &["shipped", "proven", "completed", "failed"];
const MOST: u32 = 100;
/// A push holds about 4,000 bytes in all.
const MAX_BODY_BYTES: usize = 600;

pub(super) struct Matter {
    pub notice: Notice,
    /// From when a person who is not looking is told.
    due: Timestamp,
    needs_a_person: bool,
}

#[derive(Debug, PartialEq)]
pub(super) enum Verdict {
    Send,
    Wait(Timestamp),
    /// It needs no answer, and the person was there.
    Seen,
}

impl Matter {
    pub(super) fn verdict(&self, now: Timestamp, looked_at_until: Option<Timestamp>) -> Verdict {
        match looked_at_until {
            Some(until) if !self.needs_a_person && until >= self.due => Verdict::Seen,
            Some(until) if until > now => Verdict::Wait(until.max(self.due)),
            _ if self.due > now => Verdict::Wait(self.due),
            _ => Verdict::Send,
        }
    }
}

fn notice(
    headline: &str,
    (root, subject): (&str, &str),
    detail: &str,
    url: String,
    occasion: &str,
) -> Notice {
    let project = Path::new(root).file_name().unwrap_or_default().to_string_lossy();
    let detail = plain(detail.trim());
    let start = &detail[..detail.floor_char_boundary(MAX_BODY_BYTES)];
    Notice {
        title: format!("{headline} in {}: {}", one_line(&project, 30), one_line(subject, 60)),
        body: format!("{start}{}", if start.len() < detail.len() { "…" } else { "" }),
        tag: ContentHash::of(format!("{url} {occasion}").as_bytes()).to_string(),
        url,
    }
}

fn of_session(session: &Session) -> Option<Notice> {
    let (headline, detail, occasion) = match (&session.request, &session.trouble) {
        (Some(open), _) => {
            let headline = match open.request {
                Request::Question { .. } => "A question",
                Request::Plan { .. } => "A plan to approve",
                Request::Path { .. } | Request::Command { .. } => "Approval needed",
            };
            (headline, open.request.to_string(), open.call.to_string())
        }
        (None, Some(trouble)) => {
            ("Stopped", trouble.clone(), format!("{} {}", session.turns, session.spend.time_ms))
        }
        (None, None) => return None,
    };
    Some(notice(
        headline,
        (&session.project, session.label()),
        &detail,
        format!("/sessions/{}", session.id),
        &occasion,
    ))
}

fn of_run(run: &Report) -> Notice {
    let headline = match run.state {
        "waiting_for_you" | "parked" => "A question",
        "awaiting_approval" => "Ready to ship",
        "waiting_for_quota" => "Out of quota",
        "needs_a_human" => "Stopped",
        "shipped" => "Shipped",
        "proven" => "Proven",
        "completed" => "Completed",
        _ => "Failed",
    };
    let detail = run.reason.as_ref().or(run.message.as_ref()).map_or("", String::as_str);
    notice(headline, (&run.project, &run.task), detail, format!("/runs/{}", run.run_id), &run.seq.to_string())
}

impl Hub {
    pub(super) async fn matters(&self, preferences: &Preferences) -> Outcome<Vec<Matter>> {
        let (now, mut matters) = (Timestamp::now(), Vec::new());
        let delay = Duration::from_secs(preferences.delay_seconds.into());
        let need = |notice, since: Timestamp| Matter { notice, due: since + delay, needs_a_person: true };
        let runs = |states, age| {
            self.reports(RunFilter { states, since: Some(now - age), ..Default::default() }, MOST)
        };
        if preferences.when_needed {
            for doing in [Doing::Asking, Doing::Troubled] {
                let (shelf, used_since) = (Some(Shelf::Current), Some(now - NEED_IS_NEWS));
                let filter = SessionFilter { shelf, doing: Some(doing), used_since, ..Default::default() };
                let sessions = self.link.sessions(filter, MOST).await?;
                matters.extend(
                    sessions
                        .iter()
                        .filter_map(|session| Some(need(of_session(session)?, session.updated_at))),
                );
            }
            matters.extend(
                runs(Stage::WAITING, NEED_IS_NEWS).await?.iter().map(|run| need(of_run(run), run.updated_at)),
            );
        }
        if preferences.when_run_ends {
            let ending =
                |run: &Report| Matter { notice: of_run(run), due: run.updated_at, needs_a_person: false };
            matters.extend(runs(ENDINGS, ENDING_IS_NEWS).await?.iter().map(ending));
        }
        Ok(matters)
    }
}
