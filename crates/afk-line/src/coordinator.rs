//! The reconciler: read the run, take one step, record it, and go round again.

use std::pin::pin;
use std::sync::Arc;

use afk_protocol::{Delta, Observer, RunCommand, RunEvent, RunId, RunSpec, Stage, Update};
use afk_store::{Lease, Log, Posted, Resource, Store, StoreError};
use tokio_util::sync::CancellationToken;

use crate::mail::Mail;
use crate::{Daemon, Run, Saving, accept, decide};

pub struct Coordinator {
    pub(crate) store: Store,
    pub(crate) daemon: Arc<dyn Daemon>,
    pub(crate) observer: Observer,
}

/// A run with the right to change it.
pub(crate) struct Owned {
    pub run: Run,
    pub log: Log<RunEvent>,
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
        let events = Vec::from_iter(is_new.then(|| RunEvent::Submitted(Box::new(spec))));
        for record in log.commit::<Mail>(id, events, None).await? {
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
        let Some(lease) = interrupt.run_until_cancelled(self.wait_for_run(id)).await else {
            return Run::load(&self.store, id).await;
        };
        let Some(mut owned) = self.take(id, lease?).await? else { return Ok(None) };
        let mut slot = None;
        loop {
            self.obey(&mut owned).await?;
            let run = &owned.run;
            if let Some(slot) = slot.take_if(|_| !run.stage.needs_a_slot()) {
                Lease::release(slot).await?;
            }
            if !run.stage.is_working() || interrupt.is_cancelled() {
                break;
            }
            let stop = interrupt.child_token();
            let events = match run.stage {
                Stage::Land { .. } if run.spec.land => Some(self.queue_to_land(&owned, &stop).await?),
                _ => self.until_cancelled(&owned, self.advance(run, &mut slot, &stop), &stop).await?,
            };
            let Some(events) = events else { break };
            self.record(&mut owned, events, None).await?;
        }

        if let Some(slot) = slot {
            slot.release().await?;
        }
        self.let_go(owned).await.map(Some)
    }

    /// Like [`Coordinator::drive`], but only applies the commands that wait, and starts no work.
    pub async fn settle(&self, id: &RunId) -> Result<Option<Run>, StoreError> {
        let Some(mut owned) = self.take(id, self.wait_for_run(id).await?).await? else { return Ok(None) };
        self.obey(&mut owned).await?;
        while matches!(owned.run.stage, Stage::Land { intent: Some(_) }) {
            let events = self.queue_to_land(&owned, &CancellationToken::new()).await?;
            self.record(&mut owned, events, None).await?;
            self.obey(&mut owned).await?;
        }
        self.let_go(owned).await.map(Some)
    }

    /// Writes the lander's rulings into the log of a run whose own process is gone.
    pub(crate) async fn stand_in(&self, id: &RunId) -> Result<(), StoreError> {
        if let Ok(lease) = self.store.try_lease(Resource::Run(id)).await?
            && let Some(mut owned) = self.take(id, lease).await?
        {
            self.obey(&mut owned).await?;
            self.let_go(owned).await?;
        }
        Ok(())
    }

    async fn wait_for_run(&self, id: &RunId) -> Result<Lease, StoreError> {
        let waiting = || (self.observer)(Update::Live(Delta::Waiting { what: "this run" }));
        self.store.lease(Resource::Run(id), waiting).await
    }

    async fn take(&self, id: &RunId, lease: Lease) -> Result<Option<Owned>, StoreError> {
        let mut run = None;
        let log = Log::open(lease, |record| Run::replay(&mut run, id, record)).await?;
        let Some(mut owned) = run.map(|run| Owned { run, log }) else { return Ok(None) };
        if owned.run.stage.is_working() && owned.run.stage != Stage::NEW {
            self.record(&mut owned, vec![RunEvent::TakenUp], None).await?;
        }
        Ok(Some(owned))
    }

    async fn let_go(&self, Owned { run, log }: Owned) -> Result<Run, StoreError> {
        if run.stage.has_ended() {
            // What cannot be cleared away is only litter, and the run's outcome stands.
            let _ = self.daemon.clean_up(&run).await;
        }
        log.close().await.map(|()| run)
    }

    /// Applies the mail. What no longer applies is dropped, so the first answer wins.
    ///
    /// The lander posts its claim and then looks for a cancellation, and this takes claims first. So of the two, at
    /// least one sees the other, and a cancelled run never lands.
    async fn obey(&self, owned: &mut Owned) -> Result<(), StoreError> {
        let mut mail: Vec<Posted<Mail>> = owned.log.inbox().await?;
        mail.sort_by_key(|posted| !posted.command.is_ruling());
        for posted in &mail {
            let run = &owned.run;
            let events = match &posted.command {
                Mail::Ruling(ruling) if ruling.holds_for(run) => ruling.events.clone(),
                Mail::Ruling(_) => Vec::new(),
                // It stays in the inbox until it is known whether the branch has moved.
                Mail::Command(RunCommand::Cancel) if matches!(run.stage, Stage::Land { intent: Some(_) }) => {
                    continue;
                }
                Mail::Command(command) => match accept(run, command) {
                    Ok(events) if *command == RunCommand::Cancel => self.cancel(run, events).await,
                    accepted => accepted.unwrap_or_default(),
                },
            };
            self.record(owned, events, Some(posted)).await?;
        }
        Ok(())
    }

    /// The events of a cancellation, after those that save the work. If it comes too late, those of the landing.
    async fn cancel(&self, run: &Run, cancellation: Vec<RunEvent>) -> Vec<RunEvent> {
        if let Ok(Some(intent)) = self.landed_intent(run).await {
            return if run.intent().is_some() { Vec::new() } else { decide::claimed(intent.clone()) };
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

    /// Awaits `work`, and cancels `stop` if a cancellation reaches the inbox meanwhile.
    pub(crate) async fn until_cancelled<T>(
        &self,
        owned: &Owned,
        work: impl Future<Output = Result<T, StoreError>>,
        stop: &CancellationToken,
    ) -> Result<T, StoreError> {
        let mut work = pin!(work);
        tokio::select! {
            outcome = &mut work => outcome,
            waited = owned.log.wait_for(Mail::is_cancel) => {
                stop.cancel();
                waited.and(work.await)
            }
        }
    }

    async fn record(
        &self,
        owned: &mut Owned,
        events: Vec<RunEvent>,
        cause: Option<&Posted<Mail>>,
    ) -> Result<(), StoreError> {
        if events.is_empty() && cause.is_none() {
            return Ok(());
        }
        for record in owned.log.commit(&owned.run.id, events, cause).await? {
            (self.observer)(Update::Run { run_id: &owned.run.id, record: &record });
            owned.run.apply(record);
        }
        Ok(())
    }
}
