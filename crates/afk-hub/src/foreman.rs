//! Driving the runs that no terminal attends to, whenever each is due.
//!
//! Each round reads the hosted runs from the store, so a start after a crash is a round like any other.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use afk_line::{Due, Run};
use afk_link::Outcome;
use afk_protocol::{Gate, RunCommand, RunId};
use afk_store::{Change, Resource};
use jiff::Timestamp;
use tokio::sync::{Notify, broadcast};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::Hub;

/// A timer stands still while the machine sleeps, and the clock does not.
const LONGEST_SLEEP: Duration = Duration::from_secs(30);

pub(crate) struct Foreman {
    pub drives: TaskTracker,
    driven: Mutex<HashSet<RunId>>,
    bell: Notify,
    stop: CancellationToken,
}

impl Foreman {
    pub(crate) fn new(stop: CancellationToken) -> Self {
        Self { drives: TaskTracker::new(), driven: Mutex::default(), bell: Notify::new(), stop }
    }

    fn driven(&self) -> MutexGuard<'_, HashSet<RunId>> {
        self.driven.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.driven().is_empty()
    }

    pub(crate) fn wake(&self) {
        self.bell.notify_one();
    }

    /// Returns when another round may find something to do.
    pub(crate) async fn rest(&self, changes: &mut broadcast::Receiver<Change>, until: Option<Timestamp>) {
        let pause = until.map(|time| Timestamp::now().duration_until(time).try_into().unwrap_or_default());
        tokio::select! {
            () = async { while matches!(changes.recv().await, Ok(Change::Session(_))) {} } => {}
            () = self.bell.notified() => {}
            () = tokio::time::sleep(LONGEST_SLEEP.min(pause.unwrap_or_default())), if pause.is_some() => {}
        }
        *changes = changes.resubscribe();
    }

    pub(crate) async fn finish(&self) {
        self.drives.close();
        self.drives.wait().await;
    }
}

impl Hub {
    pub(crate) async fn tend_runs(self: &Arc<Self>) {
        let mut changes = self.tidings.changes();
        loop {
            let next = self.start_what_is_due(|_| true).await.unwrap_or_else(|problem| {
                (self.warn)(&format!("cannot look for runs to go on with: {problem}"));
                Some(Timestamp::MAX)
            });
            self.foreman.rest(&mut changes, next).await;
        }
    }

    /// Returns when the next of those that are `ours` is due.
    pub(crate) async fn start_what_is_due(
        self: &Arc<Self>,
        is_ours: impl Fn(&RunId) -> bool,
    ) -> Outcome<Option<Timestamp>> {
        let mut times = Vec::new();
        for id in self.store.hosted_runs().await? {
            let log = Resource::Run(&id);
            if self.foreman.driven().contains(&id) {
                continue;
            }
            if self.store.owner(log).await?.is_some() {
                // Its owner may let go of it unfinished.
                times.extend(is_ours(&id).then_some(Timestamp::MAX));
                continue;
            }
            let Some(run) = Run::load(&self.store, &id).await? else { continue };
            match run.due(&self.store).await? {
                Due::Never => self.let_go(&id).await?,
                _ if !is_ours(&id) => {}
                Due::Later => {}
                Due::At(time) if time > Timestamp::now() => times.push(time),
                Due::At(_) => self.drive(
                    run,
                    Some(RunCommand::Resume { runtime: None, model: None, gate: Gate::default() }),
                ),
                Due::Now => self.drive(run, None),
            }
        }
        Ok(times.into_iter().min())
    }

    /// A command is posted before its run is marked as hosted, so looking again afterwards misses none.
    async fn let_go(&self, id: &RunId) -> Outcome<()> {
        self.store.set_hosted(Resource::Run(id), false).await?;
        if self.run(id).await?.due(&self.store).await? != Due::Never {
            self.store.set_hosted(Resource::Run(id), true).await?;
            self.foreman.wake();
        }
        Ok(())
    }

    fn drive(self: &Arc<Self>, Run { id, spec, .. }: Run, command: Option<RunCommand>) {
        let hub = self.clone();
        self.foreman.driven().insert(id.clone());
        self.foreman.drives.spawn(async move {
            let driven = async {
                let coordinator = hub.coordinator(&id, &spec.root, false).await?;
                if let Some(command) = command {
                    coordinator.send(&id, &command).await?;
                }
                Outcome::Ok(coordinator.drive(&id, &hub.foreman.stop).await?)
            };
            if let Err(problem) = driven.await {
                // It then shows as interrupted, and says why when a person resumes it.
                (hub.warn)(&format!("run {id} has stopped: {problem}"));
                let _ = hub.store.set_hosted(Resource::Run(&id), false).await;
            }
            hub.foreman.driven().remove(&id);
            hub.foreman.wake();
        });
    }
}
