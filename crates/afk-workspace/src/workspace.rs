//! A folder in which commands run and files are touched, under one policy.

use std::collections::HashSet;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use afk_config::{Config, SandboxBackend};
use afk_protocol::ContentHash;
use bytes::Bytes;
use tokio::net::TcpListener;
use tokio::net::unix::pipe;
use tokio::sync::{Mutex, OnceCell};

use crate::WorkspaceError;
use crate::executor::Executor;
use crate::git::Git;
use crate::sandbox::{self, Furnishing, Plan, Policy};
use crate::wire::{Found, JobId, Moment, Progress, Reply, Request, Search, Undone, Wait};

/// How long past its deadline a warden may take to answer, before it counts as hung.
const GRACE: Duration = Duration::from_secs(30);

/// The command line that runs `line` in the shell.
pub fn shell(line: &str) -> Vec<String> {
    vec!["bash".to_owned(), "-c".to_owned(), line.to_owned()]
}

/// Facts about a workspace that are known once it has started.
#[derive(Clone, Debug)]
pub struct Started {
    /// Absent outside a sandbox.
    pub backend: Option<SandboxBackend>,
    /// The private temporary folder, as commands see it.
    pub temp: Option<PathBuf>,
    /// The private home folder, with the project's caches.
    pub home: Option<PathBuf>,
    /// Why better backends were passed over.
    pub passed_over: Vec<String>,
}

/// A program that runs in a workspace, and is talked with.
pub struct Spawned {
    /// Waiting for it gives what the program wrote to standard error.
    pub job: JobId,
    pub input: pipe::Sender,
    pub output: pipe::Receiver,
}

struct Running {
    executor: Executor,
    started: Started,
    furnished: OnceCell<()>,
}

/// The sandbox is entered once, at first use, so a server that one command starts is there for the next.
/// Files are read and written inside it too: tools and commands see the same files under the same rules.
pub struct Workspace {
    config: Arc<Config>,
    plan: Plan,
    running: Mutex<Option<Arc<Running>>>,
    excludes: OnceCell<String>,
    /// Shared with its siblings, so that a job's id tells where it runs.
    last_job: Arc<AtomicU64>,
    /// The jobs that have more to report.
    unread: Mutex<HashSet<JobId>>,
}

macro_rules! expect {
    ($reply:expr, $variant:path) => {
        match $reply {
            $variant(value) => Ok(value),
            _ => Err(WorkspaceError::Refused("the warden answered a different question".to_owned())),
        }
    };
}

impl Workspace {
    pub fn new(config: Arc<Config>, plan: Plan) -> Self {
        let (running, excludes, last_job, unread) = Default::default();
        Self { config, plan, running, excludes, last_job, unread }
    }

    /// The same folder under another policy.
    pub(crate) fn sibling(&self, policy: Policy) -> Self {
        let plan = Plan { policy, ..self.plan.clone() };
        Self { last_job: self.last_job.clone(), ..Self::new(self.config.clone(), plan) }
    }

    pub(crate) async fn has_job(&self, job: JobId) -> bool {
        self.unread.lock().await.contains(&job)
    }

    pub(crate) async fn peek(&self) -> Option<String> {
        let running = self.running.lock().await.clone()?;
        expect!(running.executor.request(&Request::Peek).await.ok()?, Reply::Tail).ok()
    }

    pub(crate) async fn interrupt(&self) {
        let running = self.running.lock().await.clone();
        if let Some(running) = running {
            let _ = running.executor.request(&Request::Interrupt).await;
        }
    }

    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    pub fn is_sandboxed(&self) -> bool {
        self.plan.policy != Policy::Unconfined
    }

    /// Fails if a sandbox is due and there is none. It is entered now only if nothing else can tell.
    pub async fn require_sandbox(&self) -> Result<(), WorkspaceError> {
        if self.is_sandboxed() && !sandbox::is_assured(&self.config) {
            self.start().await?;
        }
        Ok(())
    }

    /// Starts the workspace, unless it is running.
    pub async fn start(&self) -> Result<Started, WorkspaceError> {
        Ok(self.running().await?.started.clone())
    }

    /// Ends every process in the workspace. It starts afresh if it is used again.
    /// Returns the changes to guarded files that were undone and not yet reported.
    pub async fn close(&self) -> Vec<Undone> {
        let Some(running) = self.running.lock().await.take() else { return Vec::new() };
        let finished =
            tokio::time::timeout(Duration::from_secs(2), running.executor.request(&Request::Finish)).await;
        running.executor.close().await;
        match finished {
            Ok(Ok(Reply::Undone(undone))) => undone,
            _ => Vec::new(),
        }
    }

    /// Runs a command with no terminal and no input.
    pub async fn run(&self, argv: Vec<String>, wait: Wait) -> Result<Progress, WorkspaceError> {
        let job = self.next_job().await?;
        self.progress(Request::Start { job, argv, wait }, wait).await
    }

    /// `env` adds to what commands get.
    pub async fn spawn(
        &self,
        argv: Vec<String>,
        env: Vec<(String, String)>,
    ) -> Result<Spawned, WorkspaceError> {
        let (job, failed) = (self.next_job().await?, WorkspaceError::io(&self.plan.workdir));
        let [input, output] = self.handles(Request::Spawn { job, argv, env }).await?;
        let (input, output) = (pipe::Sender::from_owned_fd(input), pipe::Receiver::from_owned_fd(output));
        Ok(Spawned { job, input: input.map_err(&failed)?, output: output.map_err(failed)? })
    }

    /// A port that programs in the workspace reach on their loopback, even where they have no other network.
    pub async fn listen(&self) -> Result<TcpListener, WorkspaceError> {
        let [listener] = self.handles(Request::Listen).await?.map(std::net::TcpListener::from);
        let adopted = listener.set_nonblocking(true).and_then(|()| TcpListener::from_std(listener));
        adopted.map_err(WorkspaceError::io(&self.plan.workdir))
    }

    /// Returns the changes to guarded files that were undone.
    pub async fn mind(&self, moment: Moment) -> Vec<Undone> {
        match self.request(Request::Mind(moment)).await {
            Ok(Reply::Undone(undone)) => undone,
            _ => Vec::new(),
        }
    }

    async fn handles<const N: usize>(&self, request: Request) -> Result<[OwnedFd; N], WorkspaceError> {
        let (_, handles) = self.running().await?.executor.exchange(&request).await?;
        handles.try_into().map_err(|_| WorkspaceError::Refused("afk has too many files open".to_owned()))
    }

    async fn next_job(&self) -> Result<JobId, WorkspaceError> {
        let running = self.running().await?;
        if running.started.backend.is_some() {
            // This needs git, so it is left until a command needs it.
            let furnish = || async {
                let furnishing = Furnishing::gather(&self.config, &self.plan, self.excludes().await).await;
                running.executor.request(&Request::Furnish(furnishing)).await.map(drop)
            };
            running.furnished.get_or_try_init(furnish).await?;
        }
        Ok(self.last_job.fetch_add(1, Ordering::Relaxed) + 1)
    }

    pub async fn wait(&self, job: JobId, wait: Wait) -> Result<Progress, WorkspaceError> {
        self.progress(Request::Wait { job, wait }, wait).await
    }

    /// The absolute path with every link followed, whether or not anything is there.
    pub async fn resolve(&self, path: &Path) -> Result<PathBuf, WorkspaceError> {
        let path = self.config.dirs.expand(path, &self.plan.workdir);
        expect!(self.request(Request::Resolve { path }).await?, Reply::Path)
    }

    /// `None` if there is no such file.
    pub async fn read(&self, path: &Path) -> Result<Option<Bytes>, WorkspaceError> {
        expect!(self.request(Request::Read { path: path.to_owned() }).await?, Reply::Content)
    }

    /// Writes the file in place, if it is still as `expected`; `None` expects no file.
    pub async fn write(
        &self,
        path: &Path,
        content: Vec<u8>,
        expected: Option<ContentHash>,
    ) -> Result<(), WorkspaceError> {
        self.request(Request::Write { path: path.to_owned(), content: content.into(), expected })
            .await
            .map(drop)
    }

    pub async fn search(&self, search: Search) -> Result<Found, WorkspaceError> {
        let excludes = self.excludes().await.to_owned();
        expect!(self.request(Request::Search { search, excludes }).await?, Reply::Found)
    }

    /// The user's global ignore rules, whose file the sandbox hides.
    async fn excludes(&self) -> &str {
        let read = async { Git::new(&self.config)?.global_excludes(&self.config.project.root).await };
        self.excludes.get_or_init(|| async { read.await.unwrap_or_default() }).await
    }

    async fn progress(&self, request: Request, wait: Wait) -> Result<Progress, WorkspaceError> {
        let patience = match wait {
            Wait::ThenLeave(time) | Wait::ThenKill(time) => time + GRACE,
            Wait::KillNow => GRACE,
        };
        let Ok(reply) = tokio::time::timeout(patience, self.request(request)).await else {
            self.close().await;
            return Err(WorkspaceError::Gone(" (it had stopped answering)".to_owned()));
        };
        let progress = expect!(reply?, Reply::Progress)?;
        match progress.exit.is_none() || progress.lingers {
            true => self.unread.lock().await.insert(progress.job),
            false => self.unread.lock().await.remove(&progress.job),
        };
        Ok(progress)
    }

    async fn request(&self, request: Request) -> Result<Reply, WorkspaceError> {
        self.running().await?.executor.request(&request).await
    }

    async fn running(&self) -> Result<Arc<Running>, WorkspaceError> {
        let mut slot = self.running.lock().await;
        if let Some(running) = slot.as_ref().filter(|running| running.executor.is_alive()) {
            return Ok(running.clone());
        }
        let (executor, started) = sandbox::enter(&self.config, &self.plan).await?;
        Ok(slot.insert(Arc::new(Running { executor, started, furnished: OnceCell::new() })).clone())
    }
}
