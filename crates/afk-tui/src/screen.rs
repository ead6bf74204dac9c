//! Turning frames into the bytes that bring the terminal from one to the next.

use std::fmt::Write;

use afk_config::Environment;

use crate::line::Line;
use crate::terminal::Size;

const BEGIN_UPDATE: &str = "\x1b[?2026h";
const END_UPDATE: &str = "\x1b[?2026l";
/// Erasing from the very top corner makes tmux copy the screen into its history, so this starts one column in.
const ERASE_DOWN: &str = "\r \x1b[J\r\x1b[K";

/// The live lines, below all that is finished.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Frame {
    pub lines: Vec<Line>,
    /// Row and column.
    pub cursor: (usize, usize),
}

impl Frame {
    /// Adds lines that hold the cursor.
    pub(crate) fn focus(&mut self, part: Self) {
        self.cursor = (self.lines.len() + part.cursor.0, part.cursor.1);
        self.lines.extend(part.lines);
    }

    /// A live line that wrapped, or that left the top of the screen, could not be erased again.
    fn fit(mut self, size: Size) -> Self {
        let excess = self.lines.len().saturating_sub(size.rows);
        let above = excess.min(self.cursor.0);
        self.lines.drain(..above);
        self.lines.truncate(size.rows);
        let room = size.columns - 1;
        Self {
            lines: self.lines.into_iter().map(|line| line.fit(room)).collect(),
            cursor: (self.cursor.0 - above, self.cursor.1.min(room)),
        }
    }
}

pub(crate) struct Screen {
    shown: Frame,
    size: Option<Size>,
    has_colours: bool,
    /// Nearly every terminal wraps its lines again when it is narrowed. A few cut them off.
    reflows: bool,
}

impl Screen {
    pub(crate) fn new(env: &Environment) -> Self {
        let term = env.get("TERM").unwrap_or_default();
        let is_xterm = env.get("XTERM_VERSION").is_some() && term.starts_with("xterm");
        let reflows = !(is_xterm || term == "linux" || term.starts_with("vt") || term.starts_with("st-"));
        Self { shown: Frame::default(), size: None, has_colours: env.get("NO_COLOR").is_none(), reflows }
    }

    /// For when something else has written to the terminal. The next frame starts where the cursor is.
    pub(crate) fn forget(&mut self) {
        (self.shown, self.size) = (Frame::default(), None);
    }

    /// Prints `finished` for good, and `frame` below it. An empty frame leaves the cursor on a clean line.
    pub(crate) fn draw(&mut self, finished: &[Line], frame: Frame, size: Size) -> String {
        let frame = frame.fit(size);
        let is_fresh = !finished.is_empty() || self.size != Some(size) || frame.lines.is_empty();
        if !is_fresh && frame == self.shown {
            return String::new();
        }
        let mut out = BEGIN_UPDATE.to_owned();
        up(&mut out, self.rows_above_cursor(size));
        if is_fresh {
            out += ERASE_DOWN;
            self.shown.lines.clear();
        }
        for line in finished {
            self.print(&mut out, line);
            out += "\r\n";
        }

        // Without wrapping, a character that the terminal draws wider than expected cannot add a row.
        out += "\x1b[?7l\r";
        let rows = frame.lines.len().max(self.shown.lines.len());
        for row in 0..rows {
            out += if row > 0 { "\r\n" } else { "" };
            if frame.lines.get(row) != self.shown.lines.get(row) {
                out += "\x1b[K";
                frame.lines.get(row).into_iter().for_each(|line| self.print(&mut out, line));
            }
        }
        up(&mut out, rows.saturating_sub(frame.cursor.0 + 1));
        let _ = write!(out, "\x1b[{}G\x1b[?7h{END_UPDATE}", frame.cursor.1 + 1);
        (self.shown, self.size) = (frame, Some(size));
        out
    }

    fn rows_above_cursor(&self, size: Size) -> usize {
        let (row, column) = self.shown.cursor;
        if !self.reflows || self.size.is_none_or(|drawn| drawn.columns <= size.columns) {
            return row;
        }
        let rows_of = |line: &Line| line.width().div_ceil(size.columns).max(1);
        let within_own_line =
            self.shown.lines.get(row).map_or(0, |line| (column / size.columns).min(rows_of(line) - 1));
        self.shown.lines.iter().take(row).map(rows_of).sum::<usize>() + within_own_line
    }

    fn print(&self, out: &mut String, line: &Line) {
        for (text, style) in line.spans() {
            let style = if self.has_colours { style } else { style.fg_color(None) };
            let _ = write!(out, "{style}{text}{style:#}");
        }
    }
}

fn up(out: &mut String, rows: usize) {
    if rows > 0 {
        let _ = write!(out, "\x1b[{rows}A");
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::look::PLAIN;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(7), ..ProptestConfig::default() })]

        #[test]
        fn finished_lines_stand_once_and_no_live_line_is_left_behind(
            frames in prop::collection::vec((0..4usize, 1..14usize, 0..14usize, 0..60usize), 1..25),
        ) {
            let size = Size { columns: 30, rows: 10 };
            let mut terminal = vt100::Parser::new(10.try_into()?, 30.try_into()?, 1_000);
            let (mut screen, mut printed) = (Screen::new(&Environment::default()), Vec::new());
            for (count, height, row, length) in frames {
                let finished: Vec<String> = (0..count).map(|place| format!("done {}", printed.len() + place)).collect();
                let lines = vec![Line::new(&"漢".repeat(length), PLAIN); height];
                let frame = Frame { lines, cursor: (row % height, length) };
                let lines: Vec<Line> = finished.iter().map(|text| Line::new(text, PLAIN)).collect();
                terminal.process(screen.draw(&lines, frame, size).as_bytes());
                printed.extend(finished);
            }
            terminal.process(screen.draw(&[], Frame::default(), size).as_bytes());

            let mut seen = Vec::new();
            terminal.screen_mut().set_scrollback(usize::MAX);
            for back in (1..=terminal.screen().scrollback()).rev() {
                terminal.screen_mut().set_scrollback(back);
                seen.extend(terminal.screen().rows(0, 30).next());
            }
            terminal.screen_mut().set_scrollback(0);
            seen.extend(terminal.screen().contents().trim_end().lines().map(str::to_owned));
            prop_assert_eq!(seen, printed);
        }
    }
}
