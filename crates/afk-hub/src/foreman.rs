//! The runs that this hub drives, from their submission or a person's command until they end or wait.

use std::sync::Arc;
use std::time::Duration;

use afk_line::{Coordinator, Report, Run, accept};
use afk_link::{Code, NewRun, Outcome};
use afk_protocol::{RunCommand, RunId};
use afk_store::{Resource, RunFilter};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::Hub;

/// A command's answer shows its effect, unless that takes longer than this.
const TIME_TO_OBEY: Duration = Duration::from_secs(3);

pub(crate) struct Foreman {
    drives: TaskTracker,
    stop: CancellationToken,
}

impl Foreman {
    pub(crate) fn new(stop: CancellationToken) -> Self {
        Self { drives: TaskTracker::new(), stop }
    }

    pub(crate) async fn finish(&self) {
        self.drives.close();
        self.drives.wait().await;
    }
}

impl Hub {
    pub(crate) async fn run(&self, id: &RunId) -> Outcome<Run> {
        Run::load(&self.store, id)
            .await?
            .ok_or_else(|| Code::NotFound.because(format!("there is no run `{id}`")))
    }

    pub(crate) async fn report(&self, id: &RunId) -> Outcome<Report> {
        let (mut run, log) = (self.run(id).await?, Resource::Run(id));
        let is_active = run.stage.is_working() && self.store.holders_of(log).await?.of(log).is_some();
        let session =
            if run.has_unsaved_work { self.link.session(&run.spec.session).await.ok() } else { None };
        run.observe(is_active, session.map(|session| session.spend));
        Ok(Report::of(&run, is_active))
    }

    /// The newest first.
    pub(crate) async fn reports(&self, filter: RunFilter<'_>, most: u32) -> Outcome<Vec<Report>> {
        let mut reports = Vec::new();
        for id in self.store.runs(filter, most).await? {
            reports.push(self.report(&id).await?);
        }
        Ok(reports)
    }

    async fn coordinator(&self, root: &std::path::Path, only_ends: bool) -> Outcome<Coordinator> {
        Ok(Coordinator::new(self.store.clone(), self.link.worker(root, only_ends).await?, Arc::new(|_| ())))
    }

    /// Safe to repeat with the same id.
    pub(crate) async fn submit(self: &Arc<Self>, id: &RunId, new: NewRun) -> Outcome<Report> {
        if self.run(id).await.is_err() {
            let spec = self.link.survey(new).await?;
            let coordinator = self.coordinator(&spec.root, false).await?;
            self.store.set_hosted(Resource::Run(id), true).await?;
            coordinator.submit(id, spec).await?;
            self.drive(coordinator, id.clone());
            self.wait_until(id, |report| report.seq > 1).await;
        }
        self.report(id).await
    }

    pub(crate) async fn command(self: &Arc<Self>, id: &RunId, command: RunCommand) -> Outcome<Report> {
        let run = self.run(id).await?;
        let command = self.link.screen(&run, command).await?;
        // A run that is merely interrupted needs no command, only a process.
        let is_plain_resume = command == RunCommand::Resume { model: None, gate: Default::default() };
        let needs_command = !(is_plain_resume && run.stage.is_working());
        if needs_command {
            accept(&run, &command).map_err(|refusal| Code::Conflict.because(refusal))?;
        }
        let only_ends = matches!(command, RunCommand::Cancel | RunCommand::Reject { .. });
        let coordinator = self.coordinator(&run.spec.root, only_ends).await?;
        self.store.set_hosted(Resource::Run(id), true).await?;
        if needs_command {
            coordinator.send(id, &command).await?;
        }
        self.drive(coordinator, id.clone());
        self.wait_until(id, |report| {
            if only_ends { !report.active && report.seq > run.seq } else { report.seq > run.seq }
        })
        .await;
        self.report(id).await
    }

    async fn wait_until(&self, id: &RunId, is_done: impl Fn(&Report) -> bool) {
        let mut changes = self.tidings.changes();
        let wait = async {
            while self.report(id).await.is_ok_and(|report| !is_done(&report)) {
                let _ = changes.recv().await;
            }
        };
        let _ = tokio::time::timeout(TIME_TO_OBEY, wait).await;
    }

    fn drive(self: &Arc<Self>, coordinator: Coordinator, id: RunId) {
        let hub = self.clone();
        self.foreman.drives.spawn(async move {
            let log = Resource::Run(&id);
            let driven = async {
                let is_working = coordinator
                    .drive(&id, &hub.foreman.stop)
                    .await?
                    .is_some_and(|run| run.stage.is_working());
                hub.store.set_hosted(log, is_working || hub.store.has_mail(log).await?).await
            };
            if let Err(error) = driven.await {
                (hub.warn)(&format!("run {id} has stopped: {error}"));
            }
        });
    }

    /// Goes on with those that were under way when the last hub ended.
    pub(crate) async fn take_up_runs(self: &Arc<Self>) {
        for id in self.store.hosted_runs().await.unwrap_or_default() {
            match async { self.coordinator(&self.run(&id).await?.spec.root, false).await }.await {
                Ok(coordinator) => self.drive(coordinator, id),
                Err(problem) => {
                    (self.warn)(&format!("cannot go on with run {id}: {problem}"));
                    let _ = self.store.set_hosted(Resource::Run(&id), false).await;
                }
            }
        }
    }
}
