//! What a command has to show, as lines.

use afk_protocol::Part;

use crate::diff;
use crate::highlight::Highlighter;
use crate::line::{Line, paragraphs, width};
use crate::look::{ACCENT, BOLD, CAUTION, PLAIN, QUIET};
use crate::markdown::Markdown;

const PATCH_LINES: usize = 5_000;
const QUOTE_ROWS: usize = 2;
const KEYS: [(&str, &str); 11] = [
    ("Enter", "Send; during a turn, queue"),
    ("Ctrl+S", "Send into the running turn"),
    ("Alt+Enter, Ctrl+J", "New line; so does \\ before Enter"),
    ("Esc", "Stop the turn, keeping its work"),
    ("Esc Esc", "Rewind"),
    ("Ctrl+C", "During a turn, stop or cancel; else clear the draft"),
    ("Shift+Tab", "Cycle default, plan and bypass"),
    ("Up, Ctrl+R", "Take back a queued message; history; search"),
    ("Ctrl+G", "Edit the draft in $EDITOR"),
    ("Ctrl+O", "Show the last tool call's whole output"),
    ("@path, !command", "Attach a file; run a command yourself"),
];

pub(crate) fn render(parts: &[Part], columns: usize) -> Vec<Line> {
    let mut lines = Vec::new();
    for (place, part) in parts.iter().enumerate() {
        let stands_apart = place > 0
            && (matches!(part, Part::Keys | Part::Patch(_)) || matches!(parts[place - 1], Part::Patch(_)));
        lines.extend(stands_apart.then(Line::default));
        lines.extend(render_one(part, columns));
    }
    lines
}

fn render_one(part: &Part, columns: usize) -> Vec<Line> {
    let none = Line::default();
    match part {
        Part::Text(text) => paragraphs(text, PLAIN, columns, &none),
        Part::Remark(text) => paragraphs(text, QUIET, columns, &none),
        Part::Caution(text) => paragraphs(text, CAUTION, columns, &none),
        Part::Markdown(text) => Markdown::render(text, columns),
        Part::Code { language, text } => {
            let (mut highlighter, margin) = (Highlighter::new(language), Line::spaces(2));
            text.lines().flat_map(|line| highlighter.line(line).wrap(columns, &margin, &margin)).collect()
        }
        Part::Fields(pairs) => {
            fields(pairs.iter().map(|(label, value)| (label.as_str(), value.as_str())), columns)
        }
        Part::Keys => fields(KEYS.into_iter(), columns),
        Part::Files(files) => diff::files(files, columns),
        Part::Patch(patch) => diff::render(patch, PATCH_LINES, columns),
        Part::Quote { is_user, text } => {
            let (lead, style) =
                if *is_user { (Line::new("› ", ACCENT), BOLD) } else { (Line::spaces(2), PLAIN) };
            let start = &text[..text.floor_char_boundary(columns * QUOTE_ROWS * 4)];
            let words: Vec<&str> = start.split_whitespace().collect();
            let room = columns.saturating_sub(12) * QUOTE_ROWS;
            Line::new(&words.join(" "), style).fit(room).wrap(columns, &lead, &Line::spaces(2))
        }
    }
}

fn fields<'a>(pairs: impl Iterator<Item = (&'a str, &'a str)> + Clone, columns: usize) -> Vec<Line> {
    let widest = pairs.clone().map(|(label, _)| width(label)).max().unwrap_or(0).min(columns / 2);
    let field = |(label, value)| {
        let lead = Line::spaces(2).then(&Line::new(label, ACCENT).fit(widest).padded(widest + 2));
        paragraphs(value, PLAIN, columns, &lead)
    };
    pairs.flat_map(field).collect()
}
