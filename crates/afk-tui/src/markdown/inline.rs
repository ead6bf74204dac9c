//! Emphasis, code and links within one line.

use std::ops::Range;

use anstyle::Style;
use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::line::Line;
use crate::look::{ACCENT, QUIET};

/// Put in front, it makes the parser read any line as a paragraph, and still counts as space before a `*`.
const GUARD: &str = "\u{a0}";

pub(super) struct Inline {
    pub line: Line,
    /// Up to here, nothing that is still to come can change the line.
    pub settled: usize,
    /// The stretches of the line that are unstyled source, each with where it starts in the source.
    verbatim: Vec<(Range<usize>, usize)>,
}

impl Inline {
    pub(super) fn parse(text: &str, base: Style) -> Self {
        let source = format!("{GUARD}{}", text.replace('\r', "␍"));
        let mut inline = Self { line: Line::default(), settled: usize::MAX, verbatim: Vec::new() };
        // Each open span's style, with any address and the place where its text starts.
        let mut open: Vec<(Style, Option<(String, usize)>)> = Vec::new();
        for (event, range) in Parser::new_ext(&source, Options::ENABLE_STRIKETHROUGH).into_offset_iter() {
            let (style, start) = (open.last().map_or(base, |(style, _)| *style), inline.line.text().len());
            match event {
                Event::Start(Tag::Emphasis) => open.push((style.italic(), None)),
                Event::Start(Tag::Strong) => open.push((style.bold(), None)),
                Event::Start(Tag::Strikethrough) => open.push((style.strikethrough(), None)),
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    open.push((style.underline(), Some((dest_url.into_string(), start))));
                }
                Event::Start(_) => open.push((style, None)),
                Event::End(_) => {
                    let address = open.pop().and_then(|(_, address)| address);
                    if let Some((address, _)) =
                        address.filter(|(address, start)| inline.line.text()[*start..] != *address)
                    {
                        inline.line.push(&format!(" ({address})"), QUIET);
                    }
                }
                Event::Code(code) => inline.line.push(&code, ACCENT.effects(style.get_effects())),
                Event::Text(piece) | Event::InlineHtml(piece) | Event::Html(piece) => {
                    let skipped = if range.start == 0 && piece.starts_with(GUARD) { GUARD.len() } else { 0 };
                    inline.line.push(&piece[skipped..], style);
                    if open.len() == 1 {
                        inline.note_plain(start, text, (range.start + skipped).saturating_sub(GUARD.len()));
                    }
                }
                _ => inline.line.push(" ", style),
            }
        }
        inline
    }

    /// Notes that the line, from `start` to its end, is text outside any span, from `source` at `from`.
    fn note_plain(&mut self, start: usize, source: &str, from: usize) {
        let shown = &self.line.text()[start..];
        if let Some(opener) = shown.find(['*', '`', '[', '~', '<']).or(shown.starts_with('_').then_some(0)) {
            self.settled = self.settled.min(start + opener);
        }
        if source.get(from..).is_some_and(|rest| rest.starts_with(shown)) {
            self.verbatim.push((start..start + shown.len(), from));
        }
    }

    /// Where a place in the line is in the source, if the source can be cut there.
    pub(super) fn source_of(&self, place: usize) -> Option<usize> {
        let (stretch, from) = self.verbatim.iter().rfind(|(stretch, _)| stretch.contains(&place))?;
        Some(from + place - stretch.start)
    }
}
