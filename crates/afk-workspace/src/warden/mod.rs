//! The processes that afk starts from its own binary to run a workspace.
//!
//! ```text
//! owner ─ bwrap  ─ warden ─ commands      the warden is process 1 of the sandbox
//! owner ─ keeper ─ warden ─ commands      with any other backend, or none
//! ```
//!
//! The warden serves the owner's requests on the socket that is its standard input. However the owner dies, the
//! socket closes, and the warden ends every command and exits. Where a command could kill the warden, the keeper
//! stands outside the sandbox and cleans up after it.

mod family;
mod files;
mod git_config;
mod guard;
mod history;
mod jobs;
mod keeper;
mod search;

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::rc::Rc;

use futures_util::StreamExt;
use tokio::sync::mpsc;
use tokio::task::{LocalSet, spawn_blocking, spawn_local};
use tokio_util::codec::FramedRead;

pub use family::leave_parent;
pub(crate) use guard::Guarded;
use jobs::{Jobs, Talk};

use crate::handles;
use crate::port::porter::{self, PORTER};
use crate::wire::{self, Answer, Reply, Request, Setup};

pub(crate) const WARDEN: &str = "__warden";
pub(crate) const KEEPER: &str = "__keeper";

/// If afk's first argument names one of these processes, plays that part to its end.
pub fn play(first_argument: &str) -> Option<io::Result<()>> {
    let part = match first_argument {
        WARDEN => warden,
        KEEPER => keeper::keep,
        PORTER => return Some(porter::play()),
        _ => return None,
    };
    Some(io::stdin().as_fd().try_clone_to_owned().and_then(|socket| part(socket.into())))
}

fn warden(socket: UnixStream) -> io::Result<()> {
    let setup: Setup = wire::read_frame(&socket)?;
    family::become_head(c"warden")?;
    // Before any thread starts, since a restriction covers only the calling thread and those it starts later.
    setup.confinement.apply()?;

    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let jobs = Rc::new(Jobs::new(setup));
    let served = LocalSet::new().block_on(&runtime, serve(socket.try_clone()?, jobs.clone()));
    jobs.end_all();
    runtime.shutdown_background();
    served
}

async fn serve(socket: UnixStream, jobs: Rc<Jobs>) -> io::Result<()> {
    socket.set_nonblocking(true)?;
    let (reader, mut writer) = tokio::net::UnixStream::from_std(socket)?.into_split();
    spawn_local(jobs.clone().reap_forever()?);

    let (answers, mut outgoing) = mpsc::unbounded_channel::<(Answer, Vec<OwnedFd>)>();
    let _ = answers.send(((0, Ok(Reply::Done)), Vec::new()));
    spawn_local(async move {
        while let Some(((id, reply), passed)) = outgoing.recv().await {
            let frame = wire::frame(&(id, reply))
                .or_else(|error| wire::frame(&(id, Err::<Reply, _>(error.to_string()))));
            handles::send(&mut writer, &frame?, &passed).await?;
        }
        io::Result::Ok(())
    });

    let mut requests = FramedRead::new(reader, wire::codec());
    while let Some(Ok(body)) = requests.next().await {
        let (id, request): (u64, Request) = wire::parse(&body)?;
        let (jobs, answers) = (jobs.clone(), answers.clone());
        spawn_local(async move {
            let mut passed = Vec::new();
            let reply = handle(request, &jobs, &mut passed).await.map_err(|error| error.to_string());
            let _ = answers.send(((id, reply), passed));
        });
    }
    Ok(())
}

/// Writes are not awaited but done on this thread, so that the owner's death cannot leave one half done.
async fn handle(request: Request, jobs: &Jobs, passed: &mut Vec<OwnedFd>) -> io::Result<Reply> {
    Ok(match request {
        Request::Furnish(furnishing) => furnishing.install().map(|()| Reply::Done)?,
        Request::Start { job, argv, wait } => {
            jobs.start(job, &argv, None)?;
            Reply::Progress(jobs.wait(job, wait).await?)
        }
        Request::Spawn { job, argv, env } => {
            let ((input, to_it), (from_it, output)) = (io::pipe()?, io::pipe()?);
            jobs.start(job, &argv, Some(Talk { input, output, env }))?;
            passed.extend([to_it.into(), from_it.into()]);
            Reply::Handles(2)
        }
        Request::Listen => {
            passed.push(TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.into());
            Reply::Handles(1)
        }
        Request::Mind(moment) => Reply::Undone(jobs.mind(moment)),
        Request::Peek => Reply::Tail(jobs.peek()),
        Request::Interrupt => {
            jobs.interrupt();
            Reply::Done
        }
        Request::Wait { job, wait } => Reply::Progress(jobs.wait(job, wait).await?),
        Request::Resolve { path } => Reply::Path(files::resolve(&path)?),
        Request::Read { path } => Reply::Content(files::read(&path)?.map(Into::into)),
        Request::Write { path, .. } if jobs.guards(&path) => {
            return Err(io::Error::other("git or afk takes settings from it; ask the user to change it"));
        }
        Request::Write { path, content, expected } => {
            files::write(&path, &content, expected).map(|()| Reply::Done)?
        }
        Request::Search { search, excludes } => {
            Reply::Found(spawn_blocking(move || search::run(&search, &excludes)).await??)
        }
        Request::Finish => Reply::Undone(jobs.end_all()),
    })
}
