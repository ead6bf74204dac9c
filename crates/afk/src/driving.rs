//! Driving a run in the foreground or leaving it to the background, for every command that sets one in motion.

use std::sync::Arc;
use std::time::Duration;

use afk_config::{Config, KeptEnvironment};
use afk_daemon::{DaemonError, LocalDaemon};
use afk_line::{Coordinator, Run, accept};
use afk_protocol::{RunCommand, RunId, Stage};
use afk_session::Conversation;
use afk_store::{Resource, Store};

use crate::signals::Signals;
use crate::ui::{self, Progress, report};
use crate::{Context, Exit, Failure};

/// The background process takes a run up in a few milliseconds, and a script that looks next should see that.
const TIME_TO_TAKE_UP: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, clap::Args)]
pub(crate) struct Attendance {
    /// Return at once, and let the work go on in the background
    #[arg(long, short)]
    detach: bool,
}

pub(crate) struct Driver {
    pub coordinator: Coordinator,
    pub daemon: Arc<LocalDaemon>,
    pub progress: Progress,
    store: Store,
    json: bool,
}

impl Driver {
    pub(crate) fn new(context: &Context, config: Config, store: &Store) -> Result<Self, Failure> {
        let progress = Progress::new();
        let daemon = Arc::new(context.daemon(config, store, progress.observer())?);
        let coordinator = Coordinator::new(store.clone(), daemon.clone(), progress.observer());
        Ok(Self { coordinator, daemon, progress, store: store.clone(), json: context.json })
    }

    /// Sees to it that the run goes as far as it can, and reports where it stands.
    pub(crate) async fn attend(self, id: &RunId, attendance: Attendance) -> Result<Exit, Failure> {
        if attendance.detach { self.detach(id).await } else { self.drive(id).await }
    }

    async fn drive(self, id: &RunId) -> Result<Exit, Failure> {
        let signals = Signals::listen()?;
        let driven = self.coordinator.drive(id, &signals.stop).await;
        self.progress.finish();
        let run = driven?.ok_or_else(|| gone(id))?;
        match signals.received() {
            Some(_) => self.daemon.wake_background().await?,
            None => self.daemon.leave(&run).await?,
        }
        report::print(&run, false, self.json);
        let exit = match &run.stage {
            Stage::Shipped { .. } | Stage::Proven { .. } | Stage::Completed => Exit::Done,
            stage if stage.has_ended() => Exit::Failed,
            _ => signals.received().unwrap_or(Exit::Waiting),
        };
        Ok(exit)
    }

    async fn detach(self, id: &RunId) -> Result<Exit, Failure> {
        let load = async || Run::load(&self.store, id).await?.ok_or_else(|| gone(id));
        let (mut run, tidings) = (load().await?, self.store.tidings().await?);
        let (mut changes, log) = (tidings.changes(), Resource::Run(id));
        let is_due = run.stage.is_working() || self.store.has_mail(log).await?;
        self.daemon.leave(&run).await?;
        let taken_up = async {
            while is_due
                && self.store.last_seq(log).await? == run.seq
                && self.store.owner(log).await?.is_none()
            {
                let _ = changes.recv().await;
            }
            Ok::<(), Failure>(())
        };
        tokio::time::timeout(TIME_TO_TAKE_UP, taken_up).await.unwrap_or(Ok(()))?;
        run = load().await?;
        let is_active = observe(&self.store, &mut run).await?;
        report::print(&run, is_active, self.json);
        Ok(Exit::Done)
    }
}

fn gone(id: &RunId) -> Failure {
    Failure::new(format!("run {id} is no longer in the store"))
}

/// The run's project, with the environment of whoever submitted it.
pub(crate) fn submitters_config(context: &Context, run: &Run) -> Result<Config, Failure> {
    let root = &run.spec.root;
    match KeptEnvironment::new(&context.dirs, &run.id).read()? {
        Some(env) => Ok(Config::load(env, root, root)?),
        None => context.config_at(root),
    }
}

/// Sends a person's command, if it applies to the run as it stands, and lets the run go on from there.
pub(crate) async fn steer(
    context: &Context,
    (store, config): (&Store, Config),
    run: &Run,
    command: Option<RunCommand>,
    attendance: Attendance,
) -> Result<Exit, Failure> {
    let driver = Driver::new(context, config, store)?;
    if let Some(command) = &command {
        require_accepted(run, command)?;
    }
    // Else the background process would take the run away, or take it up again after Ctrl+C.
    if !attendance.detach && store.owner(Resource::Run(&run.id)).await?.is_none() {
        store.set_hosted(Resource::Run(&run.id), false).await?;
    }
    if let Some(command) = &command {
        driver.coordinator.send(&run.id, command).await?;
    }
    driver.attend(&run.id, attendance).await
}

/// For a command whose aim is to end the run: that ending is the success, and no work is started.
pub(crate) async fn end(context: &Context, name: &str, command: RunCommand) -> Result<Exit, Failure> {
    let store = context.store().await?;
    let run = context.find_run(&store, Some(name)).await?;
    let daemon = Arc::new(context.daemon_of(&run, &store)?);
    let coordinator = Coordinator::new(store.clone(), daemon.clone(), Arc::new(|_| ()));
    require_accepted(&run, &command)?;
    coordinator.send(&run.id, &command).await?;

    let run = coordinator.settle(&run.id).await?.unwrap_or(run);
    daemon.wake_background().await?;
    report::print(&run, false, context.json);
    if matches!(run.stage, Stage::Cancelled { .. }) {
        return Ok(Exit::Done);
    }
    ui::error("too late: the run had already moved on", None);
    Ok(Exit::Failed)
}

fn require_accepted(run: &Run, command: &RunCommand) -> Result<(), Failure> {
    if matches!(command, RunCommand::Resume { gate, .. } if gate.has_blank()) {
        return Err(DaemonError::BlankCommand.into());
    }
    let refused = |refusal| Failure::usage(refusal).hint(format!("see `afk status {}`", run.id));
    accept(run, command).map(drop).map_err(refused)
}

/// Brings a run's figures up to this moment, and returns whether a process is driving it.
pub(crate) async fn observe(store: &Store, run: &mut Run) -> Result<bool, Failure> {
    let is_active = run.stage.is_working() && store.owner(Resource::Run(&run.id)).await?.is_some();
    let standing = match run.has_unsaved_work {
        true => Some(Conversation::read_standing(store, &run.spec.session).await?),
        false => None,
    };
    run.observe(is_active, standing.map(|standing| standing.spend));
    Ok(is_active)
}
