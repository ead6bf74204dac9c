//! Driving another maker's agent program, in afk's sandbox and with afk's events.
//!
//! afk's log stays the truth. The program is told whatever of it the program does not know, so an answer, a crash, a
//! rewind and a change of runtime all take one path: end the program's turn, and start another with what it has missed.

mod access;
mod dialects;
mod door;
mod link;
mod round;
mod saving;
mod telling;

use std::sync::Arc;

use afk_config::Kind;
use afk_protocol::{Limits, Phase, SessionEvent, Stop, ToolResult, TurnEnd};
use tokio::sync::Mutex;

pub use access::{Access, AccessError};
use link::{Link, Start, Terms};
use round::{Outcome, Round};

use crate::kit::Kit;
use crate::turn::STOPPED;
use crate::{Halt, Runtime, Session};

const APPROVED: &str = "The user has approved this, but it has not been run. Make the same call again.";

pub(crate) struct External {
    kit: Arc<Kit>,
    /// Kept from turn to turn, with any servers that its commands have started.
    link: Mutex<Option<Link>>,
}

impl External {
    pub(crate) fn new(kit: Arc<Kit>) -> Self {
        Self { kit, link: Mutex::default() }
    }

    async fn work(
        &self,
        slot: &mut Option<Link>,
        session: &mut Session,
        ceiling: Limits,
    ) -> Result<TurnEnd, Halt> {
        let (kit, mut terms) = (&*self.kit, Terms::of(&self.kit, session.standing()));
        let (mut approved, mut has_crashed) =
            (session.thread.approved.clone().map(|(_, request)| request), false);
        loop {
            if let Some((_, request)) = &session.thread.request {
                return Ok(TurnEnd::WaitingForYou { question: request.to_string() });
            }
            terms = terms.confined_as(kit, session.standing());
            let identity = &session.thread.identity;
            let unfit = slot.take_if(|link| link.terms != terms || !Arc::ptr_eq(&link.thread, identity));
            dismiss(unfit, session).await?;

            let outcome = match slot.as_mut().filter(|link| link.open.is_some()) {
                Some(link) => Round::new(kit, link, session, ceiling, &mut approved).resume().await?,
                None => {
                    if let Some(end) = self.make_ready(session, ceiling).await? {
                        return Ok(end);
                    }
                    let link = match slot {
                        Some(link) => link,
                        None => slot.insert(self.start(session, &terms).await?),
                    };
                    Round::new(kit, link, session, ceiling, &mut approved).begin().await?
                }
            };
            let Outcome { end, crash, is_spoilt } = outcome;
            dismiss(slot.take_if(|_| is_spoilt), session).await?;
            match (end, crash) {
                (Some(end), _) => return Ok(end),
                (None, Some(error)) if has_crashed => return Ok(TurnEnd::Failed { error }),
                (None, Some(error)) => {
                    has_crashed = true;
                    session.record(SessionEvent::Retry { attempt: 1, of: 1, delay_ms: 0, error }).await?;
                }
                (None, None) => {}
            }
        }
    }

    /// Brings the conversation to where the program can be told of it. Returns how the turn ends if there is no need.
    async fn make_ready(&self, session: &mut Session, ceiling: Limits) -> Result<Option<TurnEnd>, Halt> {
        if let Some((call, _)) = session.thread.approved.clone() {
            session.record(SessionEvent::ToolResult(ToolResult::failure(call, APPROVED))).await?;
        }
        session.settle(true).await?;
        session.hear_urgent(&self.kit).await?;
        if let Some(reply) = session.thread.last_reply().filter(|reply| reply.stop == Stop::Finished) {
            return Ok(Some(TurnEnd::Completed { text: reply.text() }));
        }
        self.kit.brief(session).await?;
        Ok(ceiling.reached_by(&session.standing().spend).map(|limit| TurnEnd::LimitReached { limit }))
    }

    /// From the saved session if that can be done, and otherwise afresh.
    async fn start(&self, session: &mut Session, terms: &Terms) -> Result<Link, Halt> {
        let kit = &*self.kit;
        let (standing, name) = (session.standing().clone(), session.desk.entry.id.to_string());
        let blobs = session.store.blobs().clone();
        // OpenCode goes on working in the folder that a session began in.
        let is_bound =
            kit.config().program(&terms.runtime).is_ok_and(|program| program.kind == Kind::OpenCode);
        let saved = session.thread.saved.clone().filter(|(saved, _)| {
            saved.runtime == terms.runtime && (!is_bound || saved.workspace == kit.workdir)
        });
        let open = |saved| Link::open(Start { kit, standing: &standing, terms, name: &name, saved });

        let resumed = match &saved {
            Some((saved, told)) => Some((session.attend(open(Some((saved, &blobs)))).await?, *told)),
            None => None,
        };
        let mut link = match resumed {
            Some((Ok(mut link), told)) => {
                link.told = told;
                link
            }
            lost => {
                let mut link = session.attend(open(None)).await?.map_err(Halt::failed)?;
                link.warnings.extend(lost.and_then(|(lost, _)| lost.err()).map(|problem| {
                    format!("The saved session could not be used, so a new one goes on from afk's own log. {problem}")
                }));
                link
            }
        };
        link.thread = session.thread.identity.clone();
        Ok(link)
    }
}

async fn dismiss(link: Option<Link>, session: &mut Session) -> Result<(), Halt> {
    if let Some(link) = link {
        for warning in link.close().await {
            session.warn(warning).await?;
        }
    }
    Ok(())
}

impl Runtime for External {
    async fn drive(&self, session: &mut Session, ceiling: Limits) -> Result<TurnEnd, Halt> {
        let mut slot = self.link.lock().await;
        let end = self.work(&mut slot, session, ceiling).await;
        if session.standing().phase == Phase::Stopping && matches!(end, Ok(TurnEnd::Stopped)) {
            session.settle(true).await?;
            session.record(SessionEvent::Note { text: STOPPED.to_owned() }).await?;
        }
        end
    }

    async fn close(&self) -> Vec<String> {
        match self.link.lock().await.take() {
            Some(link) => link.close().await,
            None => Vec::new(),
        }
    }
}
