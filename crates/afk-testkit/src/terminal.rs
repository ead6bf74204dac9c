//! A program on a real pseudo-terminal, and the screen that a vt100 makes of its output.

use std::fs::File;
use std::io::{Read, Write};
use std::num::NonZeroU16;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command};
use std::sync::{Arc, Condvar, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use rustix::fs::{Mode, OFlags};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use rustix::termios::{LocalModes, Winsize, tcgetattr, tcsetwinsize};
use vt100::Parser;

use crate::processes::wait_until;

const PATIENCE: Duration = Duration::from_mins(1);
const SCROLLBACK: usize = 20_000;

/// What a terminal sends for the keys that have no character.
pub mod keys {
    pub const ENTER: &str = "\r";
    pub const ESC: &str = "\x1b";
    pub const TAB: &str = "\t";
    pub const SHIFT_TAB: &str = "\x1b[Z";
    pub const UP: &str = "\x1b[A";
    pub const DOWN: &str = "\x1b[B";

    pub fn ctrl(letter: char) -> String {
        char::from(letter as u8 & 0x1f).to_string()
    }

    pub fn paste(text: &str) -> String {
        format!("\x1b[200~{}\x1b[201~", text.replace('\n', "\r"))
    }
}

struct Shown {
    parser: Parser,
    bytes: Vec<u8>,
}

impl Shown {
    /// A frame can arrive in pieces, and says where it ends.
    fn is_mid_frame(&self) -> bool {
        let last = self.bytes.windows(8).rposition(|mark| mark.starts_with(b"\x1b[?2026"));
        last.is_some_and(|start| self.bytes[start + 7] == b'h')
    }
}

/// The program is killed if the test ends first.
pub struct Terminal {
    master: File,
    child: Child,
    shown: Arc<(Mutex<Shown>, Condvar)>,
    pub started: Instant,
}

impl Terminal {
    #[expect(unsafe_code, reason = "there is no safe way to give a child a controlling terminal")]
    pub fn start(mut command: Command, columns: u16, rows: u16) -> Self {
        let master = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
        rustix::io::fcntl_setfd(&master, rustix::io::FdFlags::CLOEXEC).unwrap();
        grantpt(&master).and_then(|()| unlockpt(&master)).unwrap();
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let slave = rustix::fs::open(ptsname(&master, Vec::new()).unwrap(), flags, Mode::empty()).unwrap();
        tcsetwinsize(&master, size(columns, rows)).unwrap();

        if command.get_envs().all(|(name, _)| name != "TERM") {
            command.env("TERM", "xterm-256color");
        }
        command.stdin(slave.try_clone().unwrap()).stdout(slave.try_clone().unwrap()).stderr(slave);
        let take_terminal = || {
            rustix::process::setsid()?;
            Ok(rustix::process::ioctl_tiocsctty(rustix::stdio::stdin())?)
        };
        // SAFETY: the closure only makes system calls.
        unsafe { command.pre_exec(take_terminal) };
        let (started, child) = (Instant::now(), command.spawn().unwrap());

        let shown = Shown { parser: Parser::new(cells(rows), cells(columns), SCROLLBACK), bytes: Vec::new() };
        let terminal =
            Self { master: master.into(), child, shown: Arc::new((shown.into(), Condvar::new())), started };
        terminal.listen();
        terminal
    }

    fn listen(&self) {
        let (mut master, shared) = (self.master.try_clone().unwrap(), self.shown.clone());
        thread::spawn(move || {
            let mut chunk = [0; 16 << 10];
            while let Ok(length @ 1..) = master.read(&mut chunk) {
                let Ok(mut shown) = shared.0.lock() else { return };
                shown.parser.process(&chunk[..length]);
                shown.bytes.extend(&chunk[..length]);
                // Some programs draw nothing until they are told where the cursor is, and what the terminal is.
                let (row, column) = shown.parser.screen().cursor_position();
                let position = format!("\x1b[{};{}R", row + 1, column + 1);
                for (query, answer) in [("\x1b[6n", position.as_str()), ("\x1b[c", "\x1b[?62c")] {
                    if chunk[..length].windows(query.len()).any(|part| part == query.as_bytes()) {
                        let _ = master.write_all(answer.as_bytes());
                    }
                }
                shared.1.notify_all();
            }
        });
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    pub fn press(&self, keys: impl AsRef<str>) -> &Self {
        (&self.master).write_all(keys.as_ref().as_bytes()).unwrap();
        self
    }

    /// Types the line, and Enter.
    pub fn say(&self, line: &str) -> &Self {
        self.press(format!("{line}\r"))
    }

    pub fn resize(&self, columns: u16, rows: u16) {
        let mut shown = self.shown.0.lock().unwrap();
        shown.parser.set_size(cells(rows), cells(columns));
        tcsetwinsize(&self.master, size(columns, rows)).unwrap();
    }

    /// Returns the screen once it is as `is_ready` wants it.
    #[track_caller]
    pub fn wait(&self, what: &str, is_ready: impl Fn(&str) -> bool) -> String {
        let is_waiting =
            |shown: &mut Shown| shown.is_mid_frame() || !is_ready(&shown.parser.screen().contents());
        let (shown, wait) =
            self.shown.1.wait_timeout_while(self.shown.0.lock().unwrap(), PATIENCE, is_waiting).unwrap();
        let screen = shown.parser.screen().contents();
        drop(shown);
        assert!(!wait.timed_out(), "the screen never {what}:\n{screen}");
        screen
    }

    #[track_caller]
    pub fn shows(&self, text: &str) -> &Self {
        self.wait(&format!("showed {text:?}"), |screen| screen.contains(text));
        self
    }

    #[track_caller]
    pub fn loses(&self, text: &str) -> &Self {
        self.wait(&format!("lost {text:?}"), |screen| !screen.contains(text));
        self
    }

    pub fn screen(&self) -> String {
        self.wait("finished its frame", |_| true)
    }

    /// Every row that has scrolled away, and then the screen.
    pub fn history(&self) -> Vec<String> {
        let mut screen = self.shown.0.lock().unwrap().parser.screen().clone();
        let (mut rows, columns) = (Vec::new(), screen.size().1.get());
        screen.set_scrollback(usize::MAX);
        for back in (1..=screen.scrollback()).rev() {
            screen.set_scrollback(back);
            rows.extend(screen.rows(0, columns).next());
        }
        screen.set_scrollback(0);
        rows.extend(screen.rows(0, columns));
        rows
    }

    /// The palette colour in which `text` starts, where it is first on screen.
    pub fn colour_of(&self, text: &str) -> Option<u8> {
        let screen = self.shown.0.lock().unwrap().parser.screen().clone();
        let column_in = |row: String| row.find(text).map(|place| row[..place].chars().count());
        let found = screen
            .rows(0, screen.size().1.get())
            .enumerate()
            .find_map(|(row, text)| Some((row, column_in(text)?)));
        let (row, column) = found.unwrap_or_else(|| panic!("{text:?} is not in:\n{}", screen.contents()));
        match screen.cell(row as u16, column as u16)?.fgcolor() {
            vt100::Color::Idx(index) => Some(index),
            _ => None,
        }
    }

    /// All that the program has written.
    pub fn output(&self) -> String {
        String::from_utf8_lossy(&self.shown.0.lock().unwrap().bytes).into_owned()
    }

    /// Whether it is as a program that reads lines expects to find it.
    pub fn is_sane(&self) -> bool {
        let shown = self.shown.0.lock().unwrap();
        let is_cooked =
            tcgetattr(&self.master).unwrap().local_modes.contains(LocalModes::ICANON | LocalModes::ECHO);
        let screen = shown.parser.screen();
        is_cooked && !screen.bracketed_paste() && !screen.hide_cursor() && !screen.alternate_screen()
    }

    /// The exit code as a shell would give it.
    pub fn exit_code(&mut self) -> i32 {
        wait_until("the program on the terminal has ended", || self.child.try_wait().unwrap().is_some());
        let status = self.child.wait().unwrap();
        status.code().unwrap_or_else(|| 128 + status.signal().unwrap())
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

fn cells(count: u16) -> NonZeroU16 {
    count.try_into().unwrap()
}

fn size(columns: u16, rows: u16) -> Winsize {
    Winsize { ws_row: rows, ws_col: columns, ws_xpixel: 0, ws_ypixel: 0 }
}
