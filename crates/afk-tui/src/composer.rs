//! The draft: its editor, its history, and completion of commands and paths.

use afk_protocol::{Attachment, Slash, UserMessage};

use crate::editor::Editor;
use crate::history::History;
use crate::input::Key;
use crate::line::{Line, width};
use crate::look::{ACCENT, BAD, PLAIN, QUIET};
use crate::picker::window;
use crate::screen::Frame;

const OFFERS_SHOWN: usize = 8;

#[derive(Default)]
pub(crate) struct Composer {
    pub history: History,
    editor: Editor,
    /// Those of a message that was taken back, which its text does not name.
    attachments: Vec<Attachment>,
    offers: Vec<Offer>,
    selected: usize,
    /// Someone has moved among the offers, so Enter takes one.
    is_choosing: bool,
    is_completing_path: bool,
    /// What paths are yet to be looked up for.
    wanted_path: Option<String>,
    /// The text sought in the history, and whether any line has it.
    search: Option<(String, bool)>,
    /// The width of the text when it was last drawn.
    columns: usize,
}

struct Offer {
    /// Replaces the word that is being completed.
    word: String,
    label: String,
    detail: &'static str,
    /// Nothing need follow it, so Enter can run it at once.
    is_whole: bool,
}

impl Composer {
    pub(crate) fn text(&self) -> &str {
        self.editor.text()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.text().is_empty() && self.attachments.is_empty() && self.search.is_none()
    }

    pub(crate) fn set_text(&mut self, text: &str) {
        self.editor.set(text);
        self.close_offers();
    }

    pub(crate) fn clear(&mut self) {
        self.set_text("");
        self.history.reset();
        (self.attachments, self.search) = (Vec::new(), None);
    }

    /// Puts a message back, in front of anything that has been typed since.
    pub(crate) fn restore(&mut self, message: UserMessage) {
        let parts: Vec<&str> =
            [&message.text, self.text()].into_iter().filter(|part| !part.is_empty()).collect();
        self.set_text(&parts.join("\n"));
        let is_named = |file: &Attachment| message.text.replace('\\', "").contains(&file.name);
        self.attachments.extend(message.attachments.iter().filter(|file| !is_named(file)).cloned());
    }

    /// `None` if there is nothing to send.
    pub(crate) fn take(&mut self) -> Option<UserMessage> {
        if self.text().trim().is_empty() && self.attachments.is_empty() {
            return None;
        }
        let message = UserMessage {
            attachments: std::mem::take(&mut self.attachments),
            ..UserMessage::new(self.editor.take())
        };
        self.history.reset();
        self.close_offers();
        Some(message)
    }

    /// Returns whether the key was the composer's. Enter is not, once the draft is ready to go.
    pub(crate) fn press(&mut self, key: &Key) -> bool {
        if self.search.is_some() && self.press_in_search(key) {
            return true;
        }
        match (key, self.offers.len()) {
            (Key::Up | Key::Down, count @ 1..) => {
                (self.selected, self.is_choosing) =
                    ((self.selected + if *key == Key::Up { count - 1 } else { 1 }) % count, true);
            }
            (Key::Esc, 1..) => self.close_offers(),
            (Key::Tab, 1..) => drop(self.accept()),
            (Key::Enter, 1..) if self.is_choosing || self.is_unfinished_command() => return !self.accept(),
            (Key::Enter, _) if self.editor.before_cursor().ends_with('\\') => {
                let end = self.editor.before_cursor().len();
                self.editor.replace(end - 1..end, "\n");
            }
            (Key::Up | Key::Down, _) => {
                if !self.editor.step(*key == Key::Up, self.columns) {
                    self.recall(*key == Key::Up, "");
                }
            }
            (Key::Ctrl('r'), _) => {
                self.search = Some((String::new(), true));
                self.close_offers();
            }
            (Key::Backspace, _) if self.editor.before_cursor().is_empty() => drop(self.attachments.pop()),
            _ if self.editor.press(key) => self.offer(),
            _ => return false,
        }
        true
    }

    fn recall(&mut self, is_back: bool, sought: &str) -> bool {
        let line = self.history.step(is_back, sought, self.editor.text());
        line.map(|line| self.set_text(&line)).is_some()
    }

    /// Any key that is not the search's ends it, keeping the line that was found.
    fn press_in_search(&mut self, key: &Key) -> bool {
        let Some((mut sought, _)) = self.search.take() else { return false };
        match key {
            Key::Text(text) | Key::Paste(text) => sought += text,
            Key::Backspace => drop(sought.pop()),
            Key::Ctrl('r') | Key::Esc | Key::Ctrl('g' | 'c') => {}
            key => return matches!(key, Key::Enter | Key::Tab),
        }
        if *key != Key::Ctrl('r')
            && let Some(draft) = self.history.leave()
        {
            self.set_text(&draft);
        }
        if !matches!(key, Key::Esc | Key::Ctrl('g' | 'c')) {
            let is_found = self.recall(true, &sought);
            self.search = Some((sought, is_found));
        }
        true
    }

    /// The word that the cursor is at the end of. A space after a backslash is part of it.
    fn word(&self) -> &str {
        let before = self.editor.before_cursor();
        let is_break = |(place, _): &(usize, &str)| !before[..*place].ends_with('\\');
        &before
            [before.rmatch_indices([' ', '\n', '\t', '(']).find(is_break).map_or(0, |(place, _)| place + 1)..]
    }

    fn is_unfinished_command(&self) -> bool {
        Slash::split(self.text())
            .is_some_and(|(name, _)| self.word() == self.text() && Slash::named(name).is_none())
    }

    fn close_offers(&mut self) {
        (self.offers, self.selected, self.is_choosing) = (Vec::new(), 0, false);
        (self.wanted_path, self.is_completing_path) = (None, false);
    }

    fn offer(&mut self) {
        let word = self.word().to_owned();
        if let Some(typed) = word.strip_prefix('@').filter(|typed| typed.len() < 1_000) {
            // The last offers stay until the new ones come, so that the list does not blink.
            (self.wanted_path, self.is_completing_path) = (Some(typed.replace("\\ ", " ")), true);
            return;
        }
        self.close_offers();
        let Some(typed) = word.strip_prefix('/').filter(|_| word == self.text()).map(str::to_lowercase)
        else {
            return;
        };
        let mut commands: Vec<&Slash> =
            Slash::ALL.iter().filter(|command| command.name().starts_with(&typed)).collect();
        commands.sort_by_key(|command| command.name() != typed);
        let offer = |command: &Slash| Offer {
            word: format!("/{} ", command.name()),
            label: format!("/{} {}", command.name(), command.arguments()),
            detail: command.summary(),
            is_whole: !command.arguments().starts_with(char::is_alphabetic),
        };
        self.offers = commands.into_iter().map(offer).collect();
    }

    pub(crate) fn take_wanted_path(&mut self) -> Option<String> {
        self.wanted_path.take()
    }

    /// They are dropped if the cursor has left the path since they were asked for.
    pub(crate) fn offer_paths(&mut self, paths: Vec<String>) {
        if !self.is_completing_path {
            return;
        }
        let offer = |path: String| {
            let word = format!("@{}{}", path.replace(' ', "\\ "), if path.ends_with('/') { "" } else { " " });
            Offer { word, label: path, detail: "", is_whole: false }
        };
        (self.offers, self.selected, self.is_choosing) = (paths.into_iter().map(offer).collect(), 0, false);
    }

    /// Returns whether the draft is now a whole command.
    fn accept(&mut self) -> bool {
        let Offer { word, is_whole, .. } = self.offers.swap_remove(self.selected);
        let end = self.editor.before_cursor().len();
        self.editor.replace(end - self.word().len()..end, &word);
        self.close_offers();
        self.offer();
        is_whole
    }

    /// The draft after `lead`, or `placeholder` if there is none, and whatever goes right below it.
    pub(crate) fn draw(&mut self, lead: &Line, placeholder: &str, columns: usize, most_rows: usize) -> Frame {
        // One column is left for the cursor.
        self.columns = columns.saturating_sub(lead.width() + 1).max(2);
        let mut frame = self.editor.draw(lead, self.columns, most_rows);
        if self.is_empty() {
            frame.lines = vec![lead.clone().and(placeholder, QUIET)];
        }
        frame.lines.extend(
            self.attachments.iter().map(|file| Line::new(&format!("  attached {}", file.name), QUIET)),
        );
        if let Some((sought, is_found)) = &self.search {
            let line =
                Line::new("  search the history: ", QUIET).and(sought, if *is_found { PLAIN } else { BAD });
            frame.cursor = (frame.lines.len(), line.width());
            frame.lines.push(line);
        }

        let widest = self.offers.iter().map(|offer| width(&offer.label)).max().unwrap_or(0);
        for place in window(self.offers.len(), self.selected, OFFERS_SHOWN.min(most_rows)) {
            let (offer, is_selected) = (&self.offers[place], place == self.selected);
            let label = Line::new(if is_selected { "❯ " } else { "  " }, ACCENT)
                .and(&offer.label, if is_selected { ACCENT } else { PLAIN });
            frame.lines.push(if offer.detail.is_empty() {
                label
            } else {
                label.padded(widest + 4).and(offer.detail, QUIET)
            });
        }
        frame
    }

    pub(crate) fn has_offers(&self) -> bool {
        !self.offers.is_empty()
    }
}
