//! Putting one tree's test code into a file of the other.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;

use super::file::Side;

pub(super) type Edit = (Range<usize>, String);

/// The product code of `host` with the inline tests of `donor`.
///
/// A region stays where its namesake was, since the order of macros matters and formatters sort declarations.
pub(super) fn transplant(host: &Side, donor: &Side) -> String {
    let mut waiting = HashMap::<_, VecDeque<usize>>::new();
    for (index, region) in donor.outline.regions.iter().enumerate() {
        waiting.entry((&region.scope, &region.name)).or_default().push_back(index);
    }
    let mut unplaced: Vec<_> = donor.outline.regions.iter().map(Some).collect();
    let mut edits = Vec::new();
    for region in &host.outline.regions {
        let namesake = waiting.get_mut(&(&region.scope, &region.name)).and_then(VecDeque::pop_front);
        edits.push(match namesake.and_then(|index| unplaced[index].take()) {
            Some(namesake) => (region.range.clone(), donor.text[namesake.range.clone()].to_owned()),
            None => (host.text[..region.range.start].trim_end().len()..region.range.end, String::new()),
        });
    }
    let ends: HashMap<_, _> = host.outline.module_ends.iter().map(|(scope, end)| (scope, *end)).collect();
    for region in unplaced.into_iter().flatten() {
        let end = ends.get(&region.scope).copied().unwrap_or(host.text.len());
        edits.push((end..end, format!("\n{}\n", &donor.text[region.range.clone()])));
    }
    apply(&host.text, edits)
}

/// Of edits that overlap, the first is made.
pub(super) fn apply(text: &str, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|(range, _)| range.start);
    let mut result = String::new();
    let mut position = 0;
    for (range, replacement) in edits {
        if let Some(kept) = text.get(position..range.start) {
            result.extend([kept, &replacement]);
            position = range.end;
        }
    }
    result + text.get(position..).unwrap_or_default()
}

/// The test code of a side, to tell whether a transplant would change anything.
pub(super) fn regions(side: &Side) -> Vec<&str> {
    side.outline.regions.iter().map(|region| &side.text[region.range.clone()]).collect()
}
