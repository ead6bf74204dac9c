//! Submitting runs, commanding them and reporting on them. The foreman then drives them.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use afk_line::{Coordinator, Report, Run, accept};
use afk_link::{Code, NewRun, Outcome};
use afk_protocol::{RunCommand, RunId};
use afk_store::{Resource, RunFilter};

use crate::Hub;

/// A command's answer shows its effect, unless that takes longer than this.
const TIME_TO_OBEY: Duration = Duration::from_secs(3);

impl Hub {
    pub(crate) async fn run(&self, id: &RunId) -> Outcome<Run> {
        Run::load(&self.store, id)
            .await?
            .ok_or_else(|| Code::NotFound.because(format!("there is no run `{id}`")))
    }

    /// With its figures as of now, and whether a process is driving it.
    pub(crate) async fn observed(&self, id: &RunId) -> Outcome<(Run, bool)> {
        let (mut run, log) = (self.run(id).await?, Resource::Run(id));
        let is_active = run.stage.is_working() && self.store.holders_of(log).await?.of(log).is_some();
        let session =
            if run.has_unsaved_work { self.link.session(&run.spec.session).await.ok() } else { None };
        run.observe(is_active, session.map(|session| session.spend));
        Ok((run, is_active))
    }

    pub(crate) async fn report(&self, id: &RunId) -> Outcome<Report> {
        self.observed(id).await.map(|(run, is_active)| Report::of(&run, is_active))
    }

    /// The newest first.
    pub(crate) async fn reports(&self, filter: RunFilter<'_>, most: u32) -> Outcome<Vec<Report>> {
        let mut reports = Vec::new();
        for id in self.store.runs(filter, most).await? {
            reports.push(self.report(&id).await?);
        }
        Ok(reports)
    }

    pub(crate) async fn coordinator(&self, id: &RunId, root: &Path, only_ends: bool) -> Outcome<Coordinator> {
        Ok(Coordinator::new(
            self.store.clone(),
            self.link.worker(id, root, only_ends).await?,
            Arc::new(|_| ()),
        ))
    }

    /// Safe to repeat with the same id.
    pub(crate) async fn submit(&self, id: &RunId, new: NewRun) -> Outcome<Report> {
        if self.run(id).await.is_err() {
            let spec = self.link.survey(new).await?;
            let coordinator = self.coordinator(id, &spec.root, false).await?;
            self.store.set_hosted(Resource::Run(id), true).await?;
            coordinator.submit(id, spec).await?;
            self.foreman.wake();
            self.wait_until(id, |report| report.seq > 1).await;
        }
        self.report(id).await
    }

    pub(crate) async fn command(&self, id: &RunId, command: RunCommand) -> Outcome<Report> {
        let run = self.run(id).await?;
        let command = self.link.screen(&run, command).await?;
        // A run that is merely interrupted needs no command, only a process.
        let is_plain_resume =
            command == RunCommand::Resume { runtime: None, model: None, gate: Default::default() };
        let needs_command = !(is_plain_resume && run.stage.is_working());
        if needs_command {
            accept(&run, &command).map_err(|refusal| Code::Conflict.because(refusal))?;
        }
        let only_ends = matches!(command, RunCommand::Cancel | RunCommand::Reject { .. });
        let coordinator = self.coordinator(id, &run.spec.root, only_ends).await?;
        if needs_command {
            coordinator.send(id, &command).await?;
        }
        if only_ends {
            let id = id.clone();
            self.foreman.drives.spawn(async move { coordinator.settle(&id).await });
        } else {
            self.store.set_hosted(Resource::Run(id), true).await?;
            self.foreman.wake();
        }
        self.wait_until(id, |report| report.seq > run.seq && !(only_ends && report.active)).await;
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
}
