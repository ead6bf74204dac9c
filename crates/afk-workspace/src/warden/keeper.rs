//! The process that outlives a warden and cleans up after it.

use std::fs::DirBuilder;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::DirBuilderExt;
use std::os::unix::net::UnixStream;
use std::process::Command;
use std::thread;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;
use rustix::process::{self, Pid, Signal, WaitOptions};

use super::family;
use super::guard::Guard;
use crate::remove_tree;
use crate::wire::{self, KeeperSetup};

/// How long a warden gets to finish by itself once its owner is gone.
const PATIENCE: Duration = Duration::from_secs(3);

pub(super) fn keep(socket: UnixStream) -> io::Result<()> {
    let setup: KeeperSetup = wire::read_frame(&socket)?;
    family::become_head(c"keeper")?;
    let guard = setup.guarded.map(Guard::new);
    if let Some(temp) = &setup.temp {
        DirBuilder::new().mode(0o700).create(temp)?;
    }

    let ended_well = run_warden(&setup.warden, socket);
    family::end_descendants();
    // A warden that ended well has done this, and knew better which changes were the user's own.
    if let (Some(mut guard), Ok(false)) = (guard, &ended_well) {
        guard.restore();
    }
    if let Some(temp) = &setup.temp {
        remove_tree(temp)?;
    }
    ended_well.map(drop)
}

fn run_warden(argv: &[std::path::PathBuf], socket: UnixStream) -> io::Result<bool> {
    let (program, arguments) = argv.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    let child = Command::new(program).args(arguments).stdin(OwnedFd::from(socket.try_clone()?)).spawn()?;
    let warden = Pid::from_child(&child);

    // A command may have stopped the warden, which then would never see the socket close.
    thread::spawn(move || {
        while poll(&mut [PollFd::new(&socket, PollFlags::HUP)], None) == Err(Errno::INTR) {}
        thread::sleep(PATIENCE);
        let _ = process::kill_process(warden, Signal::KILL);
    });

    loop {
        match process::wait(WaitOptions::empty()) {
            Ok(Some((pid, status))) if pid == warden => return Ok(status.exit_status() == Some(0)),
            Ok(_) | Err(Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
    }
}
