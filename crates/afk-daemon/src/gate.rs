//! Finding a base's gate, and running its commands.

use std::path::Path;
use std::time::{Duration, Instant};

use afk_config::{PROJECT_SETTINGS, Settings};
use afk_protocol::{Check, CheckResult, CommitId, Delta, Exit, Gate, Update};
use afk_store::Resource;
use afk_workspace::git::Mirror;
use afk_workspace::{Wait, Workspace, shell};

use crate::{DaemonError, LocalDaemon};

/// How much of a command's output goes into the proof, and back to the agent.
const EXCERPT_BYTES: usize = 12_000;

/// Where some of the gate's commands run, and who watches.
pub(crate) struct Stint<'a> {
    pub daemon: &'a LocalDaemon,
    pub workspace: Workspace,
    /// For each command.
    pub time: Duration,
    pub audience: &'a [Resource<'a>],
}

pub(crate) fn committed_gate(revision: &str, settings: Option<Vec<u8>>) -> Result<Gate, DaemonError> {
    let name = format!("{revision}:{PROJECT_SETTINGS}");
    let parse = |bytes: Vec<u8>| Settings::from_bytes(Path::new(&name), &bytes);
    Ok(settings.map(parse).transpose()?.unwrap_or_default().gate())
}

impl LocalDaemon {
    /// The commands that were `given`, else those in the settings committed on `base`, else the stored ones.
    /// The candidate's settings, and uncommitted ones, have no say.
    pub(crate) async fn gate_of(
        &self,
        mirror: &Mirror,
        base: &CommitId,
        given: &Gate,
    ) -> Result<Gate, DaemonError> {
        let mut committed = committed_gate(base.short(), mirror.read(base, PROJECT_SETTINGS).await?)?;
        committed.install.retain(|_| given.install.is_empty());
        committed.build.retain(|_| given.build.is_empty());
        committed.fast_checks.retain(|_| given.checks.is_empty());
        committed.checks.retain(|_| given.checks.is_empty());
        if !self.config.may_run(&committed) {
            return Err(DaemonError::UntrustedGate);
        }
        Ok(given.clone().or(committed).or(self.stored_gate().await?))
    }

    /// The project's setup, else the user's settings.
    pub(crate) async fn stored_gate(&self) -> Result<Gate, DaemonError> {
        let stored = self.store.setup(&self.config.project.id).await?.unwrap_or_default();
        Ok(stored.gate.or(self.config.user_gate.clone()))
    }
}

impl Stint<'_> {
    pub(crate) fn show(&self, delta: Delta<'_>) {
        self.audience.iter().for_each(|log| self.daemon.store.show(*log, delta));
        (self.daemon.observer)(Update::Live(delta));
    }

    /// Runs install or build commands until one fails, then ends every process that they started.
    pub(crate) async fn prepare(&self, commands: &[Check]) -> Result<Vec<CheckResult>, DaemonError> {
        let mut results: Vec<CheckResult> = Vec::new();
        for command in commands {
            if results.iter().all(CheckResult::has_passed) {
                results.push(self.run(&command.to_string(), argv(command), false).await?);
            }
        }
        self.workspace.close().await;
        Ok(results)
    }

    pub(crate) async fn run(
        &self,
        name: &str,
        argv: Vec<String>,
        is_check: bool,
    ) -> Result<CheckResult, DaemonError> {
        let secrets = self.daemon.config.secrets();
        let command = secrets.mask(name);
        self.show(Delta::CheckStarted { command: &command });
        let started = Instant::now();
        let running = self.workspace.run(argv, Wait::ThenKill(self.time));
        let show_tail = |tail: &str| self.show(Delta::OutputTail { text: &secrets.mask_fragment(tail) });
        let progress = self.workspace.watching(running, &show_tail).await?;

        let duration_ms = started.elapsed().as_millis() as u64;
        let (exit, output) = (progress.exit.unwrap_or(Exit::TimedOut), progress.output.masked(&secrets));
        let (whole, excerpt) = (output.text(), output.within(EXCERPT_BYTES));
        let log = output
            .exceeds(EXCERPT_BYTES)
            .then(|| self.daemon.store.blobs().put(whole.as_bytes()))
            .transpose()?;
        let tests = is_check.then(|| afk_audit::count_tests(&whole)).flatten();
        let result = CheckResult { command, exit, duration_ms, excerpt, log, tests };
        self.show(Delta::CheckEnded { result: &result });
        Ok(result)
    }
}

pub(crate) fn argv(check: &Check) -> Vec<String> {
    match check {
        Check::Shell(line) => shell(line),
        // The words are not expanded. The shell only finds the program, and reports a missing one as usual.
        Check::Program { command, args } => {
            [&shell(r#"exec "$0" "$@""#), std::slice::from_ref(command), args].concat()
        }
    }
}
