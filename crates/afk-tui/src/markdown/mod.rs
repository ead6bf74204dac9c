//! Markdown as it streams.
//!
//! A line's block is decided from that line and those before it, so each is finished as soon as it ends, and the
//! work grows only with the text. Only a table waits for its last row.

mod inline;
mod table;
#[cfg(test)]
mod tests;

use std::mem;

use anstyle::Style;

use crate::highlight::Highlighter;
use crate::line::{Line, TAB, rows};
use crate::look::{ACCENT, BOLD, PLAIN, QUIET};
use inline::Inline;

/// A paragraph's rows are finished while it is still being written, once it has more than this.
const ROWS_KEPT_LIVE: usize = 2;
/// Up to this many, they wait for an open `*` or backtick to close.
const ROWS_OF_PATIENCE: usize = 8;
/// A line is parsed anew with each delta, so one with no place to cut it is ended at this many bytes.
const LONGEST_UNCUT: usize = 8 << 10;

#[derive(Default)]
pub(crate) struct Markdown {
    /// The line that has not ended yet.
    partial: String,
    /// How `partial` goes on, if its first rows are already finished.
    carried: Option<Shape>,
    block: Block,
    is_in_list: bool,
    gap: Gap,
}

#[derive(Default)]
enum Block {
    #[default]
    Prose,
    Code {
        fence: String,
        indent: usize,
        highlighter: Box<Highlighter>,
    },
    Table(Vec<String>),
}

/// Blank lines become one, and none at the start or the end.
#[derive(Clone, Copy, Default, PartialEq)]
enum Gap {
    #[default]
    AtStart,
    None,
    Due,
}

/// What a line's markers make of it.
#[derive(Clone)]
struct Shape {
    first: Line,
    hang: Line,
    style: Style,
}

impl Markdown {
    pub(crate) fn render(text: &str, columns: usize) -> Vec<Line> {
        let mut markdown = Self::default();
        [markdown.push(text, columns), markdown.finish(columns)].concat()
    }

    /// Returns the lines that the text finishes.
    pub(crate) fn push(&mut self, text: &str, columns: usize) -> Vec<Line> {
        let mut finished = Vec::new();
        for piece in text.split_inclusive('\n') {
            self.partial += &piece.replace('\t', TAB);
            if piece.ends_with('\n') {
                self.end_line(columns, &mut finished);
            }
        }
        self.finish_early_rows(columns, &mut finished);
        if self.partial.len() > LONGEST_UNCUT && matches!(self.block, Block::Prose) {
            self.end_line(columns, &mut finished);
        }
        finished
    }

    pub(crate) fn finish(&mut self, columns: usize) -> Vec<Line> {
        let mut finished = Vec::new();
        if !self.partial.is_empty() {
            self.end_line(columns, &mut finished);
        }
        self.end_table(columns, &mut finished);
        *self = Self::default();
        finished
    }

    /// What is not finished, as it would look if it ended here.
    pub(crate) fn preview(&self, columns: usize) -> Vec<Line> {
        let lines = match &self.block {
            Block::Table(rows) => table::render(&rows[..rows.len().min(40)], columns).unwrap_or_default(),
            _ if self.partial.trim().is_empty() || self.partial.trim_start().starts_with("``") => Vec::new(),
            Block::Code { .. } => {
                let start = &self.partial[..self.partial.floor_char_boundary(columns * 4)];
                vec![Line::spaces(2).and(start, PLAIN)]
            }
            Block::Prose => self.prose(&self.partial, columns),
        };
        let gap = (self.gap == Gap::Due && !lines.is_empty()).then(Line::default);
        gap.into_iter().chain(lines).collect()
    }

    fn end_line(&mut self, columns: usize, finished: &mut Vec<Line>) {
        let source = mem::take(&mut self.partial);
        let source = source.trim_end_matches(['\n', '\r']);
        let (text, indent) = (source.trim_start(), source.len() - source.trim_start().len());
        if self.carried.is_some() {
            finished.extend(self.prose(source, columns));
            return self.carried = None;
        }
        if let Block::Code { fence, indent: margin, highlighter } = &mut self.block {
            if text.starts_with(&*fence)
                && text.trim_end().chars().all(|c| fence.starts_with(c))
                && indent < *margin + 4
            {
                return self.block = Block::Prose;
            }
            // The terminal wraps a long line itself, so that it is copied as one.
            let code = highlighter.line(&source[source.floor_char_boundary(indent.min(*margin))..]);
            let line = Line::spaces(*margin + 2).then(&code);
            return self.emit(vec![line], finished);
        }

        if let (Block::Table(rows), true) = (&mut self.block, text.starts_with('|')) {
            return rows.push(text.to_owned());
        }
        self.end_table(columns, finished);
        if text.starts_with('|') {
            self.block = Block::Table(vec![text.to_owned()]);
        } else if let Some((fence, language)) = opening_fence(text) {
            let highlighter = Box::new(Highlighter::new(&language.to_lowercase()));
            self.block = Block::Code { fence: fence.to_owned(), indent, highlighter };
        } else if text.is_empty() {
            self.gap = if self.gap == Gap::AtStart { Gap::AtStart } else { Gap::Due };
        } else {
            self.emit(self.prose(source, columns), finished);
            self.is_in_list = list_marker(text).is_some() || self.is_in_list && indent > 0;
        }
    }

    fn end_table(&mut self, columns: usize, finished: &mut Vec<Line>) {
        if let Block::Table(rows) = mem::take(&mut self.block) {
            let as_prose = || rows.iter().flat_map(|row| self.prose(row, columns)).collect();
            self.emit(table::render(&rows, columns).unwrap_or_else(as_prose), finished);
        }
    }

    fn emit(&mut self, lines: Vec<Line>, finished: &mut Vec<Line>) {
        finished.extend((mem::replace(&mut self.gap, Gap::None) == Gap::Due).then(Line::default));
        finished.extend(lines);
    }

    fn prose(&self, source: &str, columns: usize) -> Vec<Line> {
        if self.carried.is_none() && is_rule(source) {
            return vec![Line::new(&"─".repeat(columns.min(40)), QUIET)];
        } else if self.is_verbatim(source) {
            return vec![Line::new(source, PLAIN)];
        }
        let (shape, text) = self.shape(source);
        Inline::parse(text, shape.style).line.wrap(columns, &shape.first, &shape.hang)
    }

    fn is_verbatim(&self, source: &str) -> bool {
        self.carried.is_none() && !self.is_in_list && source.starts_with(TAB)
    }

    /// Splits a line into what its markers mean, and its text.
    fn shape<'a>(&self, source: &'a str) -> (Shape, &'a str) {
        if let Some(carried) = &self.carried {
            return (carried.clone(), source);
        }
        let mut text = source.trim_start();
        let mut margin = Line::spaces((source.len() - text.len()).min(16));
        while let Some(quoted) = text.strip_prefix('>').filter(|_| margin.width() < 24) {
            (margin, text) = (margin.and("│ ", QUIET), quoted.trim_start());
        }
        let level = text.len() - text.trim_start_matches('#').len();
        if let (1..=6, Some(heading)) = (level, text[level..].strip_prefix(' ')) {
            let style = if level <= 2 { ACCENT.bold() } else { BOLD };
            return (Shape { first: margin.clone(), hang: margin, style }, heading.trim_start());
        }
        let (marker, text) = list_marker(text).unwrap_or(("", text));
        let hang = margin.clone().then(&Line::spaces(marker.chars().count()));
        (Shape { first: margin.and(marker, QUIET), hang, style: PLAIN }, text)
    }

    /// Cuts a long paragraph where a row starts in plain text. At worst a marker then shows as itself.
    fn finish_early_rows(&mut self, columns: usize, finished: &mut Vec<Line>) {
        let is_table_row = self.partial.trim_start().starts_with('|') && self.carried.is_none();
        if !matches!(self.block, Block::Prose)
            || self.partial.len() <= columns * ROWS_KEPT_LIVE
            || is_table_row
            || self.is_verbatim(&self.partial)
        {
            return;
        }
        let (shape, text) = self.shape(&self.partial);
        let inline = Inline::parse(text, shape.style);
        let rows = rows(inline.line.text(), columns.saturating_sub(shape.first.width()));
        let settled = if rows.len() > ROWS_OF_PATIENCE { usize::MAX } else { inline.settled };
        let starts = rows.iter().skip(1).rev().skip(ROWS_KEPT_LIVE - 1).map(|row| row.start);
        let cut = starts
            .filter(|start| *start <= settled)
            .find_map(|start| Some((start, inline.source_of(start)?)));
        let Some((shown, consumed)) = cut else { return };

        let rest = text[consumed..].to_owned();
        self.is_in_list |= self.carried.is_none() && list_marker(self.partial.trim_start()).is_some();
        self.emit(inline.line.slice(0..shown).wrap(columns, &shape.first, &shape.hang), finished);
        (self.partial, self.carried) = (rest, Some(Shape { first: shape.hang.clone(), ..shape }));
    }
}

/// The fence, and the language that follows it.
fn opening_fence(text: &str) -> Option<(&str, &str)> {
    let mark = text.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let (fence, info) = text.split_at(text.len() - text.trim_start_matches(mark).len());
    let language = info.trim_start().split([' ', ',', ':']).next().unwrap_or_default();
    (fence.len() >= 3 && !info.contains('`')).then_some((fence, language))
}

/// The marker as it is shown, with its space, and the text after it.
fn list_marker(text: &str) -> Option<(&str, &str)> {
    let (marker, rest) = text.split_once(' ')?;
    let is_number =
        |digits: &str| (1..=9).contains(&digits.len()) && digits.bytes().all(|byte| byte.is_ascii_digit());
    match marker {
        "-" | "*" | "+" => Some(("• ", rest.trim_start())),
        _ if marker.strip_suffix(['.', ')']).is_some_and(is_number) => {
            Some((&text[..=marker.len()], rest.trim_start()))
        }
        _ => None,
    }
}

fn is_rule(source: &str) -> bool {
    let text = source.trim();
    text.len() >= 3 && ['-', '*', '_'].iter().any(|mark| text.chars().all(|c| c == *mark))
}
