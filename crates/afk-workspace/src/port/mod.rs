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
        let share = self.in_turn(|| self.share(Errand::Hold, None));
        self.keep(Errand::Hold, share.ok());
    }

    /// For the hub: makes `wanted` the console's address, and returns the socket that listens there. Its callers are
    /// this process's to answer until it ends.
    pub fn claim(self, wanted: SocketAddr) -> io::Result<TcpListener> {
        let (earlier, deadline) = (self.address(), Instant::now() + PATIENCE);
        let mut share = self.in_turn(|| self.share(Errand::Serve, self.move_to(wanted)?));
        while share.as_ref().is_err_and(|error| error.kind() == ErrorKind::AddrInUse)
            && self.address() == Some(wanted)
            && Instant::now() < deadline
        {
            thread::sleep(Duration::from_millis(10));
            share = self.in_turn(|| self.share(Errand::Serve, None));
        }
        if let (Err(_), Some(earlier)) = (&share, earlier) {
            self.in_turn(|| self.note(earlier))?;
        }
        let share = share?;
        let listener = share.sockets.listener.try_clone()?;
        self.keep(Errand::Serve, Some(share));
        Ok(listener)
    }

    /// Goes back to the porter whenever that ends, with the sockets if they are still the right ones.
    fn keep(self, errand: Errand, mut share: Option<Share>) {
        thread::spawn(move || {
            loop {
                let held = match share {
                    Some(Share { sockets, mut line }) => {
                        let _ = line.set_read_timeout(None).and_then(|()| line.read_to_end(&mut Vec::new()));
                        Some(sockets).filter(|sockets| sockets.listener.local_addr().ok() == self.address())
                    }
                    // Some other program has the port, for now.
                    None => {
                        thread::sleep(Duration::from_millis(100));
                        None
                    }
                };
                share = self.in_turn(|| self.share(errand, held)).ok();
            }
        });
    }

    fn note(&self, address: SocketAddr) -> io::Result<()> {
        let draft = self.path.join("draft");
        fs::write(&draft, address.to_string()).and_then(|()| fs::rename(&draft, self.path.join(ADDRESS)))
    }

    /// Returns the new sockets, unless they can be made only once the others have let go of the old ones.
    fn move_to(&self, wanted: SocketAddr) -> io::Result<Option<Sockets>> {
        let sockets = match self.address() {
            Some(old) if old == wanted => return Ok(None),
            Some(old) if old.port() == wanted.port() => TcpListener::bind((wanted.ip(), 0)).map(|_| None)?,
            _ => Some(Sockets::bind(wanted)?),
        };
        let address = sockets.as_ref().map_or(Ok(wanted), |sockets| sockets.listener.local_addr())?;
        self.note(address)?;
        let _ = self.call(Errand::Dismiss).and_then(|mut line| line.read_to_end(&mut Vec::new()));
        Ok(sockets)
    }

    /// With no porter, one is started, on the sockets that are `held` if there are any.
    fn share(&self, errand: Errand, held: Option<Sockets>) -> io::Result<Share> {
        let ask = || {
            let line = self.call(errand)?;
            Ok(Share { sockets: Sockets::receive(&line)?, line })
        };
        ask().or_else(|error: io::Error| {
            // One that is only slow is still there, and beside a second it would turn the hub's callers away.
            if error.kind() == ErrorKind::WouldBlock {
                return Err(error);
            }
            let sockets = match held {
                Some(sockets) => sockets,
                None => Sockets::bind(self.address().ok_or(ErrorKind::NotFound)?)?,
            };
            let _ = fs::remove_file(self.door());
            porter::start(&self.afk, sockets, UnixListener::bind(self.door())?, &self.path)?;
            ask()
        })
    }

    fn call(&self, errand: Errand) -> io::Result<UnixStream> {
        let mut line = UnixStream::connect(self.door())?;
        // A porter that someone has suspended must not hang every start of afk.
        line.set_read_timeout(Some(Duration::from_secs(10)))?;
        line.write_all(&[errand as u8]).map(|()| line)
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
