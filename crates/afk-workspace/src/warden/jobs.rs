//! Starting commands, collecting their output and seeing them end.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::io::{self, PipeReader, PipeWriter};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::rc::Rc;
use std::time::Duration;

use afk_protocol::Exit;
use rustix::io::Errno;
use rustix::process::{self, Pid, Signal, WaitOptions};
use tokio::net::unix::pipe;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::{Notify, watch};
use tokio::time::timeout;

use super::family;
use super::guard::Guard;
use crate::output::Recorder;
use crate::wire::{JobId, Moment, Progress, Setup, Undone, Wait};

const MAX_JOBS: usize = 64;
/// Between SIGTERM and SIGKILL: enough for git to remove its lock files.
const TIME_TO_TIDY: Duration = Duration::from_millis(500);

/// Why a job is killed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Late {
    TimedOut,
    Interrupted,
}

struct Job {
    /// Also the id of its process group.
    pid: Pid,
    pipe: pipe::Receiver,
    is_pipe_open: Cell<bool>,
    output: RefCell<Recorder>,
    exit: watch::Sender<Option<Exit>>,
}

impl Job {
    /// Reads what is in the pipe, up to a bound, since a writer may never pause. Returns whether it is drained.
    fn read_some(&self) -> bool {
        let mut chunk = [0; 16 << 10];
        for _ in 0..64 {
            match rustix::io::read(&self.pipe, &mut chunk) {
                Ok(length @ 1..) => self.output.borrow_mut().push(&chunk[..length]),
                Err(Errno::AGAIN) => return true,
                _ => {
                    self.is_pipe_open.set(false);
                    return true;
                }
            }
        }
        false
    }

    async fn record(self: Rc<Self>) {
        while self.is_pipe_open.get() && self.pipe.readable().await.is_ok() {
            let read = || if self.read_some() { Err(io::ErrorKind::WouldBlock.into()) } else { Ok(()) };
            if self.pipe.try_io(read).is_ok() {
                tokio::task::yield_now().await;
            }
        }
    }

    async fn ends_within(&self, time: Duration) -> bool {
        timeout(time, self.exit.subscribe().wait_for(Option::is_some)).await.is_ok()
    }

    async fn kill(&self) {
        for signal in [Signal::TERM, Signal::KILL] {
            let _ = process::kill_process_group(self.pid, signal);
            self.ends_within(TIME_TO_TIDY).await;
        }
    }

    fn is_active(&self) -> bool {
        self.is_pipe_open.get() || process::test_kill_process_group(self.pid).is_ok()
    }
}

/// How a program that the owner talks with differs from a command.
pub(super) struct Talk {
    pub input: PipeReader,
    pub output: PipeWriter,
    pub env: Vec<(String, String)>,
}

pub(super) struct Jobs {
    workdir: PathBuf,
    env: Vec<(String, String)>,
    shell: Option<PathBuf>,
    jobs: RefCell<BTreeMap<JobId, Rc<Job>>>,
    last_awaited: Cell<JobId>,
    interruptions: Notify,
    guard: Option<RefCell<Guard>>,
    /// Some process may have run since the guard last looked.
    is_exposed: Cell<bool>,
    /// The processes of a runtime that waits for its first turn, which write nothing between turns.
    residents: RefCell<Option<Vec<Pid>>>,
    is_in_turn: Cell<bool>,
    undone: RefCell<Vec<Undone>>,
}

impl Jobs {
    pub(super) fn new(setup: Setup) -> Self {
        let mut jobs = Self {
            workdir: setup.workdir,
            env: setup.env,
            shell: None,
            jobs: RefCell::default(),
            last_awaited: Cell::new(0),
            interruptions: Notify::new(),
            guard: setup.guarded.map(|guarded| RefCell::new(Guard::new(guarded).minding_history())),
            is_exposed: Cell::new(false),
            residents: RefCell::default(),
            is_in_turn: Cell::new(false),
            undone: RefCell::default(),
        };
        jobs.shell = jobs.find("bash").ok();
        jobs
    }

    /// With a full path, the standard library can use `posix_spawn`, which is quicker than a fork.
    fn find(&self, program: &str) -> io::Result<PathBuf> {
        if let ("bash", Some(shell)) = (program, &self.shell) {
            return Ok(shell.clone());
        }
        let path = self.env.iter().find(|(name, _)| name == "PATH").map(|(_, value)| value);
        which::which_in(program, path, &self.workdir)
            .map_err(|_| io::Error::other(format!("{program}: command not found")))
    }

    pub(super) fn start(&self, id: JobId, argv: &[String], talk: Option<Talk>) -> io::Result<()> {
        let (program, arguments) = argv.split_first().ok_or(io::ErrorKind::InvalidInput)?;
        if self.jobs.borrow().len() >= MAX_JOBS {
            self.jobs.borrow_mut().retain(|_, job| job.is_active());
        }
        if self.jobs.borrow().len() >= MAX_JOBS {
            return Err(io::Error::other(format!(
                "{MAX_JOBS} jobs are running, which is the limit; kill one first"
            )));
        }
        self.expose();

        let (reader, writer) = io::pipe()?;
        let (input, output, env) = match talk {
            Some(Talk { input, output, env }) => (input.into(), output, env),
            None => (Stdio::null(), writer.try_clone()?, Vec::new()),
        };
        let child = Command::new(self.find(program)?)
            .arg0(program)
            .args(arguments)
            .envs(self.env.iter().chain(&env).map(|(name, value)| (name, value)))
            .current_dir(&self.workdir)
            .stdin(input)
            .stdout(output)
            .stderr(writer)
            .process_group(0)
            .spawn()
            .map_err(|error| {
                io::Error::other(format!("cannot start {program} in {}: {error}", self.workdir.display()))
            })?;

        let job = Rc::new(Job {
            pid: Pid::from_child(&child),
            pipe: pipe::Receiver::from_owned_fd(reader.into())?,
            is_pipe_open: Cell::new(true),
            output: RefCell::default(),
            exit: watch::Sender::new(None),
        });
        tokio::task::spawn_local(job.clone().record());
        self.jobs.borrow_mut().insert(id, job);
        Ok(())
    }

    /// While nothing ran here, any change to a guarded file was the user's.
    fn expose(&self) {
        if let (false, Some(guard)) = (self.is_exposed.replace(true), &self.guard) {
            guard.borrow_mut().accept();
        }
    }

    pub(super) fn mind(&self, moment: Moment) -> Vec<Undone> {
        self.is_in_turn.set(moment != Moment::TurnEnded);
        match moment {
            Moment::TurnBegins if self.guard.is_some() => {
                self.residents.borrow_mut().get_or_insert_with(family::descendants);
                self.expose();
            }
            _ => self.enforce(),
        }
        self.undone.take()
    }

    fn may_be_writing(&self) -> bool {
        match &*self.residents.borrow() {
            _ if self.is_in_turn.get() => true,
            Some(residents) if !residents.is_empty() => {
                family::descendants().iter().any(|pid| !residents.contains(pid))
            }
            _ => family::has_children(),
        }
    }

    pub(super) fn peek(&self) -> String {
        let jobs = self.jobs.borrow();
        jobs.get(&self.last_awaited.get()).map(|job| job.output.borrow().peek()).unwrap_or_default()
    }

    pub(super) fn interrupt(&self) {
        self.interruptions.notify_waiters();
    }

    /// Waits for the command itself, not for its output to close: a child left running may hold that open.
    pub(super) async fn wait(&self, id: JobId, wait: Wait) -> io::Result<Progress> {
        let job = self.jobs.borrow().get(&id).cloned().ok_or_else(|| {
            io::Error::other(format!(
                "there is no job {id}; it has ended and been read, or was lost in a restart"
            ))
        })?;
        self.last_awaited.set(id);
        let is_late = |time| {
            let job = &job;
            async move {
                tokio::select! {
                    has_ended = job.ends_within(time) => (!has_ended).then_some(Late::TimedOut),
                    () = self.interruptions.notified() => Some(Late::Interrupted),
                }
            }
        };
        let late = match wait {
            Wait::KillNow => Some(Late::Interrupted),
            Wait::ThenLeave(time) => is_late(time).await.and(None),
            Wait::ThenKill(time) => is_late(time).await,
        };
        if late.is_some() {
            job.kill().await;
        }
        if late == Some(Late::TimedOut) {
            job.exit.send_replace(Some(Exit::TimedOut));
        }

        job.read_some();
        let exit = *job.exit.borrow();
        let lingers = exit.is_some() && late.is_none() && job.is_active();
        if exit.is_none() || lingers {
            self.enforce();
        } else {
            self.jobs.borrow_mut().remove(&id);
        }
        let output = job.output.borrow_mut().take();
        Ok(Progress { job: id, output, exit, lingers, undone: self.undone.take() })
    }

    /// The warden reaps every process itself, because it also inherits orphans.
    pub(super) fn reap_forever(self: Rc<Self>) -> io::Result<impl Future<Output = ()>> {
        let mut deaths = signal(SignalKind::child())?;
        Ok(async move {
            while deaths.recv().await.is_some() {
                while let Ok(Some((pid, status))) = process::wait(WaitOptions::NOHANG) {
                    let exit = status
                        .exit_status()
                        .map(Exit::Code)
                        .or(status.terminating_signal().map(Exit::Signal));
                    let is_running = |job: &&Rc<Job>| job.pid == pid && job.exit.borrow().is_none();
                    if let Some(job) = self.jobs.borrow().values().find(is_running) {
                        job.exit.send_replace(exit);
                    }
                }
                self.enforce();
            }
        })
    }

    fn enforce(&self) {
        if let (true, Some(guard)) = (self.is_exposed.get(), &self.guard) {
            // Asked first: a process that ends during the look could have written after it.
            self.is_exposed.set(self.may_be_writing());
            let mut undone = self.undone.borrow_mut();
            undone.extend(guard.borrow_mut().restore());
            undone.truncate(20);
        }
    }

    pub(super) fn guards(&self, path: &Path) -> bool {
        self.guard.as_ref().is_some_and(|guard| guard.borrow().covers(path))
    }

    pub(super) fn end_all(&self) -> Vec<Undone> {
        let jobs = self.jobs.take();
        let signal_all = |signal| {
            for job in jobs.values().filter(|job| job.is_active()) {
                let _ = process::kill_process_group(job.pid, signal);
            }
        };
        signal_all(Signal::TERM);
        for _ in 0..20 {
            while let Ok(Some(_)) = process::wait(WaitOptions::NOHANG) {}
            if !family::has_children() {
                break;
            }
            std::thread::sleep(Duration::from_millis(5));
        }
        signal_all(Signal::KILL);
        family::end_descendants();
        self.enforce();
        self.undone.take()
    }
}
