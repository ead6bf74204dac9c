//! Keys, read from the terminal with no thread and no timer.

use std::io;
use std::os::fd::BorrowedFd;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use termina::event::{KeyCode, KeyEvent, Modifiers};
use termina::{Event, Parser};
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;

const ESC: u8 = 0x1b;

/// Emacs chords arrive as the key that does the same, where there is one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Key {
    Text(String),
    Paste(String),
    Ctrl(char),
    Alt(char),
    Enter,
    NewLine,
    Tab,
    BackTab,
    Esc,
    Backspace,
    Delete,
    DeleteWord,
    Up,
    Down,
    Left,
    Right,
    Home,
    End,
    PageUp,
    PageDown,
}

pub(crate) struct Input {
    terminal: AsyncFd<BorrowedFd<'static>>,
    parser: Parser,
    /// No sequence or paste is half read.
    is_between_keys: bool,
}

impl Input {
    #[expect(unsafe_code, reason = "there is no safe way to wait on a descriptor")]
    pub(crate) fn new() -> io::Result<Self> {
        // SAFETY: standard input stays open, and the same file, for as long as afk runs.
        let terminal =
            unsafe { AsyncFd::register_with_interest(rustix::stdio::stdin(), Interest::READABLE) }?;
        Ok(Self { terminal, parser: Parser::default(), is_between_keys: true })
    }

    /// Fails once the terminal is gone.
    pub(crate) async fn read(&mut self) -> io::Result<Vec<Key>> {
        let mut bytes = vec![0; 16 << 10];
        // The terminal stays blocking, since the shell shares it, so it is asked first whether it has anything.
        let read = |terminal: &BorrowedFd<'_>| match has_input(terminal) {
            true => Ok(rustix::io::read(terminal, &mut bytes[..])?),
            false => Err(io::ErrorKind::WouldBlock.into()),
        };
        match self.terminal.async_io(Interest::READABLE, read).await? {
            0 => Err(io::ErrorKind::UnexpectedEof.into()),
            length => Ok(self.decode(&bytes[..length])),
        }
    }

    fn decode(&mut self, bytes: &[u8]) -> Vec<Key> {
        let mut keys = Vec::new();
        for (place, byte) in bytes.iter().enumerate() {
            let is_followed = match (*byte, bytes.get(place + 1)) {
                // Alt with these would open a terminal's report, which swallows keys until its end.
                (ESC, Some(b']' | b'P')) if self.is_between_keys => continue,
                // Two quick presses of Esc are two keys, where the parser would see one.
                (ESC, Some(&ESC)) => false,
                (ESC, None) => has_input(self.terminal.get_ref()),
                _ => true,
            };
            self.parser.parse(&[*byte], is_followed);
            let event = self.parser.pop();
            self.is_between_keys = event.is_some();
            keys.extend(event.and_then(|event| match event {
                Event::Key(key) => translate(key),
                // Terminals send a line's end as the Enter key would.
                Event::Paste(text) => Some(Key::Paste(text.replace("\r\n", "\n").replace('\r', "\n"))),
                _ => None,
            }));
        }
        keys
    }
}

fn has_input(terminal: &BorrowedFd<'_>) -> bool {
    poll(&mut [PollFd::new(terminal, PollFlags::IN)], Some(&Timespec::default())).is_ok_and(|ready| ready > 0)
}

fn translate(KeyEvent { code, modifiers, .. }: KeyEvent) -> Option<Key> {
    let (is_ctrl, is_alt) = (modifiers.contains(Modifiers::CONTROL), modifiers.contains(Modifiers::ALT));
    Some(match code {
        KeyCode::Char(c) if is_ctrl => match c {
            'a' => Key::Home,
            'e' => Key::End,
            'b' => Key::Left,
            'f' => Key::Right,
            'p' => Key::Up,
            'n' => Key::Down,
            'h' => Key::Backspace,
            'j' => Key::NewLine,
            // What Ctrl+_ and Ctrl+/ send.
            '7' => Key::Ctrl('_'),
            c => Key::Ctrl(c),
        },
        KeyCode::Char(c) if is_alt => Key::Alt(c),
        KeyCode::Char(c) => Key::Text(c.to_string()),
        KeyCode::Enter if modifiers.is_empty() => Key::Enter,
        KeyCode::Enter => Key::NewLine,
        KeyCode::Tab if modifiers.contains(Modifiers::SHIFT) => Key::BackTab,
        KeyCode::Tab => Key::Tab,
        KeyCode::BackTab => Key::BackTab,
        KeyCode::Escape => Key::Esc,
        KeyCode::Backspace if is_alt || is_ctrl => Key::DeleteWord,
        KeyCode::Backspace => Key::Backspace,
        KeyCode::Delete => Key::Delete,
        KeyCode::Left if is_alt || is_ctrl => Key::Alt('b'),
        KeyCode::Right if is_alt || is_ctrl => Key::Alt('f'),
        KeyCode::Left => Key::Left,
        KeyCode::Right => Key::Right,
        KeyCode::Up => Key::Up,
        KeyCode::Down => Key::Down,
        KeyCode::Home => Key::Home,
        KeyCode::End => Key::End,
        KeyCode::PageUp => Key::PageUp,
        KeyCode::PageDown => Key::PageDown,
        _ => return None,
    })
}
