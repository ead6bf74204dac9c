//! Writing a replacement in the file's own style.
//!
//! The quote and the matched text have the same lines, and the same words in each. So whatever the model left
//! unchanged between its old and new text is copied from the file, and only the rest comes from the model.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use super::is_blank;

/// One line, or the part of one at either end of a quote.
#[derive(Clone, Copy)]
struct Line<'a> {
    indent: &'a str,
    rest: &'a str,
    ending: Option<&'static str>,
}

fn lines(text: &str) -> Vec<Line<'_>> {
    let count = text.matches('\n').count();
    let split = text.split('\n').enumerate().map(|(number, line)| {
        let (line, ending) = match line.strip_suffix('\r') {
            _ if number == count => (line, None),
            Some(line) => (line, Some("\r\n")),
            None => (line, Some("\n")),
        };
        let rest = line.trim_start_matches(is_blank);
        Line { indent: &line[..line.len() - rest.len()], rest, ending }
    });
    split.collect()
}

/// What should stand at `place` in `text`, where `old` was matched, so that it reads as `new`.
/// `None` if the two are indented in ways that cannot be reconciled.
pub(super) fn replacement(text: &str, place: Range<usize>, old: &str, new: &str) -> Option<String> {
    let (found, quoted, wanted) = (lines(&text[place.clone()]), lines(old), lines(new));
    // A quote that starts without indentation says nothing about that of its first line.
    let is_comparable = |number: usize| number > 0 || old.starts_with(is_blank);
    let pairs = quoted.iter().zip(&found).enumerate();
    let pairs = pairs.filter(|(number, (quoted, _))| is_comparable(*number) && !quoted.rest.is_empty());
    let indents = Indents::learn(pairs.map(|(_, (quoted, found))| (quoted.indent, found.indent)))?;

    let keys =
        |lines: &[Line<'_>]| lines.iter().map(|line| [line.indent, line.rest].concat()).collect::<Vec<_>>();
    // Looked for only if it is needed, since the line may be the whole of a large file.
    let nearby = || if wanted.len() > 1 { ending_near(text, place.end) } else { "\n" };
    let mut ending = found[0].ending.unwrap_or_else(nearby);
    let mut out = String::new();
    for (number, (line, source)) in wanted.iter().zip(align(&keys(&quoted), &keys(&wanted))).enumerate() {
        match source {
            _ if number == 0 && !is_comparable(0) => out += line.indent,
            Some(source) if is_comparable(source) && quoted[source].indent == line.indent => {
                out += found[source].indent
            }
            _ if line.rest.is_empty() && (line.indent.is_empty() || line.ending.is_some()) => {
                out += line.indent
            }
            _ => out += &indents.translate(line.indent),
        }
        match source {
            Some(source) => out += &reword(found[source].rest, quoted[source].rest, line.rest),
            None => out += line.rest,
        }
        ending = source.and_then(|source| found[source].ending).unwrap_or(ending);
        if line.ending.is_some() {
            out += ending;
        }
    }
    Some(out)
}

/// The ending of the line that holds `offset`, or of the one before if that has none.
fn ending_near(text: &str, offset: usize) -> &'static str {
    let newline =
        text[offset..].find('\n').map(|ahead| offset + ahead).or_else(|| text[..offset].rfind('\n'));
    if newline.is_some_and(|newline| text[..newline].ends_with('\r')) { "\r\n" } else { "\n" }
}

/// For each item of `new`, the item of `old` that it repeats or takes the place of.
fn align<T: Ord + std::hash::Hash>(old: &[T], new: &[T]) -> Vec<Option<usize>> {
    let deadline = Instant::now() + Duration::from_secs(1);
    let mut sources = vec![None; new.len()];
    for operation in capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(deadline)) {
        if let (DiffTag::Equal | DiffTag::Replace, from, to) = operation.as_tag_tuple() {
            from.zip(to).for_each(|(from, to)| sources[to] = Some(from));
        }
    }
    sources
}

fn reword(found: &str, quoted: &str, wanted: &str) -> String {
    if quoted == wanted {
        return found.to_owned();
    }
    let (own, old, new) = (words(found), words(quoted), words(wanted));
    let word = |(word, source): (&&'_ str, Option<usize>)| match source.filter(|source| old[*source] == *word)
    {
        Some(source) => own.get(source).copied().unwrap_or(word).to_owned(),
        None => (*word).to_owned(),
    };
    if found == quoted { wanted.to_owned() } else { new.iter().zip(align(&old, &new)).map(word).collect() }
}

/// Runs of letters and digits, runs of blanks, and each other character alone.
fn words(line: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut rest = line;
    while let Some(first) = rest.chars().next() {
        let continues =
            |c: char| first.is_alphanumeric() && c.is_alphanumeric() || is_blank(first) && is_blank(c);
        let length = rest.find(|c| !continues(c)).unwrap_or(rest.len()).max(first.len_utf8());
        words.push(&rest[..length]);
        rest = &rest[length..];
    }
    words
}

/// How the file indents the lines that the model indented its own way.
struct Indents<'a>(BTreeMap<&'a str, &'a str>);

impl<'a> Indents<'a> {
    /// `None` if lines that are level in one are not level in the other. In Python that is another program.
    fn learn(pairs: impl Iterator<Item = (&'a str, &'a str)>) -> Option<Self> {
        let (mut forward, mut backward) = (BTreeMap::new(), BTreeMap::new());
        for (quoted, found) in pairs {
            let agrees = *forward.entry(quoted).or_insert(found) == found
                && *backward.entry(found).or_insert(quoted) == quoted;
            agrees.then_some(())?;
        }
        Some(Self(forward))
    }

    fn translate(&self, indent: &str) -> String {
        if let Some(known) = self.0.get(indent) {
            return (*known).to_owned();
        }
        let is_same_style = self.0.iter().all(|(quoted, found)| quoted == found);
        let width = |indent: &str| indent.chars().count() as f64;
        let by_width = |a: &(&&str, &&str), b: &(&&str, &&str)| width(a.0).total_cmp(&width(b.0));
        let (Some(low), Some(high), false) =
            (self.0.iter().min_by(by_width), self.0.iter().max_by(by_width), is_same_style)
        else {
            return indent.to_owned();
        };
        // An unseen level lies on the line through the levels that were seen.
        let fill = high.1.chars().next().or(indent.chars().next()).unwrap_or(' ');
        let scale = if width(high.0) > width(low.0) {
            (width(high.1) - width(low.1)) / (width(high.0) - width(low.0))
        } else if high.0.is_empty() || high.0.starts_with(fill) {
            1.0
        } else {
            width(high.1) / width(high.0)
        };
        let count = width(low.1) + (width(indent) - width(low.0)) * scale;
        fill.to_string().repeat(count.round().max(0.0) as usize)
    }
}
