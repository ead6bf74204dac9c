//! The signals that matter to a program that has the terminal.

use std::future::poll_fn;
use std::io;
use std::pin::pin;
use std::task::Poll;

use libc::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGWINCH, c_int};
use tokio::signal::unix::{self, SignalKind};

const HEARD: [c_int; 7] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGCONT, SIGWINCH];

pub(crate) enum Signal {
    End(u8),
    Suspend,
    Continued,
    Resized,
}

pub(crate) struct Signals(Vec<(c_int, unix::Signal)>);

impl Signals {
    pub(crate) fn listen() -> io::Result<Self> {
        let listen = |number| Ok((number, unix::signal(SignalKind::from_raw(number))?));
        Ok(Self(HEARD.into_iter().map(listen).collect::<io::Result<_>>()?))
    }

    async fn next_number(&mut self) -> c_int {
        poll_fn(|context| {
            let arrived = self
                .0
                .iter_mut()
                .find_map(|(number, signal)| signal.poll_recv(context).is_ready().then_some(*number));
            arrived.map_or(Poll::Pending, Poll::Ready)
        })
        .await
    }

    pub(crate) async fn next(&mut self) -> Signal {
        match self.next_number().await {
            SIGTSTP => Signal::Suspend,
            SIGCONT => Signal::Continued,
            SIGWINCH => Signal::Resized,
            number => Signal::End(number as u8),
        }
    }

    /// Awaits another program that has the terminal, whose Ctrl+C is not meant for afk. The error is a signal that is.
    pub(crate) async fn leaving_the_keyboard_to<T>(
        &mut self,
        program: impl Future<Output = T>,
    ) -> Result<T, u8> {
        let mut program = pin!(program);
        loop {
            tokio::select! {
                biased;
                number = self.next_number() => match number {
                    SIGHUP | SIGTERM => return Err(number as u8),
                    // The shell takes the terminal back only once afk has stopped too.
                    SIGTSTP => crate::terminal::stop(),
                    _ => {}
                },
                outcome = &mut program => return Ok(outcome),
            }
        }
    }
}
