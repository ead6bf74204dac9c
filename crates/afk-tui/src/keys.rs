//! What each key does, given what is on screen.

use std::time::{Duration, Instant};

use afk_protocol::{
    Action, Choice, Delivery, Menu, PermissionMode, Phase, Queued, Request, SessionCommand, Setting, Slash,
};

use crate::input::Key;
use crate::parts;
use crate::picker::{Pick, Picker};
use crate::view::{Armed, Modal, View};

/// The way from plan to default leads through bypass, and no call may start in it by accident.
const BYPASS_DELAY: Duration = Duration::from_secs(1);

/// What a key asks of the terminal itself.
pub(crate) enum Errand {
    Suspend,
    OpenEditor,
    Repaint,
}

impl View {
    pub(crate) fn press(&mut self, key: &Key) -> Option<Errand> {
        let armed = self.armed.take();
        match key {
            Key::Ctrl('z') => return Some(Errand::Suspend),
            Key::Ctrl('l') => return Some(Errand::Repaint),
            Key::BackTab => self.cycle_mode(),
            _ if self.offer_to_picker(key) => {}
            // Ctrl+E arrives as End.
            Key::End if armed == Some(Armed::Chord) => return Some(Errand::OpenEditor),
            Key::Ctrl('d') if self.composer.is_empty() && !self.is_busy() => self.slash(Slash::Exit),
            Key::Up if self.composer.is_empty() && !self.status.standing.queue.is_empty() => self.take_back(),
            _ if self.composer.press(key) => self.typed_at = Some(Instant::now()),
            Key::Enter => self.submit(Delivery::AfterTheTurn),
            Key::Ctrl('s') => self.submit(Delivery::IntoTheTurn),
            Key::Esc => self.escape(armed),
            Key::Ctrl('c') => self.interrupt(armed),
            Key::Ctrl('g') => return Some(Errand::OpenEditor),
            Key::Ctrl('x') => self.armed = Some(Armed::Chord),
            Key::Ctrl('o') => self.slash(Slash::Output),
            _ => {}
        }
        None
    }

    fn act(&mut self, action: Action) {
        self.send_mode();
        self.actions.push_back(action);
    }

    fn send(&mut self, command: SessionCommand) {
        self.act(Action::Send { command });
    }

    fn slash(&mut self, command: Slash) {
        self.act(Action::Slash { command, arguments: String::new() });
    }

    fn cycle_mode(&mut self) {
        let mode = self.mode().next();
        self.next_mode = Some((mode, Some(Instant::now() + BYPASS_DELAY)));
        if mode != PermissionMode::BypassPermissions {
            self.send_mode();
        }
    }

    /// Sends the mode that Shift+Tab has reached, if that is still to do.
    pub(crate) fn send_mode(&mut self) {
        if let Some((mode, due)) = &mut self.next_mode
            && due.take().is_some()
        {
            self.actions
                .push_back(Action::Send { command: SessionCommand::Set { setting: Setting::Mode(*mode) } });
        }
    }

    /// Returns whether a menu has taken the key. A request's menu leaves words to the composer.
    fn offer_to_picker(&mut self, key: &Key) -> bool {
        let Some(picker) = self.pickers.last_mut() else { return false };
        let is_request = picker.menu.on_cancel.is_some();
        match (key, picker.has_keyboard) {
            (Key::Text(text) | Key::Paste(text), true) if is_request && text.parse::<u8>().is_err() => {
                picker.has_keyboard = false
            }
            (_, true) | (Key::Esc, false) => self.press_in_picker(key),
            (Key::Tab | Key::Up | Key::Down, false) => picker.has_keyboard = true,
            _ => {}
        }
        *key == Key::Esc || self.pickers.last().is_none_or(|picker| picker.has_keyboard)
    }

    fn press_in_picker(&mut self, key: &Key) {
        if self.modal == Modal::Interrupt && *key == Key::Ctrl('c') {
            return self.act(Action::Cancel);
        }
        match self.pickers.last_mut().map_or(Pick::Nothing, |picker| picker.press(key)) {
            Pick::Nothing => {}
            Pick::Search(action) | Pick::Chosen(action) => self.act(action),
            Pick::Show(shown) => self.transcript.show(parts::render(&shown, self.transcript.columns)),
            Pick::Cancelled => match self.pickers.pop().and_then(|picker| picker.menu.on_cancel) {
                Some(action) => self.act(action),
                None if self.modal == Modal::Interrupt => self.modal = Modal::None,
                None => {}
            },
        }
    }

    fn take_back(&mut self) {
        let Some(Queued { message, .. }) = self.status.standing.queue.pop() else { return };
        let unqueue = message.key.clone().map(|key| SessionCommand::Unqueue { key });
        self.act(Action::Edit { command: unqueue, message });
    }

    fn submit(&mut self, if_busy: Delivery) {
        // Only a request that the person has been shown can be answered.
        let is_free = match self.open_request() {
            Some((_, Request::Question { .. })) => true,
            Some(_) => matches!(self.modal, Modal::Replying(_)),
            None => !self.is_busy() && self.status.standing.phase != Phase::WaitingForYou,
        };
        self.typed_at = (!is_free).then(Instant::now);
        let queue = self.status.standing.queue.clone();
        match self.composer.take() {
            Some(draft) if draft.text == "?" => self.slash(Slash::Help),
            Some(draft) => {
                if Slash::split(&draft.text).is_some() {
                    self.transcript.typed("› ", &draft.text);
                }
                self.act(Action::Submit {
                    message: draft,
                    delivery: if is_free { Delivery::Now } else { if_busy },
                });
            }
            None if self.is_busy() && if_busy == Delivery::IntoTheTurn => {
                queue.into_iter().for_each(|queued| {
                    self.send(SessionCommand::Queue(Queued { is_urgent: true, ..queued }))
                });
            }
            None if !self.is_busy() && self.open_request().is_none() => {
                queue.into_iter().take(1).for_each(|queued| self.send(SessionCommand::Say(queued.message)));
            }
            None => {}
        }
    }

    fn escape(&mut self, armed: Option<Armed>) {
        if self.is_busy() {
            self.send(SessionCommand::Stop);
        } else if matches!(self.modal, Modal::Replying(_)) {
            (self.modal, self.typed_at) = (Modal::None, None);
        } else if armed == Some(Armed::Rewind) {
            self.slash(Slash::Rewind);
        } else if self.composer.is_empty() {
            self.armed = Some(Armed::Rewind);
        }
    }

    fn interrupt(&mut self, armed: Option<Armed>) {
        if self.is_busy() {
            let choices = vec![
                Choice::new(
                    "Stop",
                    "keep the work so far and return to the prompt",
                    Action::Send { command: SessionCommand::Stop },
                ),
                Choice::new("Cancel", "end it at once and exit; so does Ctrl+C", Action::Cancel),
            ];
            let menu = Menu { title: "Interrupt".to_owned(), choices, ..Menu::default() };
            (self.modal, self.pickers) = (Modal::Interrupt, vec![Picker::new(menu)]);
        } else if !self.composer.is_empty() {
            self.composer.clear();
        } else if armed == Some(Armed::Exit) {
            self.slash(Slash::Exit);
        } else {
            self.armed = Some(Armed::Exit);
        }
    }
}
