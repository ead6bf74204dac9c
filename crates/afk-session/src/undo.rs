//! Snapshots around a turn, and telling the session's changes from those that someone else made meanwhile.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use afk_protocol::{Author, PermissionMode, SessionEvent, TreeId};
use afk_store::StoreError;
use afk_workspace::WorkspaceError;
use afk_workspace::git::Snapshots;
use rustix::time::{ClockId, clock_gettime};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use crate::{Halt, Session};

/// Starting git takes this thread for a moment, which the first request must not wait for.
const HEAD_START: Duration = Duration::from_millis(50);
/// Files are stamped from this clock, which lags the exact one.
#[cfg(target_os = "linux")]
const FILE_CLOCK: ClockId = ClockId::RealtimeCoarse;
#[cfg(not(target_os = "linux"))]
const FILE_CLOCK: ClockId = ClockId::Realtime;

/// Seconds and nanoseconds.
type Moment = (i64, i64);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Timing {
    /// While the model thinks, so that the first writing tool seldom waits.
    BesideTheRequest,
    /// For a process that may exit as soon as the model has answered.
    WhenNeeded,
}

pub struct Undo {
    snapshots: Source,
    timing: Timing,
    taking: Option<Taking>,
    /// Absent while no snapshot of this process's is open.
    traces: Option<Traces>,
    has_failed: bool,
}

type Opened = Result<Snapshots, String>;

/// Finding git takes a moment, so it is left until a snapshot is due.
#[derive(Clone)]
pub(crate) struct Source(Arc<LazyLock<Opened, Box<dyn FnOnce() -> Opened + Send>>>);

impl Source {
    pub(crate) fn get(&self) -> Result<&Snapshots, WorkspaceError> {
        self.0.as_ref().as_ref().map_err(|reason| WorkspaceError::Refused(reason.clone()))
    }
}

struct Taking {
    task: AbortOnDropHandle<(Moment, Result<TreeId, WorkspaceError>)>,
    is_needed: CancellationToken,
}

/// When the session's tools were at work, since the snapshot.
#[derive(Default)]
struct Traces {
    snapshot: Moment,
    commands: Vec<RangeInclusive<Moment>>,
    /// The stamp that a file tool left on each file.
    written: HashMap<PathBuf, Moment>,
    /// The files that someone else had changed when a file tool came to them.
    shared: HashSet<PathBuf>,
}

impl Traces {
    fn is_ours(&self, path: &Path, stamp: Moment) -> bool {
        // Some file systems keep only whole seconds.
        let covers = |span: &RangeInclusive<Moment>| span.contains(&stamp) || stamp == (span.start().0, 0);
        self.written.get(path) == Some(&stamp) || self.commands.iter().any(covers)
    }

    fn author(&self, path: &Path) -> Author {
        let is_ours = stamp(path).map_or(!self.commands.is_empty(), |stamp| self.is_ours(path, stamp));
        match (is_ours, self.written.contains_key(path)) {
            (true, _) if !self.shared.contains(path) => Author::Session,
            (false, false) => Author::Other,
            _ => Author::Both,
        }
    }
}

/// A tool call that may change files, from its start.
pub(crate) struct Writing {
    started: Moment,
    /// Absent for a command, which may change any.
    file: Option<PathBuf>,
}

impl Undo {
    /// `open` is not called until the first snapshot is taken.
    pub fn new(
        open: impl FnOnce() -> Result<Snapshots, WorkspaceError> + Send + 'static,
        timing: Timing,
    ) -> Self {
        let open: Box<dyn FnOnce() -> Opened + Send> = Box::new(|| open().map_err(|error| error.to_string()));
        Self {
            snapshots: Source(Arc::new(LazyLock::new(open))),
            timing,
            taking: None,
            traces: None,
            has_failed: false,
        }
    }

    pub(crate) fn snapshots(&self) -> Source {
        self.snapshots.clone()
    }

    /// One that an earlier turn never needed is out of date, but its work is not wasted: this one builds on it.
    fn start(&mut self) -> &mut Taking {
        let (snapshots, earlier, is_needed) =
            (self.snapshots(), self.taking.take(), CancellationToken::new());
        let need = is_needed.clone();
        let task = AbortOnDropHandle::new(tokio::spawn(async move {
            if let Some(earlier) = earlier {
                earlier.is_needed.cancel();
                let _ = earlier.task.await;
            }
            need.run_until_cancelled(tokio::time::sleep(HEAD_START)).await;
            (now(ClockId::Realtime), async { snapshots.get()?.take().await }.await)
        }));
        self.taking.insert(Taking { task, is_needed })
    }
}

impl Session {
    pub(crate) fn expect_changes(&mut self) {
        let may_write = self.standing().mode != PermissionMode::Plan;
        if let Some(undo) = self.undo.as_mut().filter(|undo| !undo.has_failed) {
            match may_write && undo.timing == Timing::BesideTheRequest {
                true => drop(undo.start()),
                false => undo.taking = None,
            }
        }
    }

    /// Waits for the turn's snapshot. `file` is the one that the call will write, if it writes only one.
    pub(crate) async fn begin_writing(&mut self, file: Option<PathBuf>) -> Result<Writing, Halt> {
        let is_due = self.standing().snapshot.is_none() && self.standing().mode != PermissionMode::Plan;
        if let Some(undo) = self.undo.as_mut().filter(|undo| is_due && !undo.has_failed) {
            let taking = match &mut undo.taking {
                Some(taking) => taking,
                None => undo.start(),
            };
            taking.is_needed.cancel();
            let taken = self.desk.attend(&mut taking.task).await?;
            undo.taking = None;
            match taken.map_err(Halt::failed)? {
                (snapshot, Ok(tree)) => {
                    undo.traces = Some(Traces { snapshot, ..Traces::default() });
                    self.record(SessionEvent::Snapshotted { tree }).await?;
                }
                (_, Err(error)) => {
                    undo.has_failed = true;
                    self.warn(format!("Changes to this folder cannot be rewound: {error}")).await?;
                }
            }
        }

        let file = file.map(real);
        if let (Some(traces), Some(file)) = (self.traces(), &file)
            && stamp(file).is_some_and(|stamp| stamp > traces.snapshot && !traces.is_ours(file, stamp))
        {
            traces.shared.insert(file.clone());
        }
        Ok(Writing { started: now(FILE_CLOCK), file })
    }

    pub(crate) fn end_writing(&mut self, writing: Writing, has_written: bool) {
        let Some(traces) = self.traces() else { return };
        match writing.file.map(real) {
            Some(file) => {
                traces.written.extend(stamp(&file).filter(|_| has_written).map(|stamp| (file, stamp)))
            }
            None => traces.commands.push(writing.started..=now(ClockId::Realtime)),
        }
    }

    fn traces(&mut self) -> Option<&mut Traces> {
        self.undo.as_mut()?.traces.as_mut()
    }

    /// Records what has changed since the open snapshot, if there is one. After a crash nobody knows by whom.
    pub(crate) async fn conclude_snapshot(&mut self) -> Result<(), StoreError> {
        let (Some(before), Some(undo)) = (self.desk.standing.snapshot.clone(), &mut self.undo) else {
            return Ok(());
        };
        let (snapshots, traces) = (undo.snapshots(), undo.traces.take());
        let compare = async {
            let snapshots = snapshots.get()?;
            let tree = snapshots.take().await?;
            let mut edits = snapshots.edits(&before, &tree).await?;
            for edit in &mut edits {
                edit.by = traces
                    .as_ref()
                    .map_or(Author::Both, |traces| traces.author(&snapshots.root().join(&edit.path)));
            }
            Ok::<_, WorkspaceError>((edits, tree))
        };
        let (edits, tree) = match compare.await {
            Ok(compared) => compared,
            Err(error) => {
                self.warn(format!("This turn's changes cannot be rewound: {error}")).await?;
                (Vec::new(), before)
            }
        };
        self.record(SessionEvent::FilesChanged { tree, edits }).await
    }
}

fn now(clock: ClockId) -> Moment {
    let time = clock_gettime(clock);
    (time.tv_sec, time.tv_nsec)
}

/// When the file last changed in any way. Unlike its modification time, no program can set this.
fn stamp(path: &Path) -> Option<Moment> {
    path.symlink_metadata().ok().map(|metadata| (metadata.ctime(), metadata.ctime_nsec()))
}

fn real(path: PathBuf) -> PathBuf {
    path.canonicalize().unwrap_or(path)
}
