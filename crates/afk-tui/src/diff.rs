//! Diffs, coloured and with line numbers.

use afk_protocol::FileChange;
use afk_protocol::text::count;

use crate::line::{Line, width};
use crate::look::{BAD, BOLD, GOOD, PLAIN, QUIET};

const FILES_SHOWN: usize = 12;
/// The lines of a file's header that its name does not already tell.
const TELLING_HEADERS: [&str; 5] = ["new file", "deleted file", "rename from", "new mode", "Binary files"];

/// Takes hunks alone or a whole patch of git's, and gives at most `most` lines of it.
pub(crate) fn render(patch: &str, most: usize, columns: usize) -> Vec<Line> {
    let (mut lines, mut sources) = (Vec::new(), patch.lines());
    // The next line's number on each side. Absent in a file's header.
    let mut numbers: Option<(usize, usize)> = None;
    while let Some(source) = sources.next().filter(|_| lines.len() < most) {
        let (mark, text) = source.split_at_checked(1).unwrap_or((" ", source));
        let (number, style) = match (mark, &mut numbers) {
            ("@", _) => {
                lines.extend(numbers.map(|_| Line::new("      ⋮", QUIET)));
                let start =
                    |mark| source.split([' ', ',']).find_map(|word| word.strip_prefix(mark)?.parse().ok());
                numbers = start('-').zip(start('+'));
                continue;
            }
            ("+", Some((_, new))) => (advance(new), GOOD),
            ("-", Some((old, _))) => (advance(old), BAD),
            (" ", Some((old, new))) => {
                advance(old);
                (advance(new), QUIET)
            }
            _ => {
                if let Some(names) = source.strip_prefix("diff --git ") {
                    lines.extend((!lines.is_empty()).then(Line::default));
                    lines.push(Line::new(names.rsplit_once(" b/").map_or(names, |(_, name)| name), BOLD));
                    numbers = None;
                } else if TELLING_HEADERS.iter().any(|start| source.starts_with(start)) {
                    lines.push(Line::spaces(2).and(source.trim_end_matches(" mode 100644"), QUIET));
                }
                continue;
            }
        };
        let gutter = Line::new(&format!("{number:>7} "), QUIET).and(mark, style).and(" ", PLAIN);
        lines.extend(Line::new(text, style).wrap(columns, &gutter, &Line::spaces(gutter.width())));
    }
    if lines.len() >= most && sources.next().is_some() {
        lines.push(Line::new("      … and more", QUIET));
    }
    lines
}

fn advance(number: &mut usize) -> usize {
    std::mem::replace(number, *number + 1)
}

pub(crate) fn counts(added: u64, removed: u64) -> Line {
    let part = |mark, lines: u64| if lines > 0 { format!(" {mark}{lines}") } else { String::new() };
    Line::new(&part('+', added), GOOD).and(&part('-', removed), BAD)
}

pub(crate) fn files(files: &[FileChange], columns: usize) -> Vec<Line> {
    let (shown, rest) = files.split_at(files.len().min(FILES_SHOWN));
    let widest =
        shown.iter().map(|file| width(&file.path)).max().unwrap_or(0).min(columns.saturating_sub(18));
    let row = |file: &FileChange| {
        Line::spaces(2)
            .then(&Line::new(&file.path, PLAIN).fit(widest).padded(widest + 1))
            .then(&counts(file.added, file.removed))
    };
    let more = (!rest.is_empty())
        .then(|| Line::new(&format!("  and {}", count(rest.len() as u64, "other file")), QUIET));
    shown.iter().map(row).chain(more).collect()
}
