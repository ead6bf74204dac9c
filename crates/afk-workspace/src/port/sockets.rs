//! The sockets that occupy the console's port, and passing them to another process.

use std::io::{self, ErrorKind, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::net::{Ipv6Addr, SocketAddr, TcpListener};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;

use rustix::io::{FdFlags, fcntl_setfd, retry_on_intr};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage,
    SendFlags, recvmsg, sendmsg,
};
use tokio::net::TcpSocket;

#[cfg(target_os = "linux")]
const NOT_INHERITED: RecvFlags = RecvFlags::CMSG_CLOEXEC;
#[cfg(not(target_os = "linux"))]
const NOT_INHERITED: RecvFlags = RecvFlags::empty();

pub(super) struct Sockets {
    pub listener: TcpListener,
    /// Bound to the same port on `::1`, where browsers and tunnels try `localhost` first. It does not listen, so they
    /// go on to the listener. Where that address cannot be had, it is the listener again.
    pub twin: OwnedFd,
}

impl Sockets {
    pub(super) fn bind(address: SocketAddr) -> io::Result<Self> {
        let listener = TcpListener::bind(address)?;
        listener.set_nonblocking(true)?;
        // The standard library's backlog is too short for a few hundred streams that reconnect at once.
        rustix::net::listen(&listener, 1_024)?;
        let beside = SocketAddr::from((Ipv6Addr::LOCALHOST, listener.local_addr()?.port()));
        let twin = TcpSocket::new_v6().and_then(|twin| twin.bind(beside).map(|()| twin));
        let twin = twin.as_ref().map_or(listener.as_fd(), AsFd::as_fd).try_clone_to_owned()?;
        Ok(Self { listener, twin })
    }

    pub(super) fn send(&self, line: &UnixStream) -> io::Result<()> {
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(2))];
        let both = [self.listener.as_fd(), self.twin.as_fd()];
        let mut enclosed = SendAncillaryBuffer::new(&mut space);
        enclosed.push(SendAncillaryMessage::ScmRights(&both));
        sendmsg(line, &[IoSlice::new(&[0])], &mut enclosed, SendFlags::empty())?;
        Ok(())
    }

    pub(super) fn receive(line: &UnixStream) -> io::Result<Self> {
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(2))];
        let mut enclosed = RecvAncillaryBuffer::new(&mut space);
        retry_on_intr(|| recvmsg(line, &mut [IoSliceMut::new(&mut [0])], &mut enclosed, NOT_INHERITED))?;
        let Some(RecvAncillaryMessage::ScmRights(mut both)) = enclosed.drain().next() else {
            return Err(ErrorKind::UnexpectedEof.into());
        };
        let (listener, twin) = both.next().zip(both.next()).ok_or(ErrorKind::UnexpectedEof)?;
        fcntl_setfd(&listener, FdFlags::CLOEXEC).and_then(|()| fcntl_setfd(&twin, FdFlags::CLOEXEC))?;
        Ok(Self { listener: listener.into(), twin })
    }
}
