//! A menu, and moving about in it.

use std::ops::Range;

use afk_protocol::{Action, Answer, Choice, Menu, Part, Scope, Search, SessionCommand};

use crate::editor::Editor;
use crate::input::Key;
use crate::line::{Line, width};
use crate::look::{ACCENT, BOLD, CAUTION, PLAIN, QUIET};
use crate::parts;
use crate::screen::Frame;
use crate::terminal::Size;

const CHOICES_SHOWN: usize = 10;
/// The title, the search, the hints and the blank lines between them.
const OTHER_ROWS: usize = 6;

pub(crate) struct Picker {
    pub menu: Menu,
    /// Not while someone is writing a message, whose next digit or Enter would answer a request.
    pub has_keyboard: bool,
    query: Editor,
}

pub(crate) enum Pick {
    Nothing,
    Chosen(Action),
    /// Its answer has the choices for what has now been typed.
    Search(Action),
    Show(Vec<Part>),
    Cancelled,
}

/// Which of `count` rows to show, so that `selected` is among them.
pub(crate) fn window(count: usize, selected: usize, most: usize) -> Range<usize> {
    let start = selected.saturating_sub(most / 2).min(count.saturating_sub(most));
    start..count.min(start + most)
}

fn is_lasting(choice: &Choice) -> bool {
    matches!(
        choice.action,
        Action::Send {
            command: SessionCommand::Answer { answer: Answer::Allow { scope: Scope::Always }, .. }
        }
    )
}

impl Picker {
    pub(crate) fn new(menu: Menu) -> Self {
        Self { menu, has_keyboard: true, query: Editor::default() }
    }

    fn visible(&self) -> Vec<&Choice> {
        let query = if self.menu.search == Search::Choices {
            self.query.text().to_lowercase()
        } else {
            String::new()
        };
        let matches = |choice: &&Choice| {
            query.is_empty() || {
                let text = format!("{} {}", choice.label, choice.detail).to_lowercase();
                query.split_whitespace().all(|word| text.contains(word))
            }
        };
        self.menu.choices.iter().filter(matches).collect()
    }

    pub(crate) fn press(&mut self, key: &Key) -> Pick {
        let (count, selected) = (self.visible().len().max(1), self.menu.selected);
        let choose = |place: usize| {
            self.visible().get(place).map_or(Pick::Nothing, |choice| Pick::Chosen(choice.action.clone()))
        };
        let find = |query: &Editor, is_everywhere| {
            Pick::Search(Action::FindSessions { words: query.text().to_owned(), is_everywhere })
        };
        self.menu.selected = match (key, self.menu.search.clone()) {
            (Key::Enter, _) => return choose(selected),
            (Key::Esc | Key::Ctrl('c'), _) => return Pick::Cancelled,
            (Key::Tab, Search::Sessions { is_everywhere }) => {
                self.menu.search = Search::Sessions { is_everywhere: !is_everywhere };
                return find(&self.query, !is_everywhere);
            }
            (Key::Up, _) => (selected + count - 1) % count,
            (Key::Down | Key::Tab, _) => (selected + 1) % count,
            (Key::PageUp, _) => selected.saturating_sub(CHOICES_SHOWN),
            (Key::PageDown, _) => (selected + CHOICES_SHOWN).min(count - 1),
            (Key::Text(text), Search::None) => {
                match text
                    .parse::<usize>()
                    .ok()
                    .and_then(|number| number.checked_sub(1))
                    .filter(|place| *place < count)
                {
                    // What lasts for good takes more than one key.
                    Some(place) if is_lasting(&self.menu.choices[place]) => place,
                    Some(place) => return choose(place),
                    None if text == "d" => return Pick::Show(self.menu.patch.clone()),
                    None => selected,
                }
            }
            (_, Search::None) | (Key::NewLine, _) => selected,
            (key, search) => {
                let before = self.query.text().to_owned();
                self.query.press(key);
                match search {
                    _ if self.query.text() == before => selected,
                    Search::Sessions { is_everywhere } => return find(&self.query, is_everywhere),
                    _ => 0,
                }
            }
        };
        Pick::Nothing
    }

    /// Nobody may be asked about something that they cannot read in full. So a body that is too tall is taken out,
    /// to be printed above.
    pub(crate) fn spill(&mut self, size: Size) -> Vec<Line> {
        let body = parts::render(&self.menu.body, size.columns);
        if body.len() <= 2
            || body.len() + self.menu.choices.len().min(CHOICES_SHOWN) + OTHER_ROWS <= size.rows
        {
            return Vec::new();
        }
        self.menu.body = vec![Part::Remark(format!("See the {} lines above.", body.len()))];
        [vec![Line::new(&self.menu.title, BOLD)], body].concat()
    }

    pub(crate) fn draw(&self, size: Size) -> Frame {
        let Menu { title, body, search, selected, .. } = &self.menu;
        let needs_a_person = self.menu.on_cancel.is_some();
        let mut frame = Frame::default();
        frame.lines.push(Line::new(title, if needs_a_person { CAUTION.bold() } else { BOLD }));
        frame.lines.extend(parts::render(body, size.columns));
        frame.lines.extend((!body.is_empty()).then(Line::default));
        if *search != Search::None {
            frame.focus(self.query.draw(
                &Line::new("Search: ", QUIET),
                size.columns.saturating_sub(9).max(2),
                1,
            ));
        }

        let choices = self.visible();
        let shown =
            window(choices.len(), *selected, CHOICES_SHOWN.min(size.rows.saturating_sub(OTHER_ROWS)).max(1));
        let is_numbered = *search == Search::None && choices.len() > 1;
        let label = |place: usize| {
            let text = choices[place].label.trim();
            let number = if is_numbered { format!("{}. ", place + 1) } else { String::new() };
            format!("{number}{}", &text[..text.floor_char_boundary(size.columns * 4)])
        };
        let widest = |of: &dyn Fn(usize) -> usize| shown.clone().map(of).max().unwrap_or(0);
        let details = widest(&|place| width(&choices[place].detail));
        let room = size.columns.saturating_sub(details + 4).max(size.columns * 2 / 5);
        let labels = widest(&|place| if choices[place].detail.is_empty() { 0 } else { width(&label(place)) })
            .min(room);
        for place in shown.clone() {
            let (mark, style) =
                if place == *selected && self.has_keyboard { ("❯ ", ACCENT.bold()) } else { ("  ", PLAIN) };
            if place == *selected && *search == Search::None {
                frame.cursor = (frame.lines.len(), 0);
            }
            let (text, detail) = (Line::new(&label(place), style), &choices[place].detail);
            let text =
                if detail.is_empty() { text } else { text.fit(labels).padded(labels + 2).and(detail, QUIET) };
            frame.lines.push(Line::new(mark, style).then(&text));
        }
        frame.lines.extend(choices.is_empty().then(|| Line::new("  Nothing matches.", QUIET)));
        frame.lines.push(self.hints(shown.len() < choices.len(), choices.len()));
        frame
    }

    fn hints(&self, is_scrolled: bool, count: usize) -> Line {
        let hints = [
            is_scrolled.then(|| format!("{} of {count}", self.menu.selected + 1)),
            Some(if self.has_keyboard { "enter to choose" } else { "tab or ↑↓ to answer this" }.to_owned()),
            (!self.menu.patch.is_empty()).then(|| "d for the diff".to_owned()),
            match self.menu.search {
                Search::Sessions { is_everywhere: true } => Some("tab for this folder".to_owned()),
                Search::Sessions { .. } => Some("tab for any folder".to_owned()),
                _ => None,
            },
            Some(
                if self.menu.on_cancel.is_some() { "esc to refuse and stop" } else { "esc to go back" }
                    .to_owned(),
            ),
        ];
        Line::new(&format!("  {}", hints.into_iter().flatten().collect::<Vec<_>>().join(" · ")), QUIET)
    }
}
