//! How the processes on one machine find, wake and watch each other.
//!
//! A process that holds a lease listens on a Unix socket in the data folder, which no sandbox can reach. A
//! refused connection proves it dead. A visitor sends a line with the stream that it watches, or an empty one for
//! all, and any byte after that means "look in that stream's inbox". The holder sends its own name, and then a
//! line for each piece of news. A process that watches everything also keeps a door, at which each new holder calls.

use std::collections::HashMap;
use std::fs::{self, File};
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};
use std::time::Duration;
use std::{io, mem};

use afk_protocol::random_name;
use serde::Serialize;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::{Notify, watch};
use tokio::task::JoinSet;
use tokio_util::task::AbortOnDropHandle;

use crate::{News, Watch};

const DOOR: &str = ".door";
/// A visitor that falls further behind is told only that it has missed something.
const MAX_UNSENT_BYTES: usize = 4 << 20;

pub(crate) struct Presence {
    pub holder: String,
    /// Equal for two processes only if each can reach the other's socket.
    pub machine: String,
    folder: PathBuf,
    listener: OnceLock<AbortOnDropHandle<()>>,
    parlour: Arc<Parlour>,
    /// The leases under which something is being done. With none, none need be renewed.
    pub working: watch::Sender<i64>,
}

#[derive(Default)]
struct Parlour {
    visitors: Mutex<Vec<Weak<Visitor>>>,
    bells: Mutex<HashMap<String, watch::Sender<()>>>,
}

struct Visitor {
    /// Empty for every stream.
    stream: String,
    unsent: Mutex<Vec<u8>>,
    has_news: Notify,
}

pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Presence {
    pub(crate) fn new(data: &Path) -> Self {
        let host = rustix::system::uname().nodename().to_string_lossy().into_owned();
        Self {
            holder: random_name(12),
            machine: format!("{host}:{}", data.display()),
            folder: data.join("live"),
            listener: OnceLock::new(),
            parlour: Arc::default(),
            working: watch::Sender::new(0),
        }
    }

    /// Starts listening, unless this process already does. Returns whether it started now.
    pub(crate) fn appear(&self) -> io::Result<bool> {
        if self.listener.get().is_some() {
            return Ok(false);
        }
        let listener = match self.bind(&self.holder) {
            Err(error) if error.kind() == io::ErrorKind::AddrInUse => return Ok(false),
            bound => bound?,
        };
        let mut visits = JoinSet::new();
        for door in self.sockets().filter(|name| name.ends_with(DOOR)) {
            if let Ok(socket) = self.dial(&door) {
                // Admitted at once, so that it hears of this process's very first event.
                let visitor = self.parlour.admit(&self.holder, String::new());
                visits.spawn(self.parlour.clone().attend(BufReader::new(socket), visitor));
            }
        }
        let serving = tokio::spawn(self.parlour.clone().serve(listener, self.holder.clone(), visits));
        Ok(self.listener.set(AbortOnDropHandle::new(serving)).is_ok())
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    /// Where each process that appears from now on will call.
    pub(crate) fn open_door(&self) -> io::Result<UnixListener> {
        self.bind(&format!("{}{DOOR}", self.holder))
    }

    /// The processes that have appeared. Some may have died since.
    pub(crate) fn holders(&self) -> Vec<String> {
        self.sockets().filter(|name| !name.ends_with(DOOR)).collect()
    }

    fn sockets(&self) -> impl Iterator<Item = String> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().into_string().ok())
    }

    /// A socket's address is limited to about 100 bytes. On Linux an open folder gives any path a short one.
    fn address(&self, name: &str) -> io::Result<(File, PathBuf)> {
        let folder = File::open(&self.folder)?;
        let short = PathBuf::from(format!("/proc/self/fd/{}", folder.as_raw_fd()));
        let address = if cfg!(target_os = "linux") { short } else { self.folder.clone() }.join(name);
        Ok((folder, address))
    }

    fn bind(&self, name: &str) -> io::Result<UnixListener> {
        fs::create_dir_all(&self.folder)?;
        let (_folder, address) = self.address(name)?;
        UnixListener::bind(address)
    }

    /// Never waits, also not for a process that is suspended. The socket of a dead one is removed.
    fn dial(&self, name: &str) -> io::Result<UnixStream> {
        let (_folder, address) = self.address(name)?;
        let socket = mio::net::UnixStream::connect(address).inspect_err(|error| {
            if error.kind() == io::ErrorKind::ConnectionRefused {
                let _ = fs::remove_file(self.folder.join(name));
            }
        })?;
        UnixStream::from_std(socket.into())
    }

    /// `None` if the holder is dead.
    pub(crate) async fn reach(&self, holder: &str, stream: &str) -> Option<Watch> {
        match self.dial(holder) {
            Ok(mut socket) => {
                socket.write_all(format!("{stream}\n").as_bytes()).await.ok()?;
                Some(Watch::over(socket, holder))
            }
            Err(error)
                if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::ConnectionRefused) =>
            {
                None
            }
            // A full backlog, or no descriptor left: that says nothing about the holder.
            Err(_) => Some(Watch::remote(holder)),
        }
    }

    /// Tells whoever watches the stream. It never waits for them, and with nobody there it costs nothing.
    pub(crate) fn announce<D: Serialize>(&self, stream: &str, news: &News<D>) {
        let mut visitors = locked(&self.parlour.visitors);
        visitors.retain(|visitor| visitor.strong_count() > 0);
        let is_interested = |visitor: &Arc<Visitor>| visitor.stream.is_empty() || visitor.stream == stream;
        for visitor in visitors.iter().filter_map(Weak::upgrade).filter(is_interested) {
            let mut unsent = locked(&visitor.unsent);
            if unsent.len() > MAX_UNSENT_BYTES
                || serde_json::to_writer(&mut *unsent, &(stream, news)).is_err()
            {
                *unsent = Vec::new();
            }
            unsent.push(b'\n');
            visitor.has_news.notify_one();
        }
    }

    pub(crate) fn nudges(&self, stream: &str) -> watch::Receiver<()> {
        let mut bells = locked(&self.parlour.bells);
        bells.retain(|_, bell| !bell.is_closed());
        bells.entry(stream.to_owned()).or_default().subscribe()
    }

    /// Returns whether this process is the one that waits on the stream's inbox.
    pub(crate) fn nudge(&self, stream: &str) -> bool {
        self.parlour.ring(stream)
    }
}

impl Drop for Presence {
    fn drop(&mut self) {
        if self.listener.get().is_some() {
            let _ = fs::remove_file(self.folder.join(&self.holder));
        }
    }
}

impl Parlour {
    fn ring(&self, stream: &str) -> bool {
        locked(&self.bells).get(stream).is_some_and(|bell| bell.send(()).is_ok())
    }

    fn admit(&self, holder: &str, stream: String) -> Arc<Visitor> {
        let unsent = Mutex::new(format!("{holder}\n").into_bytes());
        let visitor = Arc::new(Visitor { stream, unsent, has_news: Notify::new() });
        visitor.has_news.notify_one();
        locked(&self.visitors).push(Arc::downgrade(&visitor));
        visitor
    }

    async fn serve(self: Arc<Self>, listener: UnixListener, holder: String, mut visits: JoinSet<()>) {
        loop {
            tokio::select! {
                accepted = listener.accept() => match accepted {
                    Ok((socket, _)) => drop(visits.spawn(self.clone().receive(socket, holder.clone()))),
                    Err(_) => tokio::time::sleep(Duration::from_secs(1)).await,
                },
                Some(_) = visits.join_next() => {}
            }
        }
    }

    async fn receive(self: Arc<Self>, socket: UnixStream, holder: String) {
        let (mut socket, mut stream) = (BufReader::new(socket), String::new());
        if socket.read_line(&mut stream).await.is_ok() && stream.pop() == Some('\n') {
            let visitor = self.admit(&holder, stream);
            self.attend(socket, visitor).await;
        }
    }

    async fn attend(self: Arc<Self>, mut socket: BufReader<UnixStream>, visitor: Arc<Visitor>) {
        let mut byte = [0];
        loop {
            tokio::select! {
                read = socket.read(&mut byte) => match read {
                    Ok(1..) => drop(self.ring(&visitor.stream)),
                    _ => return,
                },
                // A visitor that has left may still have sent a nudge, so only reading ends the visit.
                () = visitor.has_news.notified() => {
                    let unsent = mem::take(&mut *locked(&visitor.unsent));
                    let _ = socket.write_all(&unsent).await;
                }
            }
        }
    }
}
