//! A run in the user's own working tree: its session key, its checks and its changes.

use std::time::Duration;

use afk_config::Role;
use afk_line::Run;
use afk_protocol::{
    Branch, CommitId, ContentHash, FileChange, Gate, Identity, InPlace, PermissionMode, Position, Proof,
    RunSpec, TreeId,
};
use afk_session::{Conversation, Ledger};
use afk_store::Resource;
use afk_workspace::{Plan, Policy, Workspace};
use tokio_util::sync::CancellationToken;

use crate::gate::{Stint, argv};
use crate::{Continuation, DaemonError, LocalDaemon, Request, Submission};

const LONGEST_KEY: usize = 40;

/// The first words of the task. Where they are not all of it, a hash tells it from another that starts alike.
pub fn key_of(task: &str) -> String {
    let lower = task.to_lowercase();
    let words: Vec<&str> =
        lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let whole = words.join("-");
    let start: String = whole.chars().take(LONGEST_KEY).collect();
    if start == whole && !whole.is_empty() {
        return whole;
    }
    let start = start.rsplit_once('-').map_or(start.as_str(), |(words, _)| words);
    format!(
        "{}-{}",
        if start.is_empty() { "task" } else { start },
        &ContentHash::of(task.as_bytes()).as_str()[..4]
    )
}

impl LocalDaemon {
    /// It needs no repository, and no checks.
    pub async fn survey_in_place(
        &self,
        request: Request,
        key: Option<String>,
        mode: Option<PermissionMode>,
    ) -> Result<Submission, DaemonError> {
        let (project, task) = (&self.config.project, self.config.secrets().mask(&request.task));
        self.require_sound(&request).await?;
        if task.trim().is_empty() {
            return Err(DaemonError::refused("the task is empty"));
        }
        let (workflow, notices) = self.workflow(request.workflow.as_deref(), &request.options)?;
        let key = key.unwrap_or_else(|| key_of(&task));
        let (session, standing) =
            (self.find(Continuation::Keyed(key.clone())).await?.0.entry.id, &self.store);
        let standing = Conversation::read_standing(standing, &session).await?;
        let workdir = standing.workspace.clone().unwrap_or_else(|| project.workdir.clone());
        if self.working_in(&workdir).checkout.is_some() {
            return Err(DaemonError::refused(format!(
                "the session {key} works in a checkout of its own; choose another key"
            )));
        }
        let engine = self.engine(&request.wish, crate::Engine::of(&standing).as_ref())?;
        self.require_roles(&workflow, &engine)?;
        let mode = mode.unwrap_or(PermissionMode::Autonomous);
        self.in_place(&workdir, mode).require_sandbox().await?;

        let own = Some(self.config.settings.gate())
            .filter(|gate| *gate != self.config.user_gate)
            .unwrap_or_default();
        let gate = Gate {
            install: Vec::new(),
            ..request.gate.clone().or(own.clone()).or(self.stored_gate().await?)
        };
        if self.config.withheld.iter().any(|setting| setting.key == "checks")
            && request.gate.checks.is_empty()
        {
            return Err(DaemonError::UntrustedGate);
        }
        let place = InPlace { workdir, key, mode, since: standing.seq, spent_before: standing.spend };
        let spec = RunSpec {
            task,
            in_place: Some(place),
            workflow: Some(workflow),
            session,
            gate: gate.clone(),
            land: false,
            ..self.spec(request, (Branch::new(""), CommitId::new("")), Some(engine), Identity::afk())
        };
        self.store.add_project(&project.root).await?;
        Ok(Submission { spec, gate, notices })
    }

    /// Until one fails.
    pub(crate) async fn run_checks_in_place(
        &self,
        run: &Run,
        stop: &CancellationToken,
    ) -> Result<Proof, DaemonError> {
        let (root, mode) = (&self.config.project.root, run.spec.in_place.as_ref().map(|place| place.mode));
        let mode = mode.filter(|mode| *mode != PermissionMode::Plan).unwrap_or(PermissionMode::Autonomous);
        let policy = Policy::of(&self.config, Role::Gate, mode, Vec::new());
        let plan = Plan { role: Role::Gate, policy, ..self.in_place(root, mode).plan().clone() };
        let (workspace, time) =
            (Workspace::new(self.config.clone(), plan), Duration::from_millis(run.spec.check_time_ms));
        let stint = Stint { daemon: self, workspace, time, audience: &[Resource::Run(&run.id)] };

        let mut proof = Proof::of(TreeId::new(""));
        let run_all = async {
            proof.preparation = stint.prepare(&run.gate.build).await?;
            for check in run.gate.all_checks() {
                if proof.failure().is_none() {
                    proof.checks.push(stint.run(&check.to_string(), argv(check), true).await?);
                }
            }
            Ok::<(), DaemonError>(())
        };
        let outcome = stop.run_until_cancelled(run_all).await;
        stint.workspace.close().await;
        outcome.transpose().map(|_| proof)
    }

    /// What the run's session has changed since the run began, as counts and as a patch.
    pub(crate) async fn changes_in_place(
        &self,
        run: &Run,
    ) -> Result<(Vec<FileChange>, Vec<u8>), DaemonError> {
        let (session, standing) =
            (&run.spec.session, Conversation::read_standing(&self.store, &run.spec.session).await?);
        let at = |seq| Position { session: session.clone(), seq };
        let since = at(run.spec.in_place.as_ref().map_or(0, |place| place.since));
        let (end, snapshot) = match run.session_seq.filter(|_| !run.has_unsaved_work) {
            Some(seq) => (seq, None),
            None => (standing.seq, standing.snapshot),
        };
        self.changes(Ledger::read(&self.store, Some(&since), &at(end)).await?, snapshot).await
    }
}
