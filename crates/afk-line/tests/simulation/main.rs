//! The real reconciler and store, against a made-up repository, with crashes, base moves, conflicts and flaky checks.
//!
//! A seed decides the tasks and the rates of trouble. How the runs interleave is left to the scheduler.

#![expect(clippy::unwrap_used, clippy::disallowed_methods, reason = "tests")]

mod repository;

use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use afk_line::{Coordinator, Run};
use afk_protocol::*;
use afk_store::{Resource, Store};
use fastrand::Rng;
use futures_util::future::join_all;
use repository::{Repository, Task, Trouble};
use tokio_util::sync::CancellationToken;

struct History {
    store: Store,
    repository: Arc<Repository>,
    coordinator: Coordinator,
    project: ProjectId,
    runs: Vec<RunId>,
}

impl History {
    async fn new(store: &Store, name: &str, tasks: Vec<Task>, trouble: Trouble, slots: u32) -> Self {
        let runs: Vec<RunId> =
            (0..tasks.len()).map(|number| RunId::new(format!("{name}-{number}"))).collect();
        let repository = Arc::new(Repository::new(runs.iter().cloned().zip(tasks).collect(), trouble));
        let coordinator = Coordinator::new(store.clone(), repository.clone(), Arc::new(|_| ()));
        for id in &runs {
            coordinator.submit(id, RunSpec { slots, ..afk_testkit::run_spec(name) }).await.unwrap();
        }
        Self { store: store.clone(), repository, coordinator, project: ProjectId::of(name.as_ref()), runs }
    }

    async fn run(&self, id: &RunId) -> Run {
        Run::load(&self.store, id).await.unwrap().unwrap()
    }

    /// Drives the run to its end as its user would: starting again after each crash, approving, and resuming.
    async fn see_through(&self, id: &RunId, mut random: Rng, mut crashes: u32) {
        let (stop, mut patience) = (CancellationToken::new(), 30);
        loop {
            let life = if crashes > 0 { random.u32(1..250) } else { u32::MAX };
            if die_after(life, self.coordinator.drive(id, &stop)).await.map(Result::unwrap).is_none() {
                crashes -= 1;
                continue;
            }
            let run = self.run(id).await;
            patience -= 1;
            assert!(patience > 0, "{id} keeps stopping: {:?}", run.stage);
            let command = match (&run.stage, run.candidate) {
                (Stage::Shipped { .. } | Stage::Cancelled { .. }, _) => return,
                (Stage::AwaitingApproval { .. }, Some(candidate)) => {
                    self.repository.approve(id);
                    RunCommand::Approve { commit: candidate.commit, by: "A".to_owned() }
                }
                _ => RunCommand::Resume { runtime: None, model: None, gate: Gate::default() },
            };
            self.coordinator.send(id, &command).await.unwrap();
        }
    }

    async fn cancel_some_time(&self, id: &RunId, mut random: Rng) {
        let moment = random.u64(1..12);
        while self.run(id).await.seq < moment && !self.run(id).await.stage.has_ended() {
            tokio::task::yield_now().await;
        }
        self.coordinator.send(id, &RunCommand::Cancel).await.unwrap();
    }

    async fn assert_each_landed_once_or_not_at_all(&self) {
        for id in &self.runs {
            let expected = match self.run(id).await.stage {
                Stage::Shipped { commit } => vec![commit],
                _ => Vec::new(),
            };
            assert_eq!(self.repository.commits_of(id), expected, "{id}");
        }
    }
}

/// Drops the work wherever it stands once it has waited so many times, as the death of its process would.
async fn die_after<T>(mut waits: u32, work: impl Future<Output = T>) -> Option<T> {
    let mut work = pin!(work);
    poll_fn(|context| match work.as_mut().poll(context) {
        Poll::Ready(outcome) => Poll::Ready(Some(outcome)),
        Poll::Pending if waits == 0 => Poll::Ready(None),
        Poll::Pending => {
            waits -= 1;
            Poll::Pending
        }
    })
    .await
}

async fn play(store: &Store, seed: u64) -> usize {
    let mut random = Rng::with_seed(seed);
    let task = |random: &mut Rng| Task {
        starts_wrong: random.u8(..4) == 0,
        shares_a_file: random.u8(..4) == 0,
        needs_the_tip_alone: random.u8(..4) == 0,
        is_risky: random.u8(..5) == 0,
    };
    let tasks = (0..random.usize(2..6)).map(|_| task(&mut random)).collect();
    // A push that outlives its process can pass a cancellation, so a history has only one of the two.
    let has_late_pushes = random.bool();
    let trouble =
        Trouble { seed, flakiness: random.f64() * 0.25, base_moves: random.f64() * 0.1, has_late_pushes };
    let slots = random.u32(1..4);
    let history = History::new(store, &format!("seed{seed}"), tasks, trouble, slots).await;

    let users =
        join_all(history.runs.iter().map(|id| history.see_through(id, random.fork(), random.u32(..5))));
    let cancelled = &history.runs[..usize::from(!has_late_pushes && random.bool())];
    let cancelling = join_all(cancelled.iter().map(|id| history.cancel_some_time(id, random.fork())));
    let all = tokio::time::timeout(Duration::from_mins(1), async { tokio::join!(users, cancelling) });
    if all.await.is_err() {
        let runs = join_all(history.runs.iter().map(|id| history.run(id))).await;
        panic!("seed {seed} hangs: {:?}", runs.iter().map(|run| (run.seq, run.state())).collect::<Vec<_>>());
    }

    history.assert_each_landed_once_or_not_at_all().await;
    for id in &history.runs[cancelled.len()..] {
        assert_eq!(history.run(id).await.stage.name(), "shipped", "{id}");
    }
    assert!(history.repository.most_agents() <= slots, "seed {seed}");
    history.runs.len()
}

#[tokio::test]
async fn what_lands_was_proven_and_lands_exactly_once() {
    let histories = std::env::var("AFK_TEST_HISTORIES").map_or(60, |number| number.parse().unwrap());
    let data = tempfile::tempdir().unwrap();
    let (store, mut runs) = (Store::open(data.path()).await.unwrap(), 0);
    for seed in 0..histories {
        runs += play(&store, seed).await;
    }
    println!("{histories} histories, {runs} runs");
}

/// The lander's runs of the gate for twenty changes that are all ready, of which `bad` breaks the moved tip.
async fn gate_runs(store: &Store, bad: Option<usize>) -> usize {
    let tasks = (0..20).map(|number| Task { needs_the_tip_alone: Some(number) == bad, ..Task::default() });
    let history = History::new(store, &format!("bad{bad:?}"), tasks.collect(), Trouble::default(), 1).await;
    let lander = store.lease(Resource::Lander(&history.project), || ()).await.unwrap();
    let open = async {
        while store.landing_runs(&history.project).await.unwrap().len() < 20 {
            tokio::task::yield_now().await;
        }
        history.repository.push_by_hand(true);
        lander.release().await.unwrap();
    };
    tokio::join!(open, join_all(history.runs.iter().map(|id| history.see_through(id, Rng::with_seed(0), 0))));
    history.assert_each_landed_once_or_not_at_all().await;
    for (number, id) in history.runs.iter().enumerate() {
        assert_eq!(history.run(id).await.repairs, u32::from(Some(number) == bad), "{id}");
    }
    history.repository.landing_gate_runs()
}

#[tokio::test]
async fn twenty_ready_changes_take_one_gate_run_and_a_bad_one_anywhere_is_found_in_few() {
    let data = tempfile::tempdir().unwrap();
    let store = Store::open(data.path()).await.unwrap();
    assert_eq!(gate_runs(&store, None).await, 1);
    let mut counts = Vec::new();
    for bad in 0..20 {
        counts.push(gate_runs(&store, Some(bad)).await);
    }
    println!("{counts:?}");
    assert!(counts.iter().all(|count| *count <= 12), "{counts:?}");
}
