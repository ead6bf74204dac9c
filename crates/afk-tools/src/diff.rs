//! A change to a file, as people are shown it.

use std::time::Duration;

use afk_protocol::Diff;
use afk_protocol::text::clip;
use similar::{ChangeTag, TextDiff};

const MAX_HUNK_BYTES: usize = 16 << 10;
const MAX_LINE_BYTES: usize = 1_000;
const CONTEXT_LINES: usize = 2;

/// Counts and cuts hunks that someone else has made.
pub(crate) fn of_hunks(mut diff: Diff) -> Diff {
    for line in std::mem::take(&mut diff.hunks).lines() {
        diff.added += u64::from(line.starts_with('+'));
        diff.removed += u64::from(line.starts_with('-'));
        push(&mut diff.hunks, line);
    }
    diff
}

pub(crate) fn between(path: String, old: &str, new: &str) -> Diff {
    let (skipped, old, new) = middles(old, new);
    let (old, new): (Vec<&str>, Vec<&str>) = (old.lines().collect(), new.lines().collect());
    let lines = TextDiff::configure().timeout(Duration::from_millis(200)).diff_slices(&old, &new);

    let mut diff = Diff { path, added: 0, removed: 0, hunks: String::new() };
    for group in lines.grouped_ops(CONTEXT_LINES) {
        let (Some(first), Some(last)) = (group.first(), group.last()) else { continue };
        let span = |start: usize, end: usize| format!("{},{}", skipped + start + 1, end - start);
        let old_span = span(first.old_range().start, last.old_range().end);
        push(
            &mut diff.hunks,
            &format!("@@ -{old_span} +{} @@", span(first.new_range().start, last.new_range().end)),
        );
        for change in group.iter().flat_map(|op| lines.iter_changes(op)) {
            diff.added += u64::from(change.tag() == ChangeTag::Insert);
            diff.removed += u64::from(change.tag() == ChangeTag::Delete);
            push(
                &mut diff.hunks,
                &format!("{}{}", change.tag(), clip(change.value(), MAX_LINE_BYTES).replace('\n', " ")),
            );
        }
    }
    diff
}

fn push(hunks: &mut String, line: &str) {
    if hunks.len() < MAX_HUNK_BYTES {
        hunks.extend([line, "\n"]);
    }
}

/// Both texts without most of the lines that they start and end with alike, and how many went from the start.
/// A small edit to a large file then costs little memory.
fn middles<'a>(old: &'a str, new: &'a str) -> (usize, &'a str, &'a str) {
    let same = |(ours, theirs): &(&str, &str)| ours == theirs;
    let lines = |text: &'a str| text.split_inclusive('\n');
    let skipped = lines(old).zip(lines(new)).take_while(same).count().saturating_sub(CONTEXT_LINES);
    let start: usize = lines(old).take(skipped).map(str::len).sum();
    let (old, new) = (&old[start..], &new[start..]);

    let trailing = lines(old).rev().zip(lines(new).rev()).take_while(same).count();
    let end: usize = lines(old).rev().take(trailing.saturating_sub(2 * CONTEXT_LINES)).map(str::len).sum();
    (skipped, &old[..old.len() - end], &new[..new.len() - end])
}
