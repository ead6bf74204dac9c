//! How the processes on one machine find, wake and watch each other.
//!
//! A process that holds a lease listens on a Unix socket in the data folder, which no sandbox can reach. A
//! refused connection proves it dead. The bytes on a connection mean only "look at the store again".

use std::fs::{self, File};
use std::io;
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use afk_protocol::random_name;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;

/// How often to look when there is no socket to wait on, because the holder is on another machine.
const REMOTE_INTERVAL: Duration = Duration::from_secs(1);

pub(crate) struct Presence {
    pub holder: String,
    /// Equal for two processes only if each can reach the other's socket.
    pub machine: String,
    folder: PathBuf,
    listener: OnceLock<AbortOnDropHandle<()>>,
    changed: watch::Sender<()>,
    nudged: watch::Sender<()>,
    /// Nothing is being done under any lease, so none need be renewed.
    pub is_resting: watch::Sender<bool>,
}

impl Presence {
    pub(crate) fn new(data: &Path) -> Self {
        let host = rustix::system::uname().nodename().to_string_lossy().into_owned();
        Self {
            holder: random_name(12),
            machine: format!("{host}:{}", data.display()),
            folder: data.join("live"),
            listener: OnceLock::new(),
            changed: watch::Sender::new(()),
            nudged: watch::Sender::new(()),
            is_resting: watch::Sender::new(false),
        }
    }

    /// Starts listening, unless this process already does. Returns whether it started now.
    pub(crate) fn appear(&self) -> io::Result<bool> {
        if self.listener.get().is_some() {
            return Ok(false);
        }
        fs::create_dir_all(&self.folder)?;
        let (_folder, address) = self.address(&self.holder)?;
        let listener = match UnixListener::bind(address) {
            Err(error) if error.kind() == io::ErrorKind::AddrInUse => return Ok(false),
            bound => bound?,
        };
        let serving = tokio::spawn(serve(listener, self.changed.clone(), self.nudged.clone()));
        Ok(self.listener.set(AbortOnDropHandle::new(serving)).is_ok())
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    /// A socket's address is limited to about 100 bytes. On Linux an open folder gives any path a short one.
    fn address(&self, holder: &str) -> io::Result<(File, PathBuf)> {
        let folder = File::open(&self.folder)?;
        let short = PathBuf::from(format!("/proc/self/fd/{}", folder.as_raw_fd()));
        let address = if cfg!(target_os = "linux") { short } else { self.folder.clone() }.join(holder);
        Ok((folder, address))
    }

    /// `None` if the holder is dead.
    pub(crate) async fn reach(&self, holder: &str) -> Option<Watch> {
        let connected = async {
            let (_folder, address) = self.address(holder)?;
            UnixStream::connect(address).await
        };
        match connected.await {
            Ok(stream) => Some(Watch { holder: holder.to_owned(), stream: Some(stream) }),
            Err(error)
                if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::ConnectionRefused) =>
            {
                let _ = fs::remove_file(self.folder.join(holder));
                None
            }
            // A full backlog, or no descriptor left: that says nothing about the holder.
            Err(_) => Some(Watch::remote(holder)),
        }
    }

    /// Wakes whoever watches this process.
    pub(crate) fn announce(&self) {
        self.changed.send_replace(());
    }

    pub(crate) fn nudges(&self) -> watch::Receiver<()> {
        self.nudged.subscribe()
    }
}

impl Drop for Presence {
    fn drop(&mut self) {
        if self.listener.get().is_some() {
            let _ = fs::remove_file(self.folder.join(&self.holder));
        }
    }
}

async fn serve(listener: UnixListener, changed: watch::Sender<()>, nudged: watch::Sender<()>) {
    let mut visitors = tokio::task::JoinSet::new();
    loop {
        tokio::select! {
            accepted = listener.accept() => match accepted {
                Ok((stream, _)) => drop(visitors.spawn(attend(stream, changed.subscribe(), nudged.clone()))),
                Err(_) => tokio::time::sleep(REMOTE_INTERVAL).await,
            },
            Some(_) = visitors.join_next() => {}
        }
    }
}

async fn attend(mut visitor: UnixStream, mut changed: watch::Receiver<()>, nudged: watch::Sender<()>) {
    // Something may have changed while the connection waited to be accepted.
    changed.mark_changed();
    let mut byte = [0];
    loop {
        tokio::select! {
            read = visitor.read(&mut byte) => match read {
                Ok(1..) => nudged.send_replace(()),
                _ => return,
            },
            // A visitor that has left may still have sent a nudge, so only reading ends the visit.
            Ok(()) = changed.changed() => drop(visitor.write_all(&[0]).await),
        }
    }
}

/// A line to the process that holds a lease.
pub struct Watch {
    pub(crate) holder: String,
    stream: Option<UnixStream>,
}

impl Watch {
    pub(crate) fn remote(holder: &str) -> Self {
        Self { holder: holder.to_owned(), stream: None }
    }

    /// Waits until the holder may have stored an event, released a lease or died.
    /// Returns false once this line is of no more use, and the holder must be looked up again.
    pub async fn changed(&mut self) -> bool {
        match &mut self.stream {
            Some(stream) => matches!(stream.read(&mut [0; 256]).await, Ok(1..)),
            None => {
                tokio::time::sleep(REMOTE_INTERVAL).await;
                false
            }
        }
    }

    pub(crate) async fn nudge(&mut self) {
        if let Some(stream) = &mut self.stream {
            let _ = stream.write_all(&[0]).await;
        }
    }
}
