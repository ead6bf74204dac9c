//! Going to another session: a saved one, or a fork of this one.

use std::sync::Arc;

use afk_protocol::text::{age, cost, count, one_line};
use afk_protocol::{
    Action, Choice, Grant, Menu, Part, Position, Response, Search, SessionEvent, SessionId, Setting,
    Standing, Status, TurnEnd,
};
use afk_session::{Conversation, Session, lineage};
use afk_store::{Among, Listing, SessionEntry, SessionFilter, Shelf};
use tokio_util::sync::CancellationToken;

use super::Outcome;
use crate::{DaemonError, OpenSession, find_session};

/// More than anyone scrolls through. Typing searches all of them.
const MOST_LISTED: u32 = 200;
const PREVIEWED_EVENTS: u64 = 2_000;
const PREVIEWED_MESSAGES: usize = 6;

impl OpenSession {
    pub(super) async fn resume(&self, name: &str) -> Outcome {
        self.require_idle()?;
        if name.is_empty() {
            let has_none_here = self.listed("", false, 2).await?.is_empty();
            return self.find_sessions("", has_none_here).await;
        }
        match find_session(&self.daemon.store, &self.entry.project, name).await?.entry.id {
            id if id == *self.id() => Err(DaemonError::refused("that is this session")),
            id => Ok(Response::Open(Some(id))),
        }
    }

    async fn listed(&self, words: &str, is_everywhere: bool, most: u32) -> Result<Vec<Listing>, DaemonError> {
        let among =
            if is_everywhere { Among::All } else { Among::Folder(&self.entry.project, &self.workdir) };
        let mut found = self
            .daemon
            .store
            .sessions(
                SessionFilter { among, shelf: Some(Shelf::Current), words, ..SessionFilter::default() },
                most,
            )
            .await?;
        found.retain(|listing| listing.entry.id != *self.id());
        Ok(found)
    }

    pub(super) async fn find_sessions(&self, words: &str, is_everywhere: bool) -> Outcome {
        let choice = |Listing { entry, status: Status { standing, .. }, .. }: Listing| {
            let folder =
                standing.workspace.as_ref().filter(|_| is_everywhere).and_then(|folder| folder.file_name());
            let place = folder.map(|folder| format!("{}: ", folder.display())).unwrap_or_default();
            Choice::new(
                format!("{place}{}", standing.label()),
                facts(&standing),
                Action::PreviewSession { session: entry.id },
            )
        };
        Ok(Response::from(Menu {
            title: format!(
                "Resume a session from {}",
                if is_everywhere { "any folder" } else { "this folder" }
            ),
            choices: self.listed(words, is_everywhere, MOST_LISTED).await?.into_iter().map(choice).collect(),
            search: Search::Sessions { is_everywhere },
            ..Menu::default()
        }))
    }

    pub(super) async fn preview_session(&self, id: &SessionId) -> Outcome {
        let store = &self.daemon.store;
        let standing = Conversation::read_standing(store, id).await?;
        let end = Position { session: id.clone(), seq: standing.seq };
        let quote = |event: SessionEvent| match event {
            SessionEvent::UserMessage(message) => {
                Some(Part::Quote { is_user: true, text: message.gist().to_owned() })
            }
            SessionEvent::TurnEnded { end: TurnEnd::Completed { text } } => {
                Some(Part::Quote { is_user: false, text })
            }
            _ => None,
        };
        let said = lineage::tail(store, &end, PREVIEWED_EVENTS, &["user_message", "turn_ended"]).await?;
        let mut quotes: Vec<Part> =
            said.events.into_iter().filter_map(|(_, record)| quote(record.event)).collect();
        quotes.drain(..quotes.len().saturating_sub(PREVIEWED_MESSAGES));

        let folder = standing.workspace.clone().unwrap_or_default();
        let heading = Part::Remark(format!("{}\n{id} in {}", facts(&standing), folder.display()));
        Ok(Response::from(Menu {
            title: one_line(standing.label(), 200),
            body: [heading].into_iter().chain(quotes).collect(),
            choices: vec![Choice::new("Resume this session", "", Action::Open { session: id.clone() })],
            ..Menu::default()
        }))
    }

    pub(super) async fn fork(&self, name: &str) -> Outcome {
        self.require_idle().and(self.require_begun())?;
        let (from, standing) = (self.settled_position().await, self.now().standing);
        if !name.is_empty() && self.daemon.named(name).await?.is_some() {
            return Err(DaemonError::refused("a session already has that name"));
        }
        let id = SessionId::random();
        let entry =
            SessionEntry { parent: Some(from.clone()), ..SessionEntry::new(id.clone(), &self.entry.root) };
        let mut fork =
            Session::open(&self.daemon.store, entry, Arc::new(|_| ()), CancellationToken::new()).await?;
        let title = format!("{} (fork)", standing.label().trim_end_matches(" (fork)"));
        fork.record(SessionEvent::Forked {
            from,
            workspace: self.workdir.clone(),
            title,
            turns: standing.turns,
        })
        .await?;

        let folders =
            standing.grants.into_iter().filter(|grant| matches!(grant, Grant::Folder(_))).map(Setting::Grant);
        let name = (!name.is_empty()).then(|| Setting::Name(name.to_owned()));
        let effort = standing.effort.map(|effort| Setting::Effort(Some(effort)));
        let engine = standing.model.map(|model| Setting::Runtime { name: standing.runtime, model });
        for setting in folders.chain(engine).chain(effort).chain(name) {
            fork.set(setting).await?;
        }
        fork.close().await?;
        Ok(Response::Open(Some(id)))
    }
}

fn facts(standing: &Standing) -> String {
    let model = standing.model.as_deref().and_then(|model| model.rsplit('/').next()).unwrap_or_default();
    let cost = standing.spend.cost_usd.map_or("$?".to_owned(), |usd| cost(Some(usd)));
    format!("{} · {model} · {} · {cost}", age(standing.at), count(standing.turns, "turn"))
}
