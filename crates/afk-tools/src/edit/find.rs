//! Where in a file a quoted piece of text is.

use std::collections::HashMap;
use std::ops::Range;

use super::is_blank;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Tolerance {
    /// But for line endings, which a model cannot see.
    Exact,
    /// Also but for indentation, the width of gaps, and the style of quotes and dashes.
    Loose,
}

/// Text with its tolerated differences taken out.
struct Folded {
    text: String,
    /// Where `text` stops being the original byte for byte: an offset in each, just after a difference.
    shifts: Vec<(usize, usize)>,
}

impl Folded {
    fn new(original: &str, tolerance: Tolerance) -> Self {
        let mut folded = Self { text: String::with_capacity(original.len()), shifts: vec![(0, 0)] };
        let mut start = 0;
        for line in original.split_inclusive('\n') {
            let content =
                line.strip_suffix('\n').map_or(line, |line| line.strip_suffix('\r').unwrap_or(line));
            match tolerance {
                Tolerance::Exact => folded.push(content, start),
                Tolerance::Loose => folded.push_loosely(content, start),
            }
            if content.len() < line.len() {
                folded.push("\n", start + content.len());
            }
            start += line.len();
        }
        folded
    }

    fn push_loosely(&mut self, line: &str, start: usize) {
        let indent = line.len() - line.trim_start_matches(is_blank).len();
        for (offset, c) in line.trim_matches(is_blank).char_indices() {
            if !(is_blank(c) && self.text.ends_with(' ')) {
                self.push(plain(c).encode_utf8(&mut [0; 4]), start + indent + offset);
            }
        }
    }

    fn push(&mut self, text: &str, source: usize) {
        let here = self.text.len();
        if self.shifts.last().is_some_and(|(folded, original)| here - folded + original != source) {
            self.shifts.push((here, source));
        }
        self.text += text;
    }

    /// The part of `original` that a non-empty range of the folded text stands for.
    fn source(&self, range: Range<usize>, original: &str) -> Range<usize> {
        let origin = |offset: usize| {
            let (folded, source) =
                self.shifts[self.shifts.partition_point(|(folded, _)| *folded <= offset) - 1];
            source + offset - folded
        };
        let last = origin(self.text.floor_char_boundary(range.end - 1));
        let is_crlf = self.text[..range.end].ends_with('\n') && original[last..].starts_with('\r');
        origin(range.start)..if is_crlf { last + 2 } else { original.ceil_char_boundary(last + 1) }
    }
}

fn plain(c: char) -> char {
    match c {
        '\u{2018}' | '\u{2019}' => '\'',
        '\u{201c}' | '\u{201d}' => '"',
        '\u{2010}'..='\u{2015}' | '\u{2212}' => '-',
        _ if is_blank(c) => ' ',
        _ => c,
    }
}

/// The places where `quoted` occurs. With `overlapping`, a second match that begins inside the first counts too.
pub(super) fn all(text: &str, quoted: &str, tolerance: Tolerance, overlapping: bool) -> Vec<Range<usize>> {
    let (haystack, needle) = (Folded::new(text, tolerance), Folded::new(quoted, tolerance).text);
    if needle.is_empty() || tolerance == Tolerance::Loose && needle.trim().is_empty() {
        return Vec::new();
    }
    let mut starts: Vec<usize> = haystack.text.match_indices(&needle).map(|(start, _)| start).collect();
    if let (true, [only]) = (overlapping, &starts[..]) {
        let next = haystack.text.ceil_char_boundary(only + 1);
        starts.extend(haystack.text[next..].find(&needle).map(|offset| next + offset));
    }
    let place = |start: usize| {
        let place = haystack.source(start..start + needle.len(), text);
        if tolerance == Tolerance::Loose { with_margins(text, place, quoted) } else { Some(place) }
    };
    starts.into_iter().filter_map(place).collect()
}

/// Folding dropped the blanks at both ends of the quote. They stand for the file's own blanks there, and show
/// that the quote does not begin or end inside a word.
fn with_margins(text: &str, mut place: Range<usize>, quoted: &str) -> Option<Range<usize>> {
    let is_gap = |c: char| is_blank(c) || c == '\r' || c == '\n';
    let (before, after) = (&text[..place.start], &text[place.end..]);
    let matched = &text[place.clone()];
    if quoted.starts_with(is_blank) {
        (before.is_empty() || before.ends_with(is_gap) || matched.starts_with(is_gap)).then_some(())?;
        place.start = before.trim_end_matches(is_blank).len();
    }
    if quoted.ends_with(is_blank) {
        (after.is_empty() || after.starts_with(is_gap) || matched.ends_with(is_gap)).then_some(())?;
        place.end = text.len() - after.trim_start_matches(is_blank).len();
    }
    Some(place)
}

/// The lines that look most like `quoted`, counted from 0.
pub(super) fn nearest(text: &str, quoted: &str) -> Option<Range<usize>> {
    let wanted: Vec<&str> = quoted.lines().map(str::trim).take(40).collect();
    let lines = || text.lines().map(str::trim).enumerate();

    // Each line that is quoted exactly votes, by its length, for where the quote would begin.
    let mut votes: HashMap<usize, usize> = HashMap::new();
    for (number, line) in lines().filter(|(_, line)| line.len() > 3) {
        for (offset, _) in wanted.iter().enumerate().filter(|(_, wanted)| **wanted == line) {
            *votes.entry(number.saturating_sub(offset)).or_default() += line.len();
        }
    }
    let voted =
        votes.into_iter().max_by_key(|(start, weight)| (*weight, usize::MAX - start)).map(|(start, _)| start);

    let likest = || {
        let (offset, longest) = wanted.iter().enumerate().max_by_key(|(_, line)| line.len())?;
        let comparable = lines().filter(|(_, line)| line.len() < 1_000 && longest.len() < 1_000);
        let scored = comparable.map(|(number, line)| (strsim::sorensen_dice(line, longest), number));
        let (score, number) = scored.max_by(|a, b| a.0.total_cmp(&b.0))?;
        (score > 0.4).then(|| number.saturating_sub(offset))
    };
    voted.or_else(likest).map(|start| start..start + wanted.len())
}
