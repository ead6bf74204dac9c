//! A repository, an agent and a gate in memory. It fails the test when its branch gets anything that is not proven.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Mutex, MutexGuard};

use afk_line::{Audited, Breakdown, Built, Captured, Daemon, Rebase, Run, Saving, Trial};
use afk_protocol::workflow::{Program, Workflow};
use afk_protocol::*;
use afk_workflow::Next;
use async_trait::async_trait;
use fastrand::Rng;
use tokio::task::yield_now;
use tokio_util::sync::CancellationToken;

#[derive(Clone, Copy, Default)]
pub(crate) struct Task {
    pub starts_wrong: bool,
    /// It conflicts with every other such task.
    pub shares_a_file: bool,
    /// It passes by itself, and until it is repaired fails beside any other such change.
    pub needs_the_tip_alone: bool,
    pub is_risky: bool,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Trouble {
    pub seed: u64,
    pub flakiness: f64,
    pub base_moves: f64,
    /// A move of the branch may be reported as failed, and take effect later.
    pub has_late_pushes: bool,
}

type Files = BTreeMap<String, String>;

#[derive(Clone, Default)]
struct Commit {
    parent: usize,
    files: Files,
    run: Option<RunId>,
}

#[derive(Default)]
struct State {
    commits: Vec<Commit>,
    tip: usize,
    late_push: Option<(usize, usize)>,
    green_trees: HashSet<Files>,
    /// Each run's own file, as it was when the whole gate passed, and when a person approved.
    proven: HashSet<(RunId, String)>,
    approved: HashSet<(RunId, String)>,
    work: HashMap<RunId, String>,
    agents: u32,
    most_agents: u32,
    landing_gate_runs: usize,
}

pub(crate) struct Repository {
    tasks: HashMap<RunId, Task>,
    trouble: Trouble,
    random: Mutex<Rng>,
    state: Mutex<State>,
}

fn place(commit: &CommitId) -> usize {
    commit.as_str().parse().unwrap()
}

fn tree(files: &Files) -> TreeId {
    TreeId::new(format!("{files:?}"))
}

impl State {
    fn history(&self) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(self.tip), |at| (*at > 0).then(|| self.commits[*at].parent))
    }

    fn candidate(&mut self, run: &Run, parent: usize, files: Files) -> Candidate {
        let changed = files.iter().filter(|(path, text)| self.commits[parent].files.get(*path) != Some(text));
        let changed =
            changed.map(|(path, _)| FileChange { path: path.clone(), added: 1, removed: 0 }).collect();
        let (commit, base) =
            (CommitId::new(self.commits.len().to_string()), CommitId::new(parent.to_string()));
        let candidate =
            Candidate { commit, tree: tree(&files), base, message: String::new(), files: changed };
        self.commits.push(Commit { parent, files, run: Some(run.id.clone()) });
        candidate
    }
}

impl Repository {
    pub(crate) fn new(tasks: HashMap<RunId, Task>, trouble: Trouble) -> Self {
        let state = State { commits: vec![Commit::default()], ..State::default() };
        Self { tasks, trouble, random: Rng::with_seed(trouble.seed).into(), state: state.into() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    fn happens(&self, chance: f64) -> bool {
        self.random.lock().unwrap().f64() < chance
    }

    /// Gives a crash, another run, a colleague's push and a late push their chance.
    async fn meanwhile(&self) {
        yield_now().await;
        if self.happens(self.trouble.base_moves) {
            self.push_by_hand(false);
        }
        let late = self.state().late_push.take_if(|_| self.happens(0.2));
        if let Some((from, to)) = late {
            self.swap(from, to);
        }
    }

    fn swap(&self, from: usize, to: usize) -> bool {
        let mut state = self.state();
        if state.tip != from {
            return false;
        }
        assert!(state.green_trees.contains(&state.commits[to].files), "an unproven tip");
        state.tip = to;
        for at in state.history().take_while(|at| *at != from) {
            let (files, run) = (&state.commits[at].files, state.commits[at].run.clone().unwrap());
            let patch = (run.clone(), files[run.as_str()].clone());
            assert!(state.proven.contains(&patch), "{patch:?} has not passed the whole gate");
            assert!(
                !self.tasks[&run].is_risky || state.approved.contains(&patch),
                "{patch:?} is not approved"
            );
        }
        true
    }

    pub(crate) fn push_by_hand(&self, needs_the_tip_alone: bool) {
        let mut state = self.state();
        let (parent, new) = (state.tip, state.commits.len());
        let mut files = state.commits[parent].files.clone();
        files
            .insert(format!("by hand {new}"), if needs_the_tip_alone { "alone" } else { "right" }.to_owned());
        state.commits.push(Commit { parent, files, run: None });
        state.tip = new;
    }

    pub(crate) fn approve(&self, run: &RunId) {
        let mut state = self.state();
        let patch = (run.clone(), state.work[run].clone());
        state.approved.insert(patch);
    }

    pub(crate) fn commits_of(&self, run: &RunId) -> Vec<CommitId> {
        let state = self.state();
        let own = state.history().filter(|at| state.commits[*at].run.as_ref() == Some(run));
        own.map(|at| CommitId::new(at.to_string())).collect()
    }

    pub(crate) fn most_agents(&self) -> u32 {
        self.state().most_agents
    }

    pub(crate) fn landing_gate_runs(&self) -> usize {
        self.state().landing_gate_runs
    }
}

/// Counts an agent at work for as long as it lives.
struct Agent<'a>(&'a Repository);

impl Drop for Agent<'_> {
    fn drop(&mut self) {
        self.0.state().agents -= 1;
    }
}

#[async_trait]
impl Daemon for Repository {
    async fn prepare(&self, _: &Run, _: &CancellationToken) -> Result<Option<CheckResult>, Breakdown> {
        self.meanwhile().await;
        Ok(None)
    }

    async fn build(
        &self,
        run: &Run,
        _: &SessionCommand,
        _: &CancellationToken,
    ) -> Result<Option<Built>, Breakdown> {
        let _agent = {
            let mut state = self.state();
            state.agents += 1;
            state.most_agents = state.most_agents.max(state.agents);
            Agent(self)
        };
        self.meanwhile().await;
        let quality = match (self.tasks[&run.id], &run.candidate) {
            (Task { starts_wrong: true, .. }, None) => "wrong",
            (Task { needs_the_tip_alone: true, .. }, None) => "alone",
            _ => "right",
        };
        self.state().work.insert(run.id.clone(), format!("{quality} {}", run.seq));
        self.meanwhile().await;
        Ok(Some(Built {
            end: TurnEnd::Completed { text: "It works, trust me".into() },
            spend: Spend::default(),
            route: None,
            changed: None,
        }))
    }

    async fn consult(
        &self,
        _: &Run,
        _: &Workflow,
        _: &Program,
        _: &CancellationToken,
    ) -> Result<Option<Next>, Breakdown> {
        unreachable!("no run here has a workflow")
    }

    async fn check_in_place(&self, _: &Run, _: &CancellationToken) -> Result<Proof, Breakdown> {
        unreachable!("no run here is in place")
    }

    async fn capture(&self, run: &Run, _: &str, _: Saving) -> Result<Option<Captured>, Breakdown> {
        self.meanwhile().await;
        let (mut state, base) = (self.state(), place(run.base()));
        let Some(work) = state.work.get(&run.id).cloned() else { return Ok(None) };
        let mut files = state.commits[base].files.clone();
        files.insert(run.id.to_string(), work);
        files.extend(self.tasks[&run.id].shares_a_file.then(|| ("shared".to_owned(), run.id.to_string())));
        Ok(Some(Captured { candidate: state.candidate(run, base, files), unresolved: Vec::new() }))
    }

    async fn take_in(&self, _: &Run, _: &TreeId, _: &str) -> Result<Candidate, Breakdown> {
        Err("no simulated run starts from finished work".into())
    }

    async fn tip(&self, _: &Run) -> Result<CommitId, Breakdown> {
        self.meanwhile().await;
        Ok(CommitId::new(self.state().tip.to_string()))
    }

    async fn gate(&self, _: &Run, _: &CommitId) -> Result<Gate, Breakdown> {
        let [fast_checks, checks] = ["fast", "slow"].map(|name| vec![Check::Shell(name.to_owned())]);
        Ok(Gate { fast_checks, checks, ..Gate::default() })
    }

    async fn audit(
        &self,
        run: &Run,
        _: &Candidate,
        _: &Gate,
        _: &ProjectSetup,
    ) -> Result<Audited, Breakdown> {
        let risk = Finding { kind: FindingKind::Risk, path: run.id.to_string(), detail: "T3".to_owned() };
        Ok(Audited {
            findings: Vec::from_iter(self.tasks[&run.id].is_risky.then_some(risk)),
            ..Audited::default()
        })
    }

    async fn run_gate(&self, trial: &Trial<'_>, stop: &CancellationToken) -> Result<Proof, Breakdown> {
        for _ in 0..4 {
            self.meanwhile().await;
        }
        let (mut state, is_whole) = (self.state(), trial.gate.all_checks().count() == 2);
        let Commit { files, run, .. } = state.commits[place(trial.commit)].clone();
        let count = |quality: &str| files.values().filter(|text| text.starts_with(quality)).count();
        // Only the slow check sees a change that is wrong by itself.
        let is_sound = count("alone") <= 1 && !(is_whole && count("wrong") > 0);
        let is_green = is_sound && !self.happens(self.trouble.flakiness) && !stop.is_cancelled();
        state.landing_gate_runs += usize::from(!is_whole);
        if is_green {
            state
                .proven
                .extend(run.filter(|_| is_whole).map(|run| (run.clone(), files[run.as_str()].clone())));
            state.green_trees.insert(files.clone());
        }
        let (command, exit) = ("check".to_owned(), Exit::Code((!is_green).into()));
        let result =
            CheckResult { command, exit, duration_ms: 0, excerpt: String::new(), log: None, tests: None };
        Ok(Proof { checks: vec![result], ..Proof::of(tree(&files)) })
    }

    async fn rebase(&self, run: &Run, candidate: &Candidate, onto: &CommitId) -> Result<Rebase, Breakdown> {
        self.meanwhile().await;
        let mut state = self.state();
        let [base, ours, mut files] = [&candidate.base, &candidate.commit, onto]
            .map(|commit| state.commits[place(commit)].files.clone());
        let mut conflicts = Vec::new();
        for FileChange { path, .. } in &candidate.files {
            let theirs = files.insert(path.clone(), ours[path].clone());
            conflicts
                .extend((![base.get(path), ours.get(path)].contains(&theirs.as_ref())).then(|| path.clone()));
        }
        let moved = state.candidate(run, place(onto), files);
        Ok(if conflicts.is_empty() { Rebase::Clean(moved) } else { Rebase::Conflict(moved, conflicts) })
    }

    async fn land(&self, run: &Run, intent: &Intent) -> Result<Landing, Breakdown> {
        let (from, to) = (place(&intent.from), place(&intent.to));
        if self.find_landed(run, std::slice::from_ref(&intent.to)).await?.is_some() {
            return Ok(Landing::Landed);
        }
        if self.trouble.has_late_pushes && self.happens(0.2) {
            self.state().late_push = Some((from, to));
            return Err("the push was cut short".into());
        }
        let has_moved = self.swap(from, to);
        self.meanwhile().await;
        Ok(if has_moved { Landing::Landed } else { Landing::Moved })
    }

    async fn find_landed(&self, _: &Run, commits: &[CommitId]) -> Result<Option<CommitId>, Breakdown> {
        self.meanwhile().await;
        Ok(commits.iter().find(|commit| self.state().history().any(|at| at == place(commit))).cloned())
    }

    async fn spend(&self, _: &Run) -> Result<Spend, Breakdown> {
        Ok(Spend::default())
    }

    async fn publish(&self, _: &Run, _: &Candidate) -> Result<Branch, Breakdown> {
        Err("every simulated run lands".into())
    }

    async fn clean_up(&self, _: &Run) -> Result<(), Breakdown> {
        Ok(())
    }
}
