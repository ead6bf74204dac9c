//! Driving a run in the foreground, for every command that sets one in motion.

use afk_config::Config;
use afk_daemon::LocalDaemon;
use afk_line::{Coordinator, Run, accept};
use afk_protocol::{RunCommand, RunId, Stage};
use afk_store::Store;

use crate::signals::Signals;
use crate::ui::{Progress, report};
use crate::{Context, Exit, Failure};

pub(crate) struct Driver {
    pub coordinator: Coordinator<LocalDaemon>,
    progress: Progress,
    json: bool,
}

impl Driver {
    pub(crate) fn new(context: &Context, config: Config, store: &Store) -> Result<Self, Failure> {
        let progress = Progress::new();
        let daemon = context.daemon(config, store, progress.observer())?;
        Ok(Self {
            coordinator: Coordinator::new(store.clone(), daemon, progress.observer()),
            progress,
            json: context.json,
        })
    }

    /// Drives the run as far as it goes, and reports where it stands.
    pub(crate) async fn drive(self, id: &RunId) -> Result<(Run, Exit), Failure> {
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
        Ok((run, exit))
    }
}

/// Sends a person's command, if it applies to the run as it stands, and drives the run on from there.
pub(crate) async fn steer(
    context: &Context,
    store: &Store,
    run: &Run,
    command: Option<RunCommand>,
) -> Result<(Run, Exit), Failure> {
    let driver = Driver::new(context, context.config_at(&run.spec.root)?, store)?;
    if let Some(command) = command {
        accept(run, &command)
            .map_err(|refusal| Failure::usage(refusal).hint(format!("see `afk status {}`", run.id)))?;
        driver.coordinator.send(&run.id, &command).await?;
    }
    driver.drive(&run.id).await
}

/// For a command whose aim is to end the run, that ending is the success.
pub(crate) async fn end(context: &Context, name: &str, command: RunCommand) -> Result<Exit, Failure> {
    let store = context.store().await?;
    let run = context.find_run(&store, Some(name)).await?;
    let (run, _) = steer(context, &store, &run, Some(command)).await?;
    Ok(if matches!(run.stage, Stage::Cancelled { .. }) { Exit::Done } else { Exit::Failed })
}
