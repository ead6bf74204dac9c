//! Passing open files and sockets from a warden to its owner, beside the frames.
//!
//! A socket that is made inside a sandbox belongs to that sandbox's network, wherever it is then used.

use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage,
    SendFlags, recvmsg, sendmsg,
};
use tokio::io::{AsyncWriteExt, Interest};
use tokio::net::UnixStream;
use tokio::net::unix::OwnedWriteHalf;

const SPACE: usize = rustix::cmsg_space!(ScmRights(2));
#[cfg(target_os = "linux")]
const ON_RECEIVING: RecvFlags = RecvFlags::CMSG_CLOEXEC;
#[cfg(not(target_os = "linux"))]
const ON_RECEIVING: RecvFlags = RecvFlags::empty();

/// The handles arrive no later than the frame's first byte.
pub(crate) async fn send(writer: &mut OwnedWriteHalf, frame: &[u8], handles: &[OwnedFd]) -> io::Result<()> {
    let (socket, mut sent): (&UnixStream, _) = (writer.as_ref(), 0);
    if !handles.is_empty() {
        let handles: Vec<BorrowedFd<'_>> = handles.iter().map(AsFd::as_fd).collect();
        let attempt = || {
            let mut space = [MaybeUninit::uninit(); SPACE];
            let mut control = SendAncillaryBuffer::new(&mut space);
            control.push(SendAncillaryMessage::ScmRights(&handles));
            Ok(sendmsg(socket, &[IoSlice::new(frame)], &mut control, SendFlags::empty())?)
        };
        sent = socket.async_io(Interest::WRITABLE, attempt).await?;
    }
    writer.write_all(&frame[sent..]).await
}

/// Like a read, which also adds any handles that came to `handles`.
pub(crate) async fn receive(
    socket: &UnixStream,
    chunk: &mut [u8],
    handles: &mut Vec<OwnedFd>,
) -> io::Result<usize> {
    let attempt = || {
        let mut space = [MaybeUninit::uninit(); SPACE];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        let received = recvmsg(socket, &mut [IoSliceMut::new(chunk)], &mut control, ON_RECEIVING)?;
        for message in control.drain() {
            if let RecvAncillaryMessage::ScmRights(passed) = message {
                handles.extend(passed);
            }
        }
        handles
            .iter()
            .try_for_each(|handle| rustix::io::fcntl_setfd(handle, rustix::io::FdFlags::CLOEXEC))?;
        Ok(received.bytes)
    };
    socket.async_io(Interest::READABLE, attempt).await
}
