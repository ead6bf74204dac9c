//! The owner's end of the line to a warden.

use std::collections::HashMap;
use std::io;
use std::os::fd::OwnedFd;
use std::process::Stdio;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytes::BytesMut;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::UnixStream;
use tokio::net::unix::{OwnedReadHalf, OwnedWriteHalf};
use tokio::process::{Child, Command};
use tokio::sync::{mpsc, oneshot};
use tokio_util::codec::Decoder;
use tokio_util::task::AbortOnDropHandle;

use crate::wire::{self, Answer, Reply, Request};
use crate::{WorkspaceError, handles};

/// Requests that await an answer. `None` once the warden is gone.
#[derive(Clone)]
struct Pending(Arc<Mutex<Option<Waiters>>>);

type Waiters = HashMap<u64, oneshot::Sender<Result<(Reply, Vec<OwnedFd>), String>>>;

impl Pending {
    fn lock(&self) -> MutexGuard<'_, Option<Waiters>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A running warden. Dropping this closes its socket, upon which it ends every process that it started.
pub(crate) struct Executor {
    outgoing: mpsc::UnboundedSender<Vec<u8>>,
    pending: Pending,
    next_id: AtomicU64,
    traffic: AbortOnDropHandle<()>,
    child: tokio::sync::Mutex<Child>,
}

impl Executor {
    /// Starts `launcher` with the socket as its standard input, sends `opening`, and waits until it is ready.
    pub(crate) async fn start(mut launcher: Command, opening: Vec<u8>) -> Result<Self, String> {
        let describe = |error: io::Error| error.to_string();
        let (ours, theirs) = std::os::unix::net::UnixStream::pair().map_err(describe)?;
        // In a group of its own, so that Ctrl+C reaches only the owner, which then closes the socket.
        launcher
            .stdin(OwnedFd::from(theirs))
            .stderr(Stdio::piped())
            .env_clear()
            .current_dir("/")
            .process_group(0);
        let child = launcher.spawn().map_err(describe)?;
        drop(launcher);

        ours.set_nonblocking(true).map_err(describe)?;
        let (reader, writer) = UnixStream::from_std(ours).map_err(describe)?.into_split();
        let (ready, is_ready) = oneshot::channel();
        let pending = Pending(Arc::new(Mutex::new(Some(HashMap::from([(0, ready)])))));
        let (outgoing, frames) = mpsc::unbounded_channel();
        let _ = outgoing.send(opening);

        let traffic = AbortOnDropHandle::new(tokio::spawn(carry(reader, writer, frames, pending.clone())));
        let executor = Self { outgoing, pending, next_id: AtomicU64::new(1), traffic, child: child.into() };
        match is_ready.await {
            Ok(Ok(_)) => Ok(executor),
            Ok(Err(problem)) => Err(problem),
            Err(_) => Err(executor.last_words().await),
        }
    }

    pub(crate) fn is_alive(&self) -> bool {
        self.pending.lock().is_some()
    }

    pub(crate) async fn request(&self, request: &Request) -> Result<Reply, WorkspaceError> {
        Ok(self.exchange(request).await?.0)
    }

    /// With the handles that came with the reply.
    pub(crate) async fn exchange(&self, request: &Request) -> Result<(Reply, Vec<OwnedFd>), WorkspaceError> {
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        let frame =
            wire::frame(&(id, request)).map_err(|error| WorkspaceError::Refused(error.to_string()))?;
        let (sender, answer) = oneshot::channel();
        if let Some(waiters) = self.pending.lock().as_mut() {
            waiters.insert(id, sender);
            let _ = self.outgoing.send(frame);
        } else {
            drop(sender);
        }
        match answer.await {
            Ok(reply) => reply.map_err(WorkspaceError::Refused),
            Err(_) => Err(WorkspaceError::Gone(format!(" ({})", self.last_words().await))),
        }
    }

    /// Returns once every process of the workspace has ended.
    pub(crate) async fn close(&self) {
        self.traffic.abort();
        self.pending.lock().take();
        let _ = self.child.lock().await.wait().await;
    }

    async fn last_words(&self) -> String {
        let mut child = self.child.lock().await;
        let mut words = Vec::new();
        if let Some(stderr) = child.stderr.take() {
            let _ = stderr.take(4096).read_to_end(&mut words).await;
        }
        match (String::from_utf8_lossy(&words).trim(), child.wait().await) {
            ("", Ok(status)) => status.to_string(),
            (words, _) => words.to_owned(),
        }
    }
}

async fn carry(
    reader: OwnedReadHalf,
    mut writer: OwnedWriteHalf,
    mut frames: mpsc::UnboundedReceiver<Vec<u8>>,
    pending: Pending,
) {
    let sending = async {
        while let Some(frame) = frames.recv().await {
            // If the warden is gone, its last answer may still wait to be read.
            let _ = writer.write_all(&frame).await;
        }
    };
    let receiving = async {
        let (mut codec, mut unread, mut passed) = (wire::codec(), BytesMut::new(), Vec::new());
        let mut chunk = vec![0; 16 << 10];
        loop {
            let Some(body) = codec.decode(&mut unread).ok()? else {
                let length = handles::receive(reader.as_ref(), &mut chunk, &mut passed).await.ok();
                unread.extend_from_slice(&chunk[..length.filter(|length| *length > 0)?]);
                continue;
            };
            let (id, reply): Answer = wire::parse(&body).ok()?;
            let count = if let Ok(Reply::Handles(count)) = reply { count.min(passed.len()) } else { 0 };
            let handles = passed.drain(..count).collect();
            if let Some(waiter) = pending.lock().as_mut().and_then(|waiters| waiters.remove(&id)) {
                let _ = waiter.send(reply.map(|reply| (reply, handles)));
            }
        }
    };
    tokio::select! {
        () = sending => {}
        None::<()> = receiving => {}
    }
    pending.lock().take();
}
