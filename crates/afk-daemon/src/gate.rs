//! Finding a base's gate, and running its commands.

use std::path::Path;
use std::time::{Duration, Instant};

use afk_config::{PROJECT_SETTINGS, Role, Settings};
use afk_line::Run;
use afk_protocol::{Check, CheckResult, CommitId, Delta, Exit, Gate, Update};
use afk_store::Resource;
use afk_workspace::git::{Checkout, Drift, Mirror};
use afk_workspace::{Wait, Workspace, shell};
use tokio_util::sync::CancellationToken;

use crate::{DaemonError, LocalDaemon};

/// How much of a command's output goes into the proof, and back to the agent.
const EXCERPT_BYTES: usize = 12_000;

/// Where some of the gate's commands run, and for which run.
pub(crate) struct Stint<'a> {
    pub workspace: Workspace,
    pub checkout: &'a Checkout<'a>,
    pub run: &'a Run,
}

impl LocalDaemon {
    /// The commands that were `given`, else those in the settings committed on `base`, else the user's own.
    /// The candidate's settings, and uncommitted ones, have no say.
    pub(crate) async fn gate(
        &self,
        mirror: &Mirror,
        base: &CommitId,
        given: &Gate,
    ) -> Result<Gate, DaemonError> {
        let mut committed = match mirror.read(base, PROJECT_SETTINGS).await? {
            Some(bytes) => {
                Settings::from_bytes(Path::new(&format!("{}:{PROJECT_SETTINGS}", base.short())), &bytes)?
                    .gate()
            }
            None => Gate::default(),
        };
        committed.install.retain(|_| given.install.is_empty());
        committed.checks.retain(|_| given.checks.is_empty());
        if !self.config.may_run(&committed) {
            return Err(DaemonError::UntrustedGate);
        }
        Ok(given.clone().or(committed).or(self.config.user_gate.clone()))
    }

    /// Runs the commands in order until one fails or `stop` is cancelled, then ends every process they started.
    pub(crate) async fn run_commands(
        &self,
        stint: Stint<'_>,
        commands: &[Check],
        stop: &CancellationToken,
    ) -> Result<Vec<CheckResult>, DaemonError> {
        let Stint { workspace, checkout, run } = stint;
        let (mut results, time) = (Vec::new(), Duration::from_millis(run.spec.check_time_ms));
        let run_all = async {
            // A check such as `eslint --fix` must not mend the tree for the next one: it is the commit that lands.
            let keeps_tree = workspace.plan().role == Role::Gate && commands.len() > 1;
            let installed = if keeps_tree { checkout.drift().await? } else { Drift::default() };
            for command in commands {
                if keeps_tree
                    && !results.is_empty()
                    && let Some(drift) = checkout.drift().await?.since(&installed)
                {
                    workspace.close().await;
                    checkout.revert(drift).await?;
                }
                let result = self.run_command(&workspace, command, time, Resource::Run(&run.id)).await?;
                let has_passed = result.exit.is_success();
                results.push(result);
                if !has_passed {
                    break;
                }
            }
            Ok::<(), DaemonError>(())
        };
        let outcome = stop.run_until_cancelled(run_all).await;
        workspace.close().await;
        outcome.transpose()?;
        Ok(results)
    }

    /// Its progress is shown to whoever follows `log`.
    pub(crate) async fn run_command(
        &self,
        workspace: &Workspace,
        check: &Check,
        time: Duration,
        log: Resource<'_>,
    ) -> Result<CheckResult, DaemonError> {
        let secrets = self.config.secrets();
        let command = secrets.mask(&check.to_string());
        let show = |delta: Delta<'_>| {
            self.store.show(log, delta);
            (self.observer)(Update::Live(delta));
        };
        show(Delta::CheckStarted { command: &command });

        let argv = match check {
            Check::Shell(line) => shell(line),
            // The words are not expanded. The shell only finds the program, and reports a missing one as usual.
            Check::Program { command, args } => {
                [&shell(r#"exec "$0" "$@""#), std::slice::from_ref(command), args].concat()
            }
        };
        let started = Instant::now();
        let running = workspace.run(argv, Wait::ThenKill(time));
        let show_tail = |tail: &str| show(Delta::OutputTail { text: &secrets.mask_fragment(tail) });
        let progress = workspace.watching(running, &show_tail).await?;
        let (exit, output) = (progress.exit.unwrap_or(Exit::TimedOut), progress.output.masked(&secrets));
        let log = output
            .exceeds(EXCERPT_BYTES)
            .then(|| self.store.blobs().put(output.text().as_bytes()))
            .transpose()?;
        let duration_ms = started.elapsed().as_millis() as u64;
        let result = CheckResult { command, exit, duration_ms, excerpt: output.within(EXCERPT_BYTES), log };
        show(Delta::CheckEnded { result: &result });
        Ok(result)
    }
}
