//! Which events make up a conversation, once it has been rewound, forked or compacted.
//!
//! None of those rewrites or copies anything. Each appends a mark, and the marks are followed backwards.

use afk_protocol::{Memory, Position, Record, Rewinding, SessionEvent, SessionId};
use afk_store::{Resource, Store, StoreError, Stretch};

/// In the order of the store's index on them.
const MARKS: &[&str] = &["rewound", "forked", "compacted", "stage_began"];

/// How far back to go.
#[derive(Clone, Copy)]
pub enum Reach {
    /// As far as the model remembers.
    LastCompaction,
    Beginning,
}

/// The stretches of logs that lead up to `end`, oldest first.
pub async fn path(
    store: &Store,
    end: &Position,
    reach: Reach,
) -> Result<Vec<(SessionId, Stretch)>, StoreError> {
    let (mut stretches, mut end, mut unsearched) = (Vec::new(), end.clone(), end.seq);
    while end.seq > 0 {
        let within = Stretch::after(0).through(unsearched).of_kinds(MARKS);
        let mark = store.last_event(Resource::Session(&end.session), within).await?;
        let start = mark.as_ref().map_or(0, |mark| mark.seq - 1);
        let earlier = match (mark.map(|mark| mark.event), reach) {
            (Some(SessionEvent::Rewound { what: Rewinding::Files, .. }), _)
            | (Some(SessionEvent::Compacted(_) | SessionEvent::StageBegan { .. }), Reach::Beginning) => {
                unsearched = start;
                continue;
            }
            (
                Some(
                    SessionEvent::Rewound { to: earlier, .. }
                    | SessionEvent::Forked { from: earlier, .. }
                    | SessionEvent::StageBegan { memory: Memory::Resumed { from: earlier }, .. },
                ),
                _,
            ) => earlier,
            _ => Position { seq: 0, ..end.clone() },
        };
        stretches.push((end.session, Stretch::after(start).through(end.seq)));
        (unsearched, end) = (earlier.seq, earlier);
    }
    stretches.reverse();
    Ok(stretches)
}

/// The conversation's events of these kinds, or with none named all of them, each with its session.
pub async fn events(
    store: &Store,
    end: &Position,
    kinds: &'static [&'static str],
) -> Result<Vec<(SessionId, Record<SessionEvent>)>, StoreError> {
    let mut events = Vec::new();
    for (session, stretch) in path(store, end, Reach::Beginning).await? {
        let visit = |record| events.push((session.clone(), record));
        store.scan(Resource::Session(&session), stretch.of_kinds(kinds), visit).await?;
    }
    Ok(events)
}

/// A part of a conversation, oldest first.
#[derive(Default)]
pub struct Tail {
    pub events: Vec<(SessionId, Record<SessionEvent>)>,
    /// The end of what comes before it, if anything does.
    pub earlier: Option<Position>,
}

/// Those among the conversation's last `most` events that are of these kinds. Nothing earlier is looked at.
pub async fn tail(
    store: &Store,
    end: &Position,
    most: u64,
    kinds: &'static [&'static str],
) -> Result<Tail, StoreError> {
    let (mut events, mut end, mut left) = (Vec::new(), end.clone(), most);
    while left > 0 && end.seq > 0 {
        let (log, within) = (Resource::Session(&end.session), Stretch::after(0).through(end.seq).last(left));
        let (mut start, mut earlier) = (end.seq - within.length(), None);
        let turn = |record: Record<SessionEvent>| {
            if let Some(to) = turning(record.event) {
                (start, earlier) = (record.seq - 1, Some(to));
            }
        };
        store.scan(log, within.of_kinds(MARKS), turn).await?;
        let (stretch, mut part) = (Stretch::after(start).through(end.seq), Vec::new());
        store.scan(log, stretch.of_kinds(kinds), |record| part.push((end.session.clone(), record))).await?;
        events.splice(..0, part);
        left -= stretch.length();
        end = earlier.unwrap_or(Position { seq: start, ..end });
    }
    Ok(Tail { events, earlier: Some(end).filter(|end| end.seq > 0) })
}

/// Where the conversation goes on from, if this event makes that anywhere but the event before it.
fn turning(event: SessionEvent) -> Option<Position> {
    match event {
        SessionEvent::Rewound { what: Rewinding::Files, .. } => None,
        SessionEvent::Rewound { to: earlier, .. } | SessionEvent::Forked { from: earlier, .. } => {
            Some(earlier)
        }
        _ => None,
    }
}

/// Whether `moment` is one that the session went through on its way to `end`, itself or in a parent.
pub async fn precedes(store: &Store, moment: &Position, end: &Position) -> Result<bool, StoreError> {
    let mut next = Some(end.clone());
    while let Some(end) = next {
        if end.session == moment.session {
            return Ok(moment.seq <= end.seq);
        }
        next = parent(store, &end.session).await?;
    }
    Ok(false)
}

async fn parent(store: &Store, session: &SessionId) -> Result<Option<Position>, StoreError> {
    let first = Stretch::after(0).through(1).of_kinds(&["forked"]);
    Ok(store.last_event(Resource::Session(session), first).await?.and_then(|first| turning(first.event)))
}

/// Events of these kinds as they really happened, rewound or not, from `since` or the beginning up to `end`.
/// A fork's past is its parent's.
pub(crate) async fn happenings(
    store: &Store,
    since: Option<&Position>,
    end: &Position,
    kinds: &'static [&'static str],
) -> Result<Vec<SessionEvent>, StoreError> {
    let (mut events, mut next) = (Vec::new(), Some(end.clone()));
    while let Some(Position { session, seq }) = next.take() {
        let log = Resource::Session(&session);
        let start = since.filter(|since| since.session == session).map(|since| since.seq);
        let (stretch, mut part) = (Stretch::after(start.unwrap_or(0)).through(seq), Vec::new());
        store.scan(log, stretch.of_kinds(kinds), |record| part.push(record.event)).await?;
        events.splice(..0, part);

        if start.is_none() {
            next = parent(store, &session).await?;
        }
    }
    Ok(events)
}
