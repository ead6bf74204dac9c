//! The merge queue.
//!
//! The owner of each run in the queue competes for the project's lander. The one that gets it makes one pass for them
//! all: it stacks the candidates on the target's tip, runs the landing checks once, and moves the branch. A red batch
//! is stored as the suspects, and each later pass takes the first half of those, until one is left to eject.

use std::collections::HashSet;

use afk_protocol::text::{count, some_of};
use afk_protocol::{
    Candidate, CommitId, Delta, FindingKind, Gate, Intent, Landing, ProjectId, Proof, RunEvent, RunId,
    Source, Stage, Update,
};
use afk_store::{Lease, Log, News, Resource, StoreError, Stretch};
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use crate::coordinator::Owned;
use crate::decide::{self, Events};
use crate::mail::{Mail, Ruling};
use crate::{Breakdown, Coordinator, Rebase, Run, Trial};

const LARGEST_BATCH: usize = 64;

/// The lander's own log.
#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Entry {
    /// The landing checks were run on `batch`. One of `suspects`, which are in order, breaks them.
    Gated {
        batch: Vec<RunId>,
        suspects: Vec<RunId>,
    },
    Moving {
        to: CommitId,
    },
}

/// Candidates on top of each other, and what their tip must pass.
struct Stack {
    from: CommitId,
    layers: Vec<(Run, Candidate)>,
    gate: Gate,
}

impl Coordinator {
    /// Waits for a ruling on the run, or for the lander, and then makes a pass.
    pub(crate) async fn queue_to_land(
        &self,
        owned: &Owned,
        stop: &CancellationToken,
    ) -> Result<Events, StoreError> {
        let run = &owned.run;
        // From here the work would only go on in a new checkout, so another run may have this one.
        let _ = self.daemon.clean_up(run).await;
        let is_news = |mail: &Mail| mail.is_ruling() || run.intent().is_none();
        let project = ProjectId::of(&run.spec.root);
        let lease = tokio::select! {
            lease = self.wait_for_lander(run, &project) => lease?,
            waited = owned.log.wait_for(is_news) => return waited.map(|()| Vec::new()),
            () = stop.cancelled() => return Ok(Vec::new()),
        };
        let mut log = Log::after(lease, self.store.last_seq(Resource::Lander(&project)).await?);
        let has_news = owned.log.inbox().await?.iter().any(|posted| is_news(&posted.command));
        let events = match run.intent() {
            _ if has_news => Vec::new(),
            Some(intent) => {
                self.finish(run, intent).await.unwrap_or_else(|error| decide::broke(run, error.to_string()))
            }
            None => self
                .until_cancelled(owned, self.pass(&mut log, &project, stop), stop)
                .await
                .map(|()| Vec::new())?,
        };
        log.close().await.map(|()| events)
    }

    /// Meanwhile shows what the present lander does.
    async fn wait_for_lander(&self, run: &Run, project: &ProjectId) -> Result<Lease, StoreError> {
        let (lander, waiting) = (Resource::Lander(project), Delta::Waiting { what: "the merge queue" });
        loop {
            let mut holder = match self.store.try_lease(lander).await? {
                Ok(lease) => return Ok(lease),
                Err(holder) => holder,
            };
            if run.intent().is_none() {
                (self.observer)(Update::Live(waiting));
                self.store.show(Resource::Run(&run.id), waiting);
            }
            while let Some(news) = holder.news().await {
                match news {
                    News::Live(progress) => (self.observer)(Update::Live(progress.as_delta())),
                    _ if !self.store.still_holds(lander, &holder).await? => break,
                    _ => {}
                }
            }
        }
    }

    /// The lander that claimed the run has gone without saying what came of it.
    async fn finish(&self, run: &Run, intent: &Intent) -> Result<Events, Breakdown> {
        let landing = match self.daemon.find_landed(run, std::slice::from_ref(&intent.to)).await? {
            Some(_) => self.daemon.land(run, intent).await?,
            None => Landing::Moved,
        };
        Ok(decide::landed(run, intent, &landing))
    }

    /// A push that was cut short can go through after it was given up.
    pub(crate) async fn landed_intent<'a>(&self, run: &'a Run) -> Result<Option<&'a Intent>, Breakdown> {
        let tips: Vec<CommitId> = run.intents.iter().map(|intent| intent.to.clone()).collect();
        let landed = if tips.is_empty() { None } else { self.daemon.find_landed(run, &tips).await? };
        Ok(run.intents.iter().find(|intent| Some(&intent.to) == landed.as_ref()))
    }

    async fn pass(
        &self,
        log: &mut Log<Entry>,
        project: &ProjectId,
        stop: &CancellationToken,
    ) -> Result<(), StoreError> {
        let last =
            self.store.last_event(Resource::Lander(project), Stretch::after(0).of_kinds(&["gated"])).await?;
        let suspects = match last.map(|record| record.event) {
            Some(Entry::Gated { suspects, .. }) => suspects,
            _ => Vec::new(),
        };
        let (batch, suspects) = next_batch(self.ready(project).await?, suspects);
        let Some(stack) = self.stack(batch).await? else { return Ok(()) };
        let Some((last, tip)) = stack.layers.last() else { return Ok(()) };
        if stack.layers.len() == 1 && last.current_proof().is_some_and(|proof| proof.tree == tip.tree) {
            return self.land(log, stack, None).await;
        }

        let batch: Vec<RunId> = stack.layers.iter().map(|(run, _)| run.id.clone()).collect();
        let audience = batch.iter().map(Resource::Run).chain([Resource::Lander(project)]).collect();
        let names = some_of(&batch.iter().map(RunId::to_string).collect::<Vec<_>>());
        let purpose = format!(
            "running the landing checks for {} on the new tip: {names}",
            count(batch.len() as u64, "change")
        );
        let trial = Trial { purpose: Some(purpose), ..Trial::of(last, &tip.commit, &stack.gate, audience) };
        let proof = match self.daemon.run_gate(&trial, stop).await {
            _ if stop.is_cancelled() => return Ok(()),
            Err(error) => return self.rule(last, decide::broke(last, error.to_string())).await,
            Ok(proof) => proof,
        };
        let suspects = match (proof.is_green(), batch.len()) {
            (true, _) => suspects.into_iter().filter(|suspect| !batch.contains(suspect)).collect(),
            (false, 1) => Vec::new(),
            (false, _) => batch.clone(),
        };
        self.count_tests(project, &tip.commit, &proof).await?;
        log.append(Entry::Gated { batch, suspects }).await?;
        match proof.is_green() {
            true => self.land(log, stack, Some(proof)).await,
            false if stack.layers.len() == 1 => {
                self.rule(last, decide::ejected(last, tip.clone(), proof)).await
            }
            false => Ok(()),
        }
    }

    /// The runs in the queue that some process is driving, and that have nothing else to attend to.
    async fn ready(&self, project: &ProjectId) -> Result<Vec<Run>, StoreError> {
        let (holders, mut ready) = (self.store.holders().await?, Vec::new());
        for id in self.store.landing_runs(project).await? {
            if holders.of(Resource::Run(&id)).is_some() && !self.store.has_mail(Resource::Run(&id)).await? {
                let run = Run::load(&self.store, &id).await?;
                ready.extend(run.filter(|run| run.stage == Stage::READY && run.spec.land));
            }
        }
        Ok(ready)
    }

    /// Takes as many of the runs as can land together, and rules on those that cannot land at all.
    async fn stack(&self, runs: Vec<Run>) -> Result<Option<Stack>, StoreError> {
        let Some(first) = runs.first() else { return Ok(None) };
        let from = match self.daemon.tip(first).await {
            Ok(tip) => tip,
            Err(error) => {
                return self.rule(first, decide::broke(first, error.to_string())).await.map(|()| None);
            }
        };
        let mut stack = Stack { from, layers: Vec::new(), gate: Gate::default() };
        for run in runs {
            let events = self
                .add(&mut stack, &run)
                .await
                .unwrap_or_else(|error| decide::broke(&run, error.to_string()));
            if !events.is_empty() {
                self.rule(&run, events).await?;
            }
        }
        Ok(Some(stack))
    }

    /// A run that does not fit on the others is left for a later pass. Returns the ruling on one that fits nowhere.
    async fn add(&self, stack: &mut Stack, run: &Run) -> Result<Events, Breakdown> {
        if let Some(intent) = self.landed_intent(run).await? {
            return Ok(decide::claimed(intent.clone()));
        }
        let Some(candidate) =
            run.candidate.as_ref().filter(|_| run.current_proof().is_some_and(Proof::is_green))
        else {
            return Ok(vec![decide::enter(Stage::Prove)]);
        };
        let (gate, top) = (self.daemon.gate(run, &stack.from).await?.for_landing(), stack.layers.last());
        let is_prepared_alike = (&gate.install, &gate.build) == (&stack.gate.install, &stack.gate.build);
        if top.is_some_and(|(below, _)| lands_alone(below) || lands_alone(run) || !is_prepared_alike) {
            return Ok(Vec::new());
        }
        let onto = top.map_or(&stack.from, |(_, below)| &below.commit);
        let rebase = match *onto == candidate.base {
            true => Rebase::Clean(candidate.clone()),
            false => self.daemon.rebase(run, candidate, onto).await?,
        };
        match rebase {
            // The merge has followed a rename, to a path that nobody has judged.
            Rebase::Clean(layer) if !is_within(&layer, candidate) => {
                let anew = vec![RunEvent::Captured(layer), decide::enter(Stage::Prove)];
                return Ok(if top.is_none() { anew } else { Vec::new() });
            }
            Rebase::Clean(layer) if !layer.files.is_empty() => stack.push(run.clone(), layer, gate),
            misfit if top.is_none() => return Ok(decide::misfit(run, misfit)),
            _ => {}
        }
        Ok(Vec::new())
    }

    async fn land(&self, log: &mut Log<Entry>, stack: Stack, proof: Option<Proof>) -> Result<(), StoreError> {
        let Stack { from, layers, .. } = stack;
        let Some(to) = layers.last().map(|(_, tip)| tip.commit.clone()) else { return Ok(()) };
        let (batch, mut claimed): (Vec<RunId>, _) =
            (layers.iter().map(|(run, _)| run.id.clone()).collect(), Vec::new());
        for (mut run, candidate) in layers {
            let intent = Intent {
                candidate,
                from: from.clone(),
                to: to.clone(),
                batch: batch.clone(),
                proof: proof.clone(),
            };
            self.post(&run, decide::claimed(intent.clone())).await?;
            run.stage = Stage::Land { intent: Some(Box::new(intent.clone())) };
            claimed.push((run, intent));
        }
        log.append_synced(Entry::Moving { to }).await?;

        let mut are_all_willing = true;
        for (run, _) in &claimed {
            are_all_willing &= self.is_willing(run).await?;
        }
        let landing = match claimed.last() {
            Some((run, intent)) if are_all_willing => self.daemon.land(run, intent).await,
            _ => Ok(Landing::Moved),
        };
        for (run, intent) in &claimed {
            let events = match &landing {
                Ok(landing) => decide::landed(run, intent, landing),
                Err(error) => decide::broke(run, error.to_string()),
            };
            self.rule(run, events).await?;
        }
        Ok(())
    }

    /// Whether nobody has cancelled the run. The inbox is read first, since a command moves from there to the log.
    async fn is_willing(&self, run: &Run) -> Result<bool, StoreError> {
        let mail = self.store.mail::<Mail>(Resource::Run(&run.id)).await?;
        let is_unchanged =
            |now: Run| matches!(now.stage, Stage::Land { .. }) && now.candidate == run.candidate;
        Ok(!mail.iter().any(|posted| posted.command.is_cancel())
            && Run::load(&self.store, &run.id).await?.is_some_and(is_unchanged))
    }

    async fn post(&self, run: &Run, events: Events) -> Result<(), StoreError> {
        self.store.post(Resource::Run(&run.id), &Ruling::on(run, events)).await
    }

    async fn rule(&self, run: &Run, events: Events) -> Result<(), StoreError> {
        self.post(run, events).await?;
        self.stand_in(&run.id).await
    }
}

impl Stack {
    /// The tip must pass the landing checks of every run below it.
    fn push(&mut self, run: Run, candidate: Candidate, gate: Gate) {
        let mut checks = std::mem::take(&mut self.gate.checks);
        for check in gate.all_checks() {
            checks.extend((!checks.contains(check)).then(|| check.clone()));
        }
        self.gate = Gate { checks, fast_checks: Vec::new(), ..gate };
        self.layers.push((run, candidate));
    }
}

fn is_within(layer: &Candidate, candidate: &Candidate) -> bool {
    let judged: HashSet<&str> = candidate.files.iter().map(|file| file.path.as_str()).collect();
    layer.files.iter().all(|file| judged.contains(file.path.as_str()))
}

/// A session's change is also in the user's files, and one to afk's settings defines the gate of those behind it.
fn lands_alone(run: &Run) -> bool {
    let mut findings = run.inspection.iter().flat_map(|inspection| &inspection.findings);
    run.spec.source == Source::Session
        || findings.any(|weighed| weighed.finding.kind == FindingKind::OwnSettings)
}

/// The runs to try next, and the suspects that are still in the queue.
fn next_batch(mut ready: Vec<Run>, mut suspects: Vec<RunId>) -> (Vec<Run>, Vec<RunId>) {
    suspects.retain(|suspect| ready.iter().any(|run| run.id == *suspect));
    if !suspects.is_empty() {
        let half = &suspects[..(suspects.len() / 2).max(1)];
        ready.retain(|run| half.contains(&run.id));
    }
    let destination = |run: &Run| (run.spec.target.clone(), run.spec.remote.clone());
    let first = ready.first().map(destination);
    ready.retain(|run| Some(destination(run)) == first);
    ready.truncate(LARGEST_BATCH);
    (ready, suspects)
}
