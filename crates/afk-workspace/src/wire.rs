//! What an owner and its warden say to each other: length-prefixed frames on one socket.
//!
//! Both ends are always the same build of afk, so this is not a stored or versioned format.

use std::fmt;
use std::io::{self, Read};
use std::path::PathBuf;
use std::time::Duration;

use afk_protocol::{ContentHash, Exit};
use bytes::Bytes;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio_util::codec::LengthDelimitedCodec;

use crate::Output;
use crate::sandbox::{Confinement, Furnishing};
use crate::warden::Guarded;

const MAX_FRAME_BYTES: usize = 64 << 20;

/// The first frame, where a keeper stands between the owner and the warden.
#[derive(Serialize, Deserialize)]
pub(crate) struct KeeperSetup {
    /// The command line that starts the warden.
    pub warden: Vec<PathBuf>,
    /// A folder to make now and remove at the end.
    pub temp: Option<PathBuf>,
    pub guarded: Option<Guarded>,
}

/// The warden's first frame. It answers with [`Reply::Done`] under id 0 once it is confined.
#[derive(Serialize, Deserialize)]
pub(crate) struct Setup {
    pub confinement: Confinement,
    pub workdir: PathBuf,
    pub env: Vec<(String, String)>,
    pub guarded: Option<Guarded>,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Request {
    Furnish(Furnishing),
    Start {
        job: JobId,
        argv: Vec<String>,
        wait: Wait,
    },
    /// A program to talk with. Its input and output come as handles, and its errors are the job's output.
    Spawn {
        job: JobId,
        argv: Vec<String>,
        env: Vec<(String, String)>,
    },
    /// A port on the workspace's loopback, which comes as a handle.
    Listen,
    /// The reply is what was undone since the last one.
    Mind(Moment),
    Wait {
        job: JobId,
        wait: Wait,
    },
    /// The end of the output of the job that is waited for, which stays to be read.
    Peek,
    /// Ends every wait now, killing what its deadline would have killed.
    Interrupt,
    Resolve {
        path: PathBuf,
    },
    Read {
        path: PathBuf,
    },
    /// Writes only if the file is still as `expected`, where `None` means absent.
    Write {
        path: PathBuf,
        content: Bytes,
        expected: Option<ContentHash>,
    },
    Search {
        search: Search,
        excludes: String,
    },
    /// Ends every process. The reply is what was undone since the last progress.
    Finish,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Reply {
    Done,
    /// So many came with this frame.
    Handles(usize),
    Progress(Progress),
    Tail(String),
    Path(PathBuf),
    Content(Option<Bytes>),
    Found(Found),
    Undone(Vec<Undone>),
}

/// Where a program that starts commands of its own stands, so that guarded files can be put back after those.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Moment {
    TurnBegins,
    CallEnded,
    TurnEnded,
}

/// A reply under its request's id, or why there is none.
pub(crate) type Answer = (u64, Result<Reply, String>);

pub type JobId = u64;

/// How long to wait for a job, and what becomes of it if it is not done by then.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Wait {
    ThenLeave(Duration),
    ThenKill(Duration),
    KillNow,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Progress {
    pub job: JobId,
    /// Standard output and error as one stream, since the job's last progress.
    pub output: Output,
    /// Absent while the command runs.
    pub exit: Option<Exit>,
    /// The command has ended, and something that it started has not.
    pub lingers: bool,
    pub undone: Vec<Undone>,
}

/// A protected file that was changed and has been put back.
#[derive(Debug, Serialize, Deserialize)]
pub struct Undone {
    pub path: PathBuf,
    /// A copy of what was displaced, in case the change was a person's.
    pub copy: Option<PathBuf>,
}

impl fmt::Display for Undone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "a change to {} could have run a program outside the sandbox, and was undone",
            self.path.display()
        )?;
        self.copy.iter().try_for_each(|copy| write!(f, "; the changed file is kept at {}", copy.display()))
    }
}

#[derive(Serialize, Deserialize)]
pub struct Search {
    pub top: PathBuf,
    /// Only files that match this glob.
    pub glob: Option<String>,
    /// Absent to list files without reading them.
    pub query: Option<Query>,
    pub skip: Vec<PathBuf>,
    pub limit: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Query {
    pub regex: String,
    pub ignore_case: bool,
    pub context: usize,
}

/// The first results in the order of their paths.
#[derive(Default, Serialize, Deserialize)]
pub struct Found {
    pub files: Vec<(PathBuf, Vec<Hit>)>,
    pub total_files: u64,
    pub is_partial: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Hit {
    pub line: u64,
    pub text: String,
    pub is_context: bool,
}

pub(crate) fn codec() -> LengthDelimitedCodec {
    LengthDelimitedCodec::builder().max_frame_length(MAX_FRAME_BYTES).new_codec()
}

/// A whole frame, with its length.
pub(crate) fn frame(message: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut frame = vec![0; 4];
    postcard::to_extend(message, &mut frame).map_err(io::Error::other)?;
    let length = frame.len() - 4;
    if length > MAX_FRAME_BYTES {
        return Err(io::Error::other("larger than the limit of 64 MiB"));
    }
    frame[..4].copy_from_slice(&(length as u32).to_be_bytes());
    Ok(frame)
}

pub(crate) fn parse<T: DeserializeOwned>(body: &[u8]) -> io::Result<T> {
    postcard::from_bytes(body).map_err(io::Error::other)
}

/// Reads one frame and not a byte more, since the next may be for another process.
pub(crate) fn read_frame<T: DeserializeOwned>(mut from: impl Read) -> io::Result<T> {
    let mut length = [0; 4];
    from.read_exact(&mut length)?;
    let mut body = Vec::new();
    from.take(u32::from_be_bytes(length).into()).read_to_end(&mut body)?;
    parse(&body)
}
