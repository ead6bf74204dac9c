//! Driving a run in the foreground, for every command that sets one in motion.

use std::sync::Arc;

use afk_config::Config;
use afk_daemon::LocalDaemon;
use afk_line::{Coordinator, Run, accept};
use afk_protocol::{RunCommand, RunId, Stage};
use afk_session::Conversation;
use afk_store::{Resource, Store};

use crate::signals::Signals;
use crate::ui::{self, Progress, report};
use crate::{Context, Exit, Failure};

pub(crate) struct Driver {
    pub coordinator: Coordinator,
    pub daemon: Arc<LocalDaemon>,
    progress: Progress,
    json: bool,
}

impl Driver {
    pub(crate) fn new(context: &Context, config: Config, store: &Store) -> Result<Self, Failure> {
        let progress = Progress::new();
        let daemon = Arc::new(context.daemon(config, store, progress.observer())?);
        Ok(Self {
            coordinator: Coordinator::new(store.clone(), daemon.clone(), progress.observer()),
            daemon,
            progress,
            json: context.json,
        })
    }

    /// Drives the run as far as it goes, and reports where it stands.
    pub(crate) async fn drive(self, id: &RunId) -> Result<Exit, Failure> {
        let signals = Signals::listen()?;
        let driven = self.coordinator.drive(id, &signals.stop).await;
        self.progress.finish();
        let run = driven?.ok_or_else(|| Failure::new(format!("run {id} is no longer in the store")))?;
        report::print(&run, false, self.json);

        let exit = match &run.stage {
            Stage::Shipped { .. } | Stage::Proven { .. } => Exit::Done,
            stage if stage.has_ended() => Exit::Failed,
            _ => signals.received().unwrap_or(Exit::Waiting),
        };
        Ok(exit)
    }
}

/// Sends a person's command, if it applies to the run as it stands, and drives the run on from there.
pub(crate) async fn steer(
    context: &Context,
    store: &Store,
    run: &Run,
    command: Option<RunCommand>,
) -> Result<Exit, Failure> {
    let driver = Driver::new(context, context.config_at(&run.spec.root)?, store)?;
    if let Some(command) = command {
        send(&driver.coordinator, run, &command).await?;
    }
    driver.drive(&run.id).await
}

/// For a command whose aim is to end the run: that ending is the success, and no work is started.
pub(crate) async fn end(context: &Context, name: &str, command: RunCommand) -> Result<Exit, Failure> {
    let store = context.store().await?;
    let run = context.find_run(&store, Some(name)).await?;
    let coordinator =
        Coordinator::new(store.clone(), Arc::new(context.daemon_of(&run, &store)?), Arc::new(|_| ()));
    send(&coordinator, &run, &command).await?;

    let run = coordinator.settle(&run.id).await?.unwrap_or(run);
    report::print(&run, false, context.json);
    if matches!(run.stage, Stage::Cancelled { .. }) {
        return Ok(Exit::Done);
    }
    ui::error("too late: the run had already moved on", None);
    Ok(Exit::Failed)
}

async fn send(coordinator: &Coordinator, run: &Run, command: &RunCommand) -> Result<(), Failure> {
    accept(run, command)
        .map_err(|refusal| Failure::usage(refusal).hint(format!("see `afk status {}`", run.id)))?;
    Ok(coordinator.send(&run.id, command).await?)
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
