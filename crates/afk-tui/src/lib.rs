//! The REPL. It turns keys into actions for an [`OpenSession`](afk_daemon::OpenSession), and draws what comes back.
//!
//! Finished lines are printed once, into the terminal's own scrollback. Only the few lines below them, which hold
//! the work in progress and the composer, are ever redrawn.

mod composer;
mod diff;
mod editor;
mod external;
mod highlight;
mod history;
mod input;
mod keys;
mod line;
mod look;
mod markdown;
mod news;
mod parts;
mod picker;
mod repl;
mod screen;
mod signals;
mod terminal;
mod transcript;
mod view;

pub use repl::{Ending, ReplError, run};
