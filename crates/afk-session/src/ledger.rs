//! What a session has done to each file, and from that what to undo and what to ship.

use std::collections::{BTreeMap, HashMap, HashSet};

use afk_protocol::{Author, FileEdit, Position, SessionEvent, TreeId, Version};
use afk_store::{Store, StoreError};
use afk_workspace::WorkspaceError;
use afk_workspace::git::{Snapshots, Step};

use crate::lineage;

/// Each costs several runs of git.
const MOST_MERGED: usize = 100;

type Versions = HashMap<String, Version>;

/// Each file's edits, oldest first. Between two of them, the user may have changed the file.
#[derive(Default)]
pub struct Ledger {
    files: BTreeMap<String, Vec<FileEdit>>,
}

/// An edit that would put a file back.
#[derive(Debug, PartialEq)]
pub struct Reversal {
    pub edit: FileEdit,
    /// It would also undo something that the session did not do.
    pub is_contested: bool,
}

impl Ledger {
    /// The edits after `since`, or all of them.
    pub async fn read(store: &Store, since: Option<&Position>, end: &Position) -> Result<Self, StoreError> {
        Ok(Self::of(lineage::happenings(store, since, end, &["files_changed"]).await?))
    }

    /// The edits since the session's changes last landed.
    pub async fn unshipped(store: &Store, end: &Position) -> Result<Self, StoreError> {
        let mut events = lineage::happenings(store, None, end, &["files_changed", "shipping"]).await?;
        // The run is asked, since it may have landed long after the session stopped waiting for it.
        for place in (0..events.len()).rev() {
            if let SessionEvent::Shipping { run } = &events[place]
                && store.has_shipped(run).await?
            {
                events.drain(..place);
                break;
            }
        }
        Ok(Self::of(events))
    }

    fn of(events: Vec<SessionEvent>) -> Self {
        let mut ledger = Self::default();
        for event in events {
            if let SessionEvent::FilesChanged { edits, .. } = event {
                ledger.extend(edits);
            }
        }
        ledger
    }

    fn add(&mut self, edit: FileEdit) {
        let edits = self.files.entry(edit.path.clone()).or_default();
        // Whatever led back to an earlier version, such as `git checkout`, has discarded the edits since.
        edits.truncate(edits.iter().position(|earlier| earlier.before == edit.before).unwrap_or(usize::MAX));
        edits.push(edit);
    }

    /// Adds edits that no event holds yet.
    pub fn extend(&mut self, edits: Vec<FileEdit>) {
        edits.into_iter().for_each(|edit| self.add(edit));
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// A snapshot of the files as they are, and what would take them back to before these edits.
    pub async fn reversals_now(
        &self,
        snapshots: &Snapshots,
    ) -> Result<(TreeId, Vec<Reversal>), WorkspaceError> {
        let tree = snapshots.take().await?;
        let mut reversals = self.reversals(&snapshots.versions(&tree).await?);
        // A file that is there but in no snapshot has become ignored, and nothing could bring it back.
        reversals.retain(|Reversal { edit, .. }| edit.before.is_some() || !snapshots.has_file(&edit.path));
        let mut is_needless = HashSet::new();
        for reversal in reversals.iter_mut().filter(|reversal| reversal.is_contested).take(MOST_MERGED) {
            if let Some(version) = self.without_own_lines(&reversal.edit, snapshots).await? {
                is_needless.extend(
                    (reversal.edit.before.as_ref() == Some(&version)).then(|| reversal.edit.path.clone()),
                );
                (reversal.edit.after, reversal.is_contested) = (Some(version), false);
            }
        }
        reversals.retain(|reversal| !is_needless.contains(&reversal.edit.path));
        Ok((tree, reversals))
    }

    /// The file with the session's edits taken out and everyone else's left in, if the two can be told apart.
    async fn without_own_lines(
        &self,
        reversal: &FileEdit,
        snapshots: &Snapshots,
    ) -> Result<Option<Version>, WorkspaceError> {
        let edits = &self.files[&reversal.path];
        let own = joined(edits);
        let mut version = reversal
            .before
            .clone()
            .filter(|_| !own.is_empty() && edits.iter().all(|edit| edit.by != Author::Both));
        for edit in own.iter().rev() {
            let Some(now) = version else { break };
            version = snapshots.take_out(edit, &now).await?;
        }
        Ok(version)
    }

    fn reversals(&self, now: &Versions) -> Vec<Reversal> {
        let reversal = |(path, edits): (&String, &Vec<FileEdit>)| {
            let edits = &edits[edits.iter().position(|edit| edit.by != Author::Other).unwrap_or(0)..];
            let (wanted, left, now) =
                (edits.first()?.before.clone(), &edits.last()?.after, now.get(path).cloned());
            let is_all_ours = edits.iter().all(|edit| edit.by == Author::Session)
                && edits.windows(2).all(|pair| pair[0].after == pair[1].before);
            if now == wanted || is_all_ours && *left == wanted {
                return None;
            }
            let is_contested = !is_all_ours || now != *left;
            let edit = FileEdit { path: path.clone(), before: now, after: wanted, by: Author::Session };
            Some(Reversal { edit, is_contested })
        };
        self.files.iter().filter_map(reversal).collect()
    }

    /// Forgets each file's edits up to the last that gave it the version which `landed` has.
    pub fn forget_through(&mut self, landed: &Versions) {
        for (path, edits) in &mut self.files {
            let done = edits.iter().rposition(|edit| edit.after.as_ref() == landed.get(path));
            edits.drain(..done.map_or(0, |last| last + 1));
        }
    }

    /// Forgets the files that are again as the session found them, and returns those that have otherwise changed
    /// since it left them, or that someone else may have had a hand in.
    pub fn reconcile(&mut self, now: &Versions) -> Vec<String> {
        self.files.retain(|path, edits| {
            edits.retain(|edit| edit.by != Author::Other);
            edits.first().is_some_and(|first| first.before.as_ref() != now.get(path))
        });
        let is_shared = |(path, edits): &(&String, &Vec<FileEdit>)| {
            edits.iter().any(|edit| edit.by == Author::Both)
                || joined(edits).len() > 1
                || edits.last().is_some_and(|last| last.after.as_ref() != now.get(*path))
        };
        self.files.iter().filter(is_shared).map(|(path, _)| path.clone()).collect()
    }

    /// The session's own changes. There is one step, unless someone else changed a file between two of its edits.
    pub fn steps(&self) -> Vec<Step> {
        let mut steps: Vec<Step> = Vec::new();
        for edits in self.files.values() {
            let joined = joined(edits);
            steps.resize(steps.len().max(joined.len()), Vec::new());
            steps.iter_mut().zip(joined).for_each(|(step, edit)| step.push(edit));
        }
        steps
    }
}

/// The session's edits of one file, with those that follow straight on from each other made one.
fn joined(edits: &[FileEdit]) -> Vec<FileEdit> {
    let mut joined: Vec<FileEdit> = Vec::new();
    for edit in edits.iter().filter(|edit| edit.by != Author::Other) {
        match joined.last_mut().filter(|last| last.after == edit.before) {
            Some(last) => last.after.clone_from(&edit.after),
            None => joined.push(edit.clone()),
        }
    }
    joined.retain(|edit| edit.before != edit.after);
    joined
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[derive(Clone, Debug)]
    enum Writer {
        Session,
        UserDuringATurn,
        UserBetweenTurns,
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), ..ProptestConfig::default() })]

        #[test]
        fn a_reversal_undoes_only_the_sessions_writes_unless_it_is_contested(
            writes in prop::collection::vec(
                (0..3u8, prop_oneof![
                    3 => Just(Writer::Session),
                    1 => Just(Writer::UserDuringATurn),
                    1 => Just(Writer::UserBetweenTurns),
                ]),
                0..12,
            ),
        ) {
            let (mut ledger, mut now) = (Ledger::default(), Versions::new());
            let (mut found_as, mut edited_later) = (HashMap::new(), Vec::new());
            for (number, (file, writer)) in writes.into_iter().enumerate() {
                let (path, after) = (file.to_string(), Version(number.to_string()));
                let before = now.insert(path.clone(), after.clone());
                let edit = |by| FileEdit { path: path.clone(), before: before.clone(), after: Some(after.clone()), by };
                match writer {
                    Writer::Session => ledger.add(edit(Author::Session)),
                    Writer::UserDuringATurn => ledger.add(edit(Author::Other)),
                    Writer::UserBetweenTurns => {}
                }
                match writer {
                    Writer::Session => drop(found_as.entry(path).or_insert(before)),
                    _ if found_as.contains_key(&path) => edited_later.push(path),
                    _ => {}
                }
            }

            let reversals = ledger.reversals(&now).into_iter().filter(|reversal| !reversal.is_contested);
            let unasked: HashMap<_, _> = reversals.map(|reversal| (reversal.edit.path, reversal.edit.after)).collect();
            found_as.retain(|path, _| !edited_later.contains(path));
            prop_assert_eq!(unasked, found_as);
        }
    }
}
