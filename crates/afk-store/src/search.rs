//! Full-text search over what was said in sessions: the one query that is written twice.

use std::collections::HashMap;

use afk_protocol::{Answer, Record, Request, SessionEvent, SessionId};
use sqlx::AssertSqlSafe;

use crate::database::Engine;
use crate::{Listing, Resource, Store, StoreError, Stretch};

/// PostgreSQL refuses to index much more in one value.
const MAX_PASSAGE_BYTES: usize = 256 << 10;
/// In bytes. Anything shorter starts a word in nearly every session, so it must be a whole word.
const SHORTEST_PREFIX: usize = 3;
const MAX_TERMS: usize = 12;

/// The searchable text of one event.
pub(crate) struct Passage {
    pub seq: u64,
    pub text: String,
}

impl Passage {
    /// Messages, plans, commands and paths. Tool output is left out: it would match nearly every search.
    pub(crate) fn of(record: &Record<SessionEvent>) -> Option<Self> {
        let parts: Vec<String> = match &record.event {
            SessionEvent::UserMessage(message)
            | SessionEvent::Answered { answer: Answer::Reply(message), .. } => {
                let names = message.attachments.iter().map(|attachment| attachment.name.clone());
                [message.text.clone()].into_iter().chain(names).collect()
            }
            SessionEvent::Reply(reply) => {
                [reply.text()].into_iter().chain(reply.calls().map(|call| call.subject())).collect()
            }
            SessionEvent::Asked { request: Request::Plan { plan: text }, .. }
            | SessionEvent::ShellRan { command: text, .. } => vec![text.clone()],
            _ => return None,
        };
        Some(Self { seq: record.seq, text: parts.join("\n") })
    }

    /// The text from just before where the longest of the query's terms is, on one line.
    fn around(&self, query: &str) -> String {
        let sought =
            query.split_whitespace().max_by_key(|term| term.len()).unwrap_or_default().to_lowercase();
        let words: Vec<&str> = self.text.split_whitespace().collect();
        let start = words
            .iter()
            .position(|word| word.to_lowercase().contains(&sought))
            .unwrap_or(0)
            .saturating_sub(4);
        let shown = words[start..words.len().min(start + 30)].join(" ");
        if start > 0 { format!("…{shown}") } else { shown }
    }

    pub(crate) fn words(&self) -> String {
        words(&self.text[..self.text.floor_char_boundary(MAX_PASSAGE_BYTES)]).join(" ")
    }
}

/// In lower case. Scripts that are written without spaces have a word for each character.
fn words(text: &str) -> Vec<String> {
    let stands_alone = |c: char| matches!(c, '\u{e00}'..='\u{eff}' | '\u{2e80}'..='\u{d7af}' | '\u{20000}'..);
    let mut spaced = String::with_capacity(text.len());
    for c in text.chars().flat_map(char::to_lowercase) {
        match c {
            _ if !c.is_alphanumeric() => spaced.push(' '),
            _ if stands_alone(c) => spaced.extend([' ', c, ' ']),
            _ => spaced.push(c),
        }
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// One thing that was typed between spaces.
pub(crate) struct Term {
    /// For `LIKE`, with `!` as the escape.
    pub pattern: String,
    /// Its words in a row, the last perhaps unfinished. Absent if it has no word.
    pub phrase: Option<String>,
}

impl Store {
    pub(crate) fn terms(&self, query: &str) -> Vec<Term> {
        let term = |typed: &str| {
            let literal = typed
                .to_lowercase()
                .replace('\0', " ")
                .replace('!', "!!")
                .replace('%', "!%")
                .replace('_', "!_");
            let words = words(typed);
            let phrase = match (self.engine, words.concat().len() >= SHORTEST_PREFIX) {
                (Engine::Sqlite, is_prefix) => {
                    format!("\"{}\"{}", words.join(" "), if is_prefix { " *" } else { "" })
                }
                (Engine::Postgres, is_prefix) => words.join(" <-> ") + if is_prefix { ":*" } else { "" },
            };
            Term { pattern: format!("%{literal}%"), phrase: (!words.is_empty()).then_some(phrase) }
        };
        query.split_whitespace().take(MAX_TERMS).map(term).collect()
    }

    /// The condition that a passage holds the phrase which is bound at `place`.
    pub(crate) fn holds_phrase(&self, place: usize) -> String {
        match self.engine {
            Engine::Sqlite => format!("passages MATCH ${place}"),
            Engine::Postgres => format!("to_tsvector('simple', words) @@ to_tsquery('simple', ${place})"),
        }
    }

    /// For each of the sessions in which it was said, the words around the longest term of the query.
    pub async fn snippets(
        &self,
        listings: &[Listing],
        query: &str,
    ) -> Result<HashMap<SessionId, String>, StoreError> {
        let ids: Vec<SessionId> = listings.iter().map(|listing| listing.entry.id.clone()).collect();
        let mut snippets = HashMap::new();
        for (id, seq) in self.first_matches(&ids, query).await? {
            let record = self.last_event(Resource::Session(&id), Stretch::after(0).through(seq)).await?;
            snippets.extend(record.as_ref().and_then(Passage::of).map(|passage| (id, passage.around(query))));
        }
        Ok(snippets)
    }

    async fn first_matches(
        &self,
        sessions: &[SessionId],
        query: &str,
    ) -> Result<Vec<(SessionId, u64)>, StoreError> {
        let phrases = self.terms(query).into_iter().filter_map(|term| term.phrase);
        let Some(phrase) = phrases.max_by_key(String::len) else { return Ok(Vec::new()) };
        let select =
            format!("SELECT session, MIN(seq) FROM passages WHERE {} GROUP BY session", self.holds_phrase(1));
        let rows: Vec<(String, i64)> =
            sqlx::query_as(AssertSqlSafe(select)).bind(phrase).fetch_all(&self.pool).await?;
        let matches = rows.into_iter().map(|(id, seq)| (SessionId::new(id), seq as u64));
        Ok(matches.filter(|(id, _)| sessions.contains(id)).collect())
    }
}
