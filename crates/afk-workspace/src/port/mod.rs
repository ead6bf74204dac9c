//! Keeping the console's port out of an agent's hands.
//!
//! A browser trusts whatever answers on that port with its credentials, and a sandbox with a network may listen on any
//! port that is free. So the port is never free while a hub or an agent of this data folder runs: each of their
//! processes holds the same sockets, which they get from the [`porter`].

pub(crate) mod porter;
mod sockets;

use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpListener};
use std::os::fd::AsRawFd;
use std::os::unix::fs::DirBuilderExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use porter::Errand;
use sockets::Sockets;

const ADDRESS: &str = "address";
const DOOR: &str = "porter";
/// Each process that needs the port has a shared lock on this file.
const USERS: &str = "users";
/// For the others to let go of the port, or to replace a porter that was killed.
const PATIENCE: Duration = Duration::from_millis(500);

pub struct ConsolePort {
    path: PathBuf,
    /// Locked while a porter is looked for, started or dismissed.
    folder: File,
    afk: PathBuf,
    _use: File,
}

/// While this lasts, the porter leaves the port's callers to the hub.
pub struct Claim {
    _port: ConsolePort,
    _share: Share,
}

struct Share {
    sockets: Sockets,
    /// It closes when the porter ends.
    line: UnixStream,
}

impl ConsolePort {
    /// `afk` is the running binary, which also serves as the porter.
    pub fn of(data: &Path, afk: PathBuf) -> io::Result<Self> {
        let path = data.join("port");
        DirBuilder::new().recursive(true).mode(0o700).create(&path)?;
        let users = File::create(path.join(USERS))?;
        users.lock_shared()?;
        Ok(Self { folder: File::open(&path)?, path, afk, _use: users })
    }

    /// Where the console was last served.
    pub fn address(&self) -> Option<SocketAddr> {
        fs::read_to_string(self.path.join(ADDRESS)).ok()?.parse().ok()
    }

    /// For a process that runs agents: holds the port from now until the process ends.
    pub fn hold(self) {
        if self.address().is_none() {
            // The lock alone keeps the porter of a hub that starts later.
            return std::mem::forget(self);
        }
        let mut share = self.in_turn(|| self.share(Errand::Hold, None));
        thread::spawn(move || {
            loop {
                let held = match share {
                    Ok(Share { sockets, mut line }) => {
                        let _ = line.read_to_end(&mut Vec::new());
                        Some(sockets).filter(|sockets| sockets.listener.local_addr().ok() == self.address())
                    }
                    // Some other program has the port, for now.
                    Err(_) => {
                        thread::sleep(Duration::from_secs(1));
                        None
                    }
                };
                share = self.in_turn(|| self.share(Errand::Hold, held));
            }
        });
    }

    /// For the hub: makes `wanted` the console's address, and returns the socket that listens there.
    pub fn claim(self, wanted: SocketAddr) -> io::Result<(TcpListener, Claim)> {
        let mut share = self.in_turn(|| self.share(Errand::Serve, self.move_to(wanted)?));
        let deadline = Instant::now() + PATIENCE;
        while share.as_ref().is_err_and(|error| error.kind() == ErrorKind::AddrInUse)
            && self.address() == Some(wanted)
            && Instant::now() < deadline
        {
            thread::sleep(Duration::from_millis(10));
            share = self.in_turn(|| self.share(Errand::Serve, None));
        }
        let share = share?;
        Ok((share.sockets.listener.try_clone()?, Claim { _port: self, _share: share }))
    }

    /// The old address is given up only for one that can be had. Returns its sockets, if those are already made.
    fn move_to(&self, wanted: SocketAddr) -> io::Result<Option<Sockets>> {
        let sockets = match self.address() {
            Some(old) if old == wanted => return Ok(None),
            Some(old) if old.port() == wanted.port() => TcpListener::bind((wanted.ip(), 0)).map(|_| None)?,
            _ => Some(Sockets::bind(wanted)?),
        };
        let address = sockets.as_ref().map_or(Ok(wanted), |sockets| sockets.listener.local_addr())?;
        let (draft, kept) = (self.path.join("draft"), self.path.join(ADDRESS));
        fs::write(&draft, address.to_string()).and_then(|()| fs::rename(&draft, kept))?;
        if let Ok(mut line) = UnixStream::connect(self.door()) {
            let _ = line.write_all(&[Errand::Dismiss as u8]).and_then(|()| line.read_to_end(&mut Vec::new()));
        }
        Ok(sockets)
    }

    /// With no porter, one is started, on the sockets that are `held` if there are any.
    fn share(&self, errand: Errand, held: Option<Sockets>) -> io::Result<Share> {
        let ask = || {
            let mut line = UnixStream::connect(self.door())?;
            line.write_all(&[errand as u8])?;
            Ok(Share { sockets: Sockets::receive(&line)?, line })
        };
        ask().or_else(|_: io::Error| {
            let sockets = match held {
                Some(sockets) => sockets,
                None => Sockets::bind(self.address().ok_or(ErrorKind::NotFound)?)?,
            };
            let _ = fs::remove_file(self.door());
            porter::start(&self.afk, sockets, UnixListener::bind(self.door())?, &self.path)?;
            ask()
        })
    }

    fn in_turn<T>(&self, work: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
        self.folder.lock()?;
        let outcome = work();
        self.folder.unlock().and(outcome)
    }

    /// A socket's address is limited to about 100 bytes, which on Linux the open folder always meets.
    fn door(&self) -> PathBuf {
        let short = PathBuf::from(format!("/proc/self/fd/{}", self.folder.as_raw_fd()));
        if cfg!(target_os = "linux") { &short } else { &self.path }.join(DOOR)
    }
}
