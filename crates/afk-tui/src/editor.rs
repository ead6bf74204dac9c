//! Text that is being typed, with Emacs's keys.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use crate::input::Key;
use crate::line::{Line, rows, width};
use crate::look::{PLAIN, QUIET};
use crate::screen::Frame;

#[derive(Default)]
pub(crate) struct Editor {
    text: String,
    cursor: usize,
    killed: String,
    changes: Vec<Change>,
    /// What the last key did, since a run of typing is undone as one and a run of kills is yanked as one.
    last: Option<Run>,
}

struct Change {
    now: Range<usize>,
    was: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Run {
    Typing,
    Killing,
}

impl Editor {
    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn before_cursor(&self) -> &str {
        &self.text[..self.cursor]
    }

    /// This can be undone.
    pub(crate) fn set(&mut self, text: &str) {
        self.replace(0..self.text.len(), text);
    }

    pub(crate) fn take(&mut self) -> String {
        std::mem::replace(self, Self { killed: self.killed.clone(), ..Self::default() }).text
    }

    pub(crate) fn replace(&mut self, range: Range<usize>, text: &str) {
        self.cursor = range.start + text.len();
        self.changes.push(Change { now: range.start..self.cursor, was: self.text[range.clone()].to_owned() });
        self.text.replace_range(range, text);
        self.last = None;
    }

    /// Returns whether the key means anything here.
    pub(crate) fn press(&mut self, key: &Key) -> bool {
        let (at, last) = (self.cursor, self.last.take());
        match key {
            Key::Text(text) => {
                self.replace(at..at, text);
                if last == Some(Run::Typing) && text != " " && self.changes.len() > 1 {
                    self.changes.pop();
                    self.changes.last_mut().into_iter().for_each(|change| change.now.end += text.len());
                }
                self.last = Some(Run::Typing);
            }
            Key::Paste(text) => self.replace(at..at, text),
            Key::NewLine => self.replace(at..at, "\n"),
            Key::Backspace => self.replace(self.previous()..at, ""),
            Key::Delete | Key::Ctrl('d') => self.replace(at..self.next(), ""),
            Key::Left => self.cursor = self.previous(),
            Key::Right => self.cursor = self.next(),
            Key::Home => self.cursor = self.line_at(at).start,
            Key::End => self.cursor = self.line_at(at).end,
            Key::Alt('b') => self.cursor = self.word_start(char::is_alphanumeric),
            Key::Alt('f') => self.cursor = self.word_end(),
            Key::Alt('<') => self.cursor = 0,
            Key::Alt('>') => self.cursor = self.text.len(),
            Key::Ctrl('k') => self.kill(at..self.line_at(at).end.max(self.next()), last),
            Key::Ctrl('u') => self.kill(self.line_at(at).start.min(self.previous())..at, last),
            Key::Ctrl('w') => self.kill(self.word_start(|c| !c.is_whitespace())..at, last),
            Key::DeleteWord => self.kill(self.word_start(char::is_alphanumeric)..at, last),
            Key::Alt('d') => self.kill(at..self.word_end(), last),
            Key::Ctrl('y') => self.replace(at..at, &self.killed.clone()),
            Key::Ctrl('t') => self.transpose(),
            Key::Ctrl('_') => self.undo(),
            _ => return false,
        }
        true
    }

    fn previous(&self) -> usize {
        self.before_cursor().grapheme_indices(true).next_back().map_or(0, |(start, _)| start)
    }

    fn next(&self) -> usize {
        self.cursor + self.text[self.cursor..].graphemes(true).next().map_or(0, str::len)
    }

    fn line_at(&self, place: usize) -> Range<usize> {
        let start = self.text[..place].rfind('\n').map_or(0, |end| end + 1);
        start..self.text[place..].find('\n').map_or(self.text.len(), |length| place + length)
    }

    fn word_start(&self, is_in_word: impl Fn(char) -> bool) -> usize {
        self.before_cursor().trim_end_matches(|c| !is_in_word(c)).trim_end_matches(&is_in_word).len()
    }

    fn word_end(&self) -> usize {
        let rest = self.text[self.cursor..].trim_start_matches(|c: char| !c.is_alphanumeric());
        self.text.len() - rest.trim_start_matches(char::is_alphanumeric).len()
    }

    fn kill(&mut self, range: Range<usize>, last: Option<Run>) {
        if last != Some(Run::Killing) && !range.is_empty() {
            self.killed.clear();
        }
        let place = if range.start < self.cursor { 0 } else { self.killed.len() };
        self.killed.insert_str(place, &self.text[range.clone()]);
        self.replace(range, "");
        self.last = Some(Run::Killing);
    }

    fn transpose(&mut self) {
        if self.cursor == self.line_at(self.cursor).end {
            self.cursor = self.previous();
        }
        let (start, middle, end) = (self.previous(), self.cursor, self.next());
        self.replace(start..end, &format!("{}{}", &self.text[middle..end], &self.text[start..middle]));
    }

    fn undo(&mut self) {
        if let Some(Change { now, was }) = self.changes.pop() {
            self.cursor = now.start + was.len();
            self.text.replace_range(now, &was);
        }
    }

    fn rows_of(&self, line: Range<usize>, columns: usize) -> Vec<Range<usize>> {
        rows(&self.text[line.clone()], columns)
            .into_iter()
            .map(|row| line.start + row.start..line.start + row.end)
            .collect()
    }

    /// The rows of the lines within `reach` of the cursor's, and which of them the cursor is in. A long paste is
    /// never laid out in full.
    fn rows_near_cursor(&self, reach: usize, columns: usize) -> (Vec<Range<usize>>, usize) {
        let start = self.before_cursor().rmatch_indices('\n').nth(reach).map_or(0, |(end, _)| end + 1);
        let (mut rows, mut place) = (Vec::new(), start);
        for line in self.text[start..].split('\n').take(2 * reach + 1) {
            rows.extend(self.rows_of(place..place + line.len(), columns));
            place += line.len() + 1;
        }
        let own = rows.iter().rposition(|row| row.start <= self.cursor).unwrap_or(0);
        (rows, own)
    }

    /// Moves a row up or down. Returns false at the top or the bottom.
    pub(crate) fn step(&mut self, is_up: bool, columns: usize) -> bool {
        let (rows, own) = self.rows_near_cursor(1, columns);
        let Some(target) = own.checked_add_signed(if is_up { -1 } else { 1 }).and_then(|row| rows.get(row))
        else {
            return false;
        };
        let (column, mut used) = (width(&self.text[rows[own].start..self.cursor]), 0);
        let is_wrapped = target.end != self.line_at(target.start).end;
        let mut place = target.end;
        for (start, grapheme) in self.text[target.clone()].grapheme_indices(true) {
            used += width(grapheme);
            if used > column || is_wrapped && target.start + start + grapheme.len() == target.end {
                place = target.start + start;
                break;
            }
        }
        (self.cursor, self.last) = (place, None);
        true
    }

    /// At most `most` rows around the cursor, each `columns` wide after `lead`, and a row for what is left out.
    pub(crate) fn draw(&self, lead: &Line, columns: usize, most: usize) -> Frame {
        let (rows, own) = self.rows_near_cursor(most, columns);
        let first = (own + 1).saturating_sub(most);
        let shown = &rows[first..rows.len().min(first + most)];
        let margin = Line::spaces(lead.width());
        let line = |(place, row): (usize, &Range<usize>)| {
            if place == 0 { lead } else { &margin }.clone().and(&self.text[row.clone()], PLAIN)
        };
        let mut lines: Vec<Line> = shown.iter().enumerate().map(line).collect();
        if shown
            .first()
            .zip(shown.last())
            .is_some_and(|(top, bottom)| top.start > 0 || bottom.end < self.text.len())
        {
            let (number, total) =
                (self.before_cursor().matches('\n').count() + 1, self.text.matches('\n').count() + 1);
            let place = if total > 1 {
                format!("line {number} of {total}")
            } else {
                format!("{} characters", self.text.chars().count())
            };
            lines.push(margin.and(&place, QUIET));
        }
        Frame { lines, cursor: (own - first, lead.width() + width(&self.text[rows[own].start..self.cursor])) }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn after(text: &str, keys: &[Key]) -> String {
        let mut editor = Editor::default();
        editor.set(text);
        keys.iter().for_each(|key| assert!(editor.press(key)));
        format!("{}|{}", editor.before_cursor(), &editor.text[editor.cursor..])
    }

    #[test]
    fn emacs_keys_move_kill_and_yank() {
        use Key::{Alt, Backspace, Ctrl, DeleteWord, Home, Left};
        assert_eq!(after("one two/three", &[DeleteWord]), "one two/|");
        assert_eq!(after("one two three", &[Ctrl('w'), Ctrl('w'), Home, Ctrl('y')]), "two three|one ");
        assert_eq!(after("one two three", &[Alt('b'), Alt('b'), Ctrl('k')]), "one |");
        assert_eq!(after("one\ntwo three", &[Alt('b'), Ctrl('u'), Alt('d')]), "one\n|");
        assert_eq!(after("teh", &[Ctrl('t')]), "the|");
        assert_eq!(after("a👩‍💻e\u{301}", &[Left, Backspace]), "a|e\u{301}");
    }

    fn keys() -> impl Strategy<Value = Key> {
        let plain = [
            Key::NewLine,
            Key::Backspace,
            Key::Delete,
            Key::DeleteWord,
            Key::Left,
            Key::Right,
            Key::Home,
            Key::Up,
            Key::Down,
        ];
        prop_oneof![
            "[a 漢\u{301}\t🙂]".prop_map(Key::Text),
            "[a 漢\n]{0,30}".prop_map(Key::Paste),
            prop::sample::select(plain.to_vec()),
            prop::sample::select(&['k', 'u', 'w', 'y', 't', '_'][..]).prop_map(Key::Ctrl),
            prop::sample::select(&['b', 'f', 'd'][..]).prop_map(Key::Alt),
        ]
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(13), ..ProptestConfig::default() })]

        #[test]
        fn the_cursor_stays_in_view_and_everything_can_be_undone(keys in prop::collection::vec(keys(), 0..60)) {
            let mut editor = Editor::default();
            for key in &keys {
                let _ = editor.press(key) || editor.step(*key == Key::Up, 9);
                let frame = editor.draw(&Line::spaces(2), 9, 3);
                prop_assert!(frame.cursor.0 < 3 && frame.cursor.1 <= 12 && frame.lines.len() <= 4);
            }
            keys.iter().for_each(|_| editor.undo());
            prop_assert_eq!(editor.text(), "");
        }
    }
}
