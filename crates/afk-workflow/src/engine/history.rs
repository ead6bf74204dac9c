//! The journal as a model or a program reads it, at a bounded size.

use afk_protocol::CheckResult;
use afk_protocol::text::clip;
use afk_protocol::workflow::Entry;
use serde_json::{Value, json};

const ENTRY_BYTES: usize = 6_000;
const HISTORY_BYTES: usize = 32_000;
const ANSWERS_BYTES: usize = 16_000;
const CHECKS_BYTES: usize = 24_000;

/// The newest entries that fit. Answers have room of their own, since a person's decision outlasts the turns.
pub(super) fn markdown(journal: &[Entry]) -> String {
    let (mut sections, mut left_out) = (Vec::new(), 0);
    let (mut history_room, mut answers_room) = (HISTORY_BYTES, ANSWERS_BYTES);
    for entry in journal.iter().rev() {
        let Some(section) = section(entry) else { continue };
        let room = if matches!(entry, Entry::Answer { .. }) { &mut answers_room } else { &mut history_room };
        *room = room.saturating_sub(section.len());
        if *room > 0 {
            sections.push(section);
        } else {
            left_out += 1;
        }
    }
    if left_out > 0 {
        sections.push(format!("(Earlier entries left out: {left_out}.)"));
    }
    sections.reverse();
    sections.join("\n\n")
}

fn section(entry: &Entry) -> Option<String> {
    let (title, text) = match entry {
        Entry::Turn { assignment, output, route: None } => (assignment.label.clone(), output.clone()),
        Entry::Turn { assignment, output, route: Some(route) } => {
            (format!("{}, which chose `{route}`", assignment.label), output.clone())
        }
        Entry::Checks { results } if !results.is_empty() => {
            let line = |check: &CheckResult| {
                format!("- `{}`: {}", check.command, check.problem().as_deref().unwrap_or("passed"))
            };
            ("Checks".to_owned(), results.iter().map(line).collect::<Vec<_>>().join("\n"))
        }
        Entry::Answer { text } => ("The user's answer".to_owned(), text.clone()),
        Entry::Checks { .. } | Entry::Event { .. } | Entry::Renewed => return None,
    };
    Some(clip(&format!("### {title}\n\n{}", text.trim()), ENTRY_BYTES).into_owned())
}

pub(super) fn checks(results: &[CheckResult]) -> Value {
    let share = CHECKS_BYTES / results.len().max(1);
    let check = |result: &CheckResult| {
        json!({
            "command": result.command,
            "passed": result.has_passed(),
            "problem": result.problem(),
            "output": clip(&result.excerpt, share),
        })
    };
    json!({
        "passed": results.iter().all(CheckResult::has_passed),
        "checks": results.iter().map(check).collect::<Vec<_>>(),
    })
}
