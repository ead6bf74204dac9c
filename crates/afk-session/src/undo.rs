//! The snapshots around a turn.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, SystemTime};

use afk_protocol::{Author, PermissionMode, SessionEvent, TreeId};
use afk_store::StoreError;
use afk_workspace::git::Snapshots;
use afk_workspace::{WorkspaceError, real_path};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use crate::traces::{Traces, Writing};
use crate::{Halt, Session};

/// Starting git takes this thread for a moment, which the first request must not wait for.
const HEAD_START: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Timing {
    /// While the model thinks, so that the first writing tool seldom waits.
    BesideTheRequest,
    /// For a process that may exit as soon as the model has answered, or that hosts many sessions.
    WhenNeeded,
}

pub struct Undo {
    snapshots: Source,
    timing: Timing,
    taking: Option<Taking>,
    /// Absent while no snapshot of this process's is open.
    traces: Option<Traces>,
    failure: Option<Failure>,
}

#[derive(PartialEq)]
enum Failure {
    ThisTurn,
    /// The folder is one that cannot have snapshots.
    ForGood,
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
    task: AbortOnDropHandle<(SystemTime, Result<TreeId, WorkspaceError>)>,
    is_needed: CancellationToken,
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
            failure: None,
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
            (SystemTime::now(), async { snapshots.get()?.take().await }.await)
        }));
        self.taking.insert(Taking { task, is_needed })
    }

    /// Whether someone else has changed what the next call may write, since the snapshot.
    async fn is_overtaken(&self, file: Option<&Path>) -> bool {
        let (Some(traces), Ok(snapshots)) = (&self.traces, self.snapshots.get()) else { return false };
        if file.is_some_and(|file| file.exists() && traces.is_foreign(file)) {
            return true;
        }
        traces.has_been_quiet()
            && snapshots.touched().await.is_ok_and(|paths| paths.iter().any(|path| traces.is_foreign(path)))
    }
}

impl Session {
    pub(crate) fn expect_changes(&mut self) {
        let may_write = self.standing().mode != PermissionMode::Plan;
        if let Some(undo) = self.undo.as_mut().filter(|undo| undo.failure != Some(Failure::ForGood)) {
            undo.failure = None;
            match may_write && undo.timing == Timing::BesideTheRequest {
                true => drop(undo.start()),
                false => undo.taking = None,
            }
        }
    }

    /// Waits for the turn's snapshot. `file` is the one that the call will write, if it writes only one.
    pub(crate) async fn begin_writing(&mut self, file: Option<PathBuf>) -> Result<Writing, Halt> {
        if self.standing().snapshot.is_none() && self.standing().mode != PermissionMode::Plan {
            self.await_snapshot().await?;
        }
        // Their change is recorded by itself first, so that the call's does not come to include it.
        let file = file.map(real_path);
        if let Some(undo) = &self.undo
            && undo.is_overtaken(file.as_deref()).await
        {
            self.conclude_snapshot().await?;
            self.await_snapshot().await?;
        }
        Ok(Writing::start(file))
    }

    async fn await_snapshot(&mut self) -> Result<(), Halt> {
        let Some(undo) = self.undo.as_mut().filter(|undo| undo.failure.is_none()) else { return Ok(()) };
        let taking = match &mut undo.taking {
            Some(taking) => taking,
            None => undo.start(),
        };
        taking.is_needed.cancel();
        let taken = self.desk.attend(&mut taking.task).await?;
        undo.taking = None;
        match taken.map_err(Halt::failed)? {
            (time, Ok(tree)) => {
                undo.traces = Some(Traces::since(time));
                Ok(self.record(SessionEvent::Snapshotted { tree }).await?)
            }
            (_, Err(error)) => {
                let is_for_good = matches!(error, WorkspaceError::Refused(_));
                undo.failure = Some(if is_for_good { Failure::ForGood } else { Failure::ThisTurn });
                Ok(self.warn(format!("Changes to this folder cannot be rewound or shipped: {error}")).await?)
            }
        }
    }

    pub(crate) fn end_writing(&mut self, writing: Writing, has_written: bool) {
        if let Some(traces) = self.undo.as_mut().and_then(|undo| undo.traces.as_mut()) {
            traces.add(writing, has_written);
        }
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
            match traces {
                Some(traces) => traces.attribute(&mut edits, snapshots.root()),
                None => edits.iter_mut().for_each(|edit| edit.by = Author::Both),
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
