//! The process that hands the console's sockets to whoever needs it, and turns callers away while no hub serves.
//!
//! It is a process of its own so that it outlives a hub, and answers while a terminal's afk is suspended. It ends with
//! the last process that needs the port.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex, mpsc};
use std::thread;

use rustix::event::{PollFd, PollFlags, poll};

use super::{Sockets, USERS};
use crate::warden::leave_parent;

pub(crate) const PORTER: &str = "__porter";

/// The one byte that a visitor sends.
#[derive(Clone, Copy)]
pub(super) enum Errand {
    Hold,
    Serve,
    Dismiss,
}

pub(super) fn start(afk: &Path, sockets: Sockets, door: UnixListener, folder: &Path) -> io::Result<()> {
    let mut command = Command::new(afk);
    command.arg(PORTER).env_clear().current_dir(folder);
    command.stdin(OwnedFd::from(door)).stdout(OwnedFd::from(sockets.listener)).stderr(sockets.twin);
    let mut porter = command.spawn()?;
    thread::spawn(move || porter.wait());
    Ok(())
}

struct Porter {
    sockets: Sockets,
    /// Locked for as long as a hub serves.
    desk: Mutex<()>,
    leave: mpsc::Sender<()>,
}

pub(crate) fn play() -> io::Result<()> {
    leave_parent(c"porter")?;
    let door = UnixListener::from(io::stdin().as_fd().try_clone_to_owned()?);
    let listener = io::stdout().as_fd().try_clone_to_owned()?.into();
    let sockets = Sockets { listener, twin: io::stderr().as_fd().try_clone_to_owned()? };
    let (users, (leave, has_left)) = (File::open(USERS)?, mpsc::channel());
    let porter = Arc::new(Porter { sockets, desk: Mutex::new(()), leave: leave.clone() });

    // The lock is kept to the end, so that nobody comes to rely on a porter that is leaving.
    thread::spawn(move || users.lock().map(|()| (std::mem::forget(users), leave.send(()))));
    thread::spawn({
        let porter = porter.clone();
        move || porter.turn_callers_away()
    });
    thread::spawn(move || {
        for line in door.incoming().flatten() {
            let porter = porter.clone();
            thread::spawn(move || porter.attend(line));
        }
    });
    has_left.recv().map_err(io::Error::other)
}

impl Porter {
    /// Left to wait, a request would be carried out whenever a hub next starts.
    fn turn_callers_away(&self) {
        loop {
            let _ = poll(&mut [PollFd::new(&self.sockets.listener, PollFlags::IN)], None);
            let _no_hub = self.desk.lock();
            let _ = self.sockets.listener.accept();
        }
    }

    fn attend(&self, mut line: UnixStream) -> io::Result<()> {
        let mut errand = [0];
        line.read_exact(&mut errand)?;
        let _serving = (errand == [Errand::Serve as u8]).then(|| self.desk.lock());
        if errand == [Errand::Dismiss as u8] {
            self.leave.send(()).map_err(io::Error::other)?;
        } else {
            self.sockets.send(&line)?;
        }
        line.read_to_end(&mut Vec::new()).map(drop)
    }
}
