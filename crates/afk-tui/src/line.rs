//! A line of styled text. Nothing that is put in one can reach the terminal as a command.

use std::ops::Range;

use afk_protocol::text::plain;
use anstyle::Style;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::look::PLAIN;

pub(crate) const TAB: &str = "    ";

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Line {
    text: String,
    /// Each with the place where it starts.
    styles: Vec<(usize, Style)>,
}

impl Line {
    pub(crate) fn new(text: &str, style: Style) -> Self {
        Self::default().and(text, style)
    }

    pub(crate) fn spaces(count: usize) -> Self {
        Self::new(&" ".repeat(count), PLAIN)
    }

    pub(crate) fn and(mut self, text: &str, style: Style) -> Self {
        self.push(text, style);
        self
    }

    pub(crate) fn push(&mut self, text: &str, style: Style) {
        if !text.is_empty() && self.styles.last().is_none_or(|(_, last)| *last != style) {
            self.styles.push((self.text.len(), style));
        }
        self.text += &plain(text).replace('\t', TAB).replace('\n', " ");
    }

    pub(crate) fn then(mut self, other: &Self) -> Self {
        other.spans().for_each(|(text, style)| self.push(text, style));
        self
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn width(&self) -> usize {
        width(&self.text)
    }

    pub(crate) fn spans(&self) -> impl Iterator<Item = (&str, Style)> {
        let ends = self.styles.iter().skip(1).map(|(start, _)| *start).chain([self.text.len()]);
        self.styles.iter().zip(ends).map(|((start, style), end)| (&self.text[*start..end], *style))
    }

    pub(crate) fn slice(&self, range: Range<usize>) -> Self {
        let first = self.styles.partition_point(|(start, _)| *start <= range.start).saturating_sub(1);
        let within = self.styles[first..].iter().take_while(|(start, _)| *start < range.end);
        let styles = within.map(|(start, style)| (start.saturating_sub(range.start), *style)).collect();
        Self { text: self.text[range].to_owned(), styles }
    }

    /// Cut to `columns`, with an ellipsis if anything is left out.
    pub(crate) fn fit(self, columns: usize) -> Self {
        let (mut used, mut end) = (0, 0);
        for (start, grapheme) in self.text.grapheme_indices(true) {
            used += width(grapheme);
            if used > columns {
                let style =
                    self.styles.iter().rfind(|(start, _)| *start <= end).map_or(PLAIN, |(_, style)| *style);
                return self.slice(0..end).and(if columns > 0 { "…" } else { "" }, style);
            } else if used < columns {
                end = start + grapheme.len();
            }
        }
        self
    }

    pub(crate) fn padded(self, columns: usize) -> Self {
        let missing = columns.saturating_sub(self.width());
        self.then(&Self::spaces(missing))
    }

    /// Rows of at most `columns`, the first after `first` and the others after `hang`, which is as wide.
    pub(crate) fn wrap(&self, columns: usize, first: &Self, hang: &Self) -> Vec<Self> {
        let rows = rows(&self.text, columns.saturating_sub(first.width()));
        let row = |(place, row): (usize, Range<usize>)| {
            let end = row.start + self.text[row.clone()].trim_end().len();
            if place == 0 { first } else { hang }.clone().then(&self.slice(row.start..end))
        };
        rows.into_iter().enumerate().map(row).collect()
    }
}

/// Each line of `text`, wrapped. The very first row follows `lead`, and the others line up with it.
pub(crate) fn paragraphs(text: &str, style: Style, columns: usize, lead: &Line) -> Vec<Line> {
    let hang = Line::spaces(lead.width());
    let wrap =
        |(place, line)| Line::new(line, style).wrap(columns, if place == 0 { lead } else { &hang }, &hang);
    text.lines().enumerate().flat_map(wrap).collect()
}

/// As a [`Line`] shows it.
pub(crate) fn width(text: &str) -> usize {
    let of = |grapheme: &str| if grapheme == "\t" { TAB.len() } else { grapheme.width() };
    if text.is_ascii() && !text.contains('\t') { text.len() } else { text.graphemes(true).map(of).sum() }
}

/// Breaks one line after spaces and wide characters, or within a word that fills a row. Every byte is in some
/// row, and only the space at which a row ends may stand past `columns`.
pub(crate) fn rows(text: &str, columns: usize) -> Vec<Range<usize>> {
    let (mut rows, mut start, mut used) = (Vec::new(), 0, 0);
    // The last place to break at, and the columns up to it.
    let mut chance: Option<(usize, usize)> = None;
    for (place, grapheme) in text.grapheme_indices(true) {
        let needed = width(grapheme);
        let room = columns + usize::from(grapheme == " ");
        while used + needed > room && place > start {
            let (end, taken) = chance.take().unwrap_or((place, used));
            rows.push(start..end);
            (start, used) = (end, used - taken);
        }
        used += needed;
        if grapheme == " " || needed > 1 {
            chance = Some((place + grapheme.len(), used));
        }
    }
    rows.push(start..text.len());
    rows
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), ..ProptestConfig::default() })]

        #[test]
        fn wrapping_fits_and_loses_nothing_but_spaces(
            text in "([a-z]{1,12}| |漢|🙂|e\u{301}|👩‍💻|\u{1b}\\[2J){0,40}",
            columns in 2..30usize,
        ) {
            let line = Line::new(&text, PLAIN);
            let rows = line.wrap(columns, &Line::default(), &Line::default());
            prop_assert!(rows.iter().all(|row| row.width() <= columns && !row.text().contains(char::is_control)));
            let joined: String = rows.iter().map(Line::text).collect();
            prop_assert_eq!(joined.replace(' ', ""), line.text().replace(' ', ""));
            prop_assert!(line.fit(columns).width() <= columns);
        }
    }
}
