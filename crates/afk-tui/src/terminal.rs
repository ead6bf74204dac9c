//! Taking the terminal, and giving it back however afk ends.
//!
//! Only raw mode and bracketed paste are turned on, and a shell resets both. So even `kill -9` leaves no hidden
//! cursor or keyboard protocol behind.

use std::io::{self, Write};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use rustix::stdio::{stdin, stdout};
use rustix::termios::{LocalModes, OptionalActions, Termios, tcgetattr, tcgetwinsize, tcsetattr};

const TAKE: &[u8] = b"\x1b[?2004h";
/// Also ends any frame that was cut short.
const GIVE_BACK: &[u8] = b"\x1b[?2004l\x1b[?2026l\x1b[?7h\x1b[m";
const FATAL_SIGNALS: [libc::c_int; 5] =
    [libc::SIGABRT, libc::SIGBUS, libc::SIGFPE, libc::SIGILL, libc::SIGSEGV];

/// A signal handler can reach nothing but statics.
static ORIGINAL: OnceLock<Termios> = OnceLock::new();
static IS_TAKEN: AtomicBool = AtomicBool::new(false);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Size {
    pub columns: usize,
    pub rows: usize,
}

pub(crate) struct Terminal(());

impl Terminal {
    pub(crate) fn take() -> io::Result<Self> {
        if ORIGINAL.set(tcgetattr(stdin())?).is_ok() {
            give_back_on_a_crash();
        }
        let terminal = Self(());
        terminal.take_again().map(|_| terminal)
    }

    /// Returns whether something else had the terminal meanwhile.
    pub(crate) fn take_again(&self) -> io::Result<bool> {
        let mut modes = tcgetattr(stdin())?;
        let was_lost = modes.local_modes.contains(LocalModes::ICANON);
        modes.make_raw();
        IS_TAKEN.store(true, Ordering::SeqCst);
        tcsetattr(stdin(), OptionalActions::Now, &modes)?;
        self.write(TAKE);
        Ok(was_lost)
    }

    pub(crate) fn give_back(&self) {
        give_back();
    }

    /// A terminal that has gone is noticed by reading from it.
    pub(crate) fn write(&self, bytes: &[u8]) {
        // Past the standard library's line buffer, which would send a frame in two pieces.
        struct Unbuffered;
        impl Write for Unbuffered {
            fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
                Ok(rustix::io::write(stdout(), bytes)?)
            }
            fn flush(&mut self) -> io::Result<()> {
                Ok(())
            }
        }
        let _ = Unbuffered.write_all(bytes);
    }

    pub(crate) fn size(&self) -> Size {
        match tcgetwinsize(stdout()).ok().filter(|size| size.ws_col > 0 && size.ws_row > 0) {
            Some(size) => Size { columns: size.ws_col.into(), rows: size.ws_row.into() },
            None => Size { columns: 80, rows: 24 },
        }
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        give_back();
    }
}

/// Stops as Ctrl+Z stops any program, and returns once the shell has continued it.
#[expect(unsafe_code, reason = "there is no safe way to have a signal's default effect")]
pub(crate) fn stop() {
    // SAFETY: the action that was read is put back unchanged, and the default needs no handler.
    unsafe {
        let (default, mut ours): (libc::sigaction, libc::sigaction) =
            (std::mem::zeroed(), std::mem::zeroed());
        libc::sigaction(libc::SIGTSTP, &default, &mut ours);
        libc::kill(0, libc::SIGTSTP);
        libc::sigaction(libc::SIGTSTP, &ours, std::ptr::null_mut());
    }
}

/// Makes only system calls, so it is safe in a signal handler.
fn give_back() {
    if let (true, Some(original)) = (IS_TAKEN.swap(false, Ordering::SeqCst), ORIGINAL.get()) {
        let _ = rustix::io::write(stdout(), GIVE_BACK);
        let _ = tcsetattr(stdin(), OptionalActions::Now, original);
    }
}

/// Leaves the composer's lines behind, so that what is printed next starts on a clean one.
fn abandon() {
    if IS_TAKEN.load(Ordering::SeqCst) {
        let _ = rustix::io::write(stdout(), b"\r\n\x1b[J");
    }
    give_back();
}

#[expect(unsafe_code, reason = "there is no safe way to handle a fatal signal")]
fn give_back_on_a_crash() {
    extern "C" fn on_signal(signal: libc::c_int) {
        abandon();
        // SAFETY: `raise` may be called in a handler. The default action is back, and ends the process.
        unsafe { libc::raise(signal) };
    }

    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        abandon();
        report(panic);
    }));
    for signal in FATAL_SIGNALS {
        // SAFETY: the handler only makes system calls, and all zeroes are a valid `sigaction`.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = on_signal as *const () as libc::sighandler_t;
            action.sa_flags = libc::SA_RESETHAND | libc::SA_ONSTACK;
            libc::sigaction(signal, &action, std::ptr::null_mut());
        }
    }
}
