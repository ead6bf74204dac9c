//! The reconciler: read the run, take one step, record it, and go round again.

use std::pin::pin;
use std::sync::Arc;

use afk_protocol::{
    Delta, Observer, ProjectId, RunCommand, RunEvent, RunId, RunSpec, Stage, TurnEnd, Update,
};
use afk_store::{Durability, Lease, Log, Posted, Resource, Store, StoreError};
use tokio_util::sync::CancellationToken;

use crate::{Breakdown, Daemon, Run, Saving, accept, decide, message};

pub struct Coordinator {
    store: Store,
    daemon: Arc<dyn Daemon>,
    observer: Observer,
}

/// A run with the right to change it.
struct Owned {
    run: Run,
    log: Log<RunEvent>,
}

impl Coordinator {
    pub fn new(store: Store, daemon: Arc<dyn Daemon>, observer: Observer) -> Self {
        Self { store, daemon, observer }
    }

    /// Stores a new run, unless there is one of that id. Nothing happens to it until it is driven.
    pub async fn submit(&self, id: &RunId, spec: RunSpec) -> Result<(), StoreError> {
        let mut is_new = true;
        let mut log =
            Log::open(self.store.lease(Resource::Run(id), || ()).await?, |_| is_new = false).await?;
        let events = Vec::from_iter(is_new.then_some(RunEvent::Submitted(spec)));
        for record in log.commit(id, events, None, Durability::Written).await? {
            (self.observer)(Update::Run { run_id: id, record: &record });
        }
        log.close().await
    }

    /// Hands a command to whichever process drives the run, now or next.
    pub async fn send(&self, id: &RunId, command: &RunCommand) -> Result<(), StoreError> {
        self.store.post(Resource::Run(id), command).await
    }

    /// Moves the run on until it ends, waits for someone, or `interrupt` is cancelled. If another process is
    /// driving it, waits for that one first. `None` if there is no such run.
    pub async fn drive(&self, id: &RunId, interrupt: &CancellationToken) -> Result<Option<Run>, StoreError> {
        let Some(owned) = interrupt.run_until_cancelled(self.take(id)).await else {
            return Run::load(&self.store, id).await;
        };
        let Some(mut owned) = owned? else { return Ok(None) };
        let mut lander = None;
        loop {
            self.obey(&mut owned).await?;
            // Held through a rebase and its gate, so that runs take turns and do not keep moving each other's base.
            if !matches!(owned.run.stage, Stage::Land { .. } | Stage::Prove) {
                release(lander.take()).await?;
            }
            if !owned.run.stage.is_working() || interrupt.is_cancelled() {
                break;
            }
            let events = self.until_cancelled(&owned, &mut lander, interrupt.child_token()).await?;
            self.record(&mut owned, events, None).await?;
        }

        release(lander).await?;
        self.let_go(owned).await.map(Some)
    }

    /// Like [`Coordinator::drive`], but only applies the commands that wait, and starts no work.
    pub async fn settle(&self, id: &RunId) -> Result<Option<Run>, StoreError> {
        let Some(mut owned) = self.take(id).await? else { return Ok(None) };
        self.obey(&mut owned).await?;
        self.let_go(owned).await.map(Some)
    }

    async fn take(&self, id: &RunId) -> Result<Option<Owned>, StoreError> {
        let mut run = None;
        let log = Log::open(self.lease(id, Resource::Run(id), "this run").await?, |record| {
            Run::replay(&mut run, id, record)
        })
        .await?;
        let Some(mut owned) = run.map(|run| Owned { run, log }) else { return Ok(None) };
        if owned.run.stage.is_working() && owned.run.stage != Stage::Queued {
            self.record(&mut owned, vec![RunEvent::TakenUp], None).await?;
        }
        Ok(Some(owned))
    }

    async fn let_go(&self, Owned { run, log }: Owned) -> Result<Run, StoreError> {
        if run.stage.has_ended() && !run.has_unsaved_work {
            // What cannot be removed is only litter, and the run's outcome stands.
            let _ = self.daemon.clean_up(&run).await;
        }
        log.close().await.map(|()| run)
    }

    /// Applies the commands in the inbox. One that no longer applies is dropped, so the first answer wins.
    async fn obey(&self, owned: &mut Owned) -> Result<(), StoreError> {
        for posted in owned.log.inbox().await? {
            let events = match accept(&owned.run, &posted.command) {
                Ok(events) if posted.command == RunCommand::Cancel => self.cancel(&owned.run, events).await,
                accepted => accepted.unwrap_or_default(),
            };
            self.record(owned, events, Some(&posted)).await?;
        }
        Ok(())
    }

    /// The events of a cancellation, after those that save the work. None if it comes too late.
    async fn cancel(&self, run: &Run, cancellation: Vec<RunEvent>) -> Vec<RunEvent> {
        if let Some(commit) = run.intent()
            && self.daemon.has_landed(run, commit).await.unwrap_or(false)
        {
            return Vec::new();
        }
        let mut events = Vec::new();
        if run.has_unsaved_work {
            events.extend(self.daemon.spend(run).await.ok().map(RunEvent::Spent));
            // If this fails the work stays unsaved, and its checkout is kept.
            let saved = self.daemon.capture(run, &run.unfinished_message(), Saving::Unfinished).await;
            events.extend(saved.ok().flatten().map(|saved| RunEvent::Captured(saved.candidate)));
        }
        [events, cancellation].concat()
    }

    /// Takes one step, telling it to stop early if a cancellation reaches the inbox.
    async fn until_cancelled(
        &self,
        owned: &Owned,
        lander: &mut Option<Lease>,
        stop: CancellationToken,
    ) -> Result<Vec<RunEvent>, StoreError> {
        let run = &owned.run;
        let mut step = pin!(async {
            if matches!(run.stage, Stage::Land { .. }) && run.spec.land && lander.is_none() {
                let project = ProjectId::of(&run.spec.root);
                match stop
                    .run_until_cancelled(self.lease(&run.id, Resource::Lander(&project), "the merge queue"))
                    .await
                {
                    Some(lease) => *lander = Some(lease?),
                    None => return Ok(Vec::new()),
                }
            }
            Ok(self.step(run, &stop).await.unwrap_or_else(|error| decide::broke(run, error.to_string())))
        });
        tokio::select! {
            events = &mut step => events,
            waited = owned.log.wait_for(|command: &RunCommand| *command == RunCommand::Cancel) => {
                stop.cancel();
                waited.and(step.await)
            }
        }
    }

    async fn step(&self, run: &Run, stop: &CancellationToken) -> Result<Vec<RunEvent>, Breakdown> {
        let daemon = &self.daemon;
        // A command that was stopped has not failed, so its result is thrown away.
        let unless_stopped = |events| if stop.is_cancelled() { Vec::new() } else { events };

        Ok(match (&run.stage, &run.candidate) {
            (Stage::Queued, _) => match &run.spec.work {
                Some(tree) => {
                    decide::handed_in(run, daemon.take_in(run, tree, &message::for_handed_in(run)).await?)
                }
                None => decide::queued(run),
            },
            (Stage::Workstation { then }, _) => {
                unless_stopped(decide::prepared(run, then, daemon.prepare(run, stop).await?))
            }
            (Stage::Build { brief }, _) => {
                let Some(built) = daemon.build(run, brief, stop).await? else {
                    return Ok(decide::checkout_lost(brief));
                };
                let (summary, saving) = match &built.end {
                    TurnEnd::Completed { text } => (text.as_str(), Saving::Finished),
                    _ => ("", Saving::Unfinished),
                };
                match daemon.capture(run, &message::for_commit(run, summary), saving).await? {
                    Some(captured) => decide::built(run, built, captured),
                    None => decide::checkout_lost(brief),
                }
            }
            (Stage::Prove, Some(candidate)) => {
                unless_stopped(decide::proved(run, candidate, daemon.prove(run, candidate, stop).await?))
            }
            (Stage::Land { .. }, Some(candidate)) if !run.spec.land => {
                decide::published(candidate, daemon.publish(run, candidate).await?)
            }
            (Stage::Land { intent: None }, Some(candidate)) => {
                decide::rebased(run, candidate, daemon.rebase(run, candidate).await?)
            }
            (Stage::Land { intent: Some(_) }, Some(candidate)) => {
                decide::landed(run, candidate, daemon.land(run, candidate).await?)
            }
            (stage, _) => decide::broke(
                run,
                format!("the run's log reached the stage {} with no work in it", stage.label()),
            ),
        })
    }

    async fn record(
        &self,
        owned: &mut Owned,
        events: Vec<RunEvent>,
        cause: Option<&Posted<RunCommand>>,
    ) -> Result<(), StoreError> {
        let is_intent =
            |event: &RunEvent| matches!(event, RunEvent::Entered { stage: Stage::Land { intent: Some(_) } });
        let durability = if events.iter().any(is_intent) { Durability::Synced } else { Durability::Written };
        for record in owned.log.commit(&owned.run.id, events, cause, durability).await? {
            (self.observer)(Update::Run { run_id: &owned.run.id, record: &record });
            owned.run.apply(record);
        }
        Ok(())
    }

    async fn lease(&self, run: &RunId, resource: Resource<'_>, what: &str) -> Result<Lease, StoreError> {
        let waiting = || {
            (self.observer)(Update::Live(Delta::Waiting { what }));
            if !matches!(resource, Resource::Run(_)) {
                self.store.show(Resource::Run(run), Delta::Waiting { what });
            }
        };
        self.store.lease(resource, waiting).await
    }
}

async fn release(lease: Option<Lease>) -> Result<(), StoreError> {
    match lease {
        Some(lease) => lease.release().await,
        None => Ok(()),
    }
}
