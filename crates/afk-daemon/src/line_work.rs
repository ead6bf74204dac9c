//! The line's steps, done with this machine's git and sandbox.

use std::time::Duration;

use afk_config::{KeptEnvironment, Role};
use afk_line::{Audited, Breakdown, Built, Captured, Daemon, Rebase, Run, Saving, Trial};
use afk_protocol::workflow::{Program, Workflow};
use afk_protocol::{
    Branch, Candidate, CheckResult, CommitId, FileChange, Gate, Intent, Landing, PermissionMode,
    ProjectSetup, Proof, SessionCommand, Spend, TreeId,
};
use afk_session::{Conversation, Purpose};
use afk_store::Resource;
use afk_workflow::{Next, Replay};
use afk_workspace::git::{Checkout, Git, Mirror, Repository};
use afk_workspace::{Site, Wait, Workspace};
use async_trait::async_trait;
use tokio_util::sync::CancellationToken;

use crate::gate::Stint;
use crate::pool::{Berth, Side};
use crate::{DaemonError, LocalDaemon, trial};

#[async_trait]
impl Daemon for LocalDaemon {
    async fn prepare(&self, run: &Run, stop: &CancellationToken) -> Result<Option<CheckResult>, Breakdown> {
        self.require_current_trust()?;
        let (repository, mirror) = self.repositories()?;
        let gate = self.gate_of(&mirror, run.base(), &run.gate).await?;
        let berth = match self.berth_of(&run.id) {
            Some(berth) => berth,
            None => self.take_agents_berth(run).await?,
        };
        let (checkout, content) =
            (self.checkout(&mirror, &berth), run.candidate.as_ref().map(|work| &work.tree));
        self.salvage(run, &checkout, &berth).await?;
        checkout.fill(&run.spec.target, run.base(), content, &trial::recipe(&gate)).await?;
        checkout.furnish(&repository, content.map_or(run.base().as_str(), TreeId::as_str)).await?;

        let (workspace, time) = (self.workspace(&checkout, &berth, Role::Install), check_time(run));
        let stint = Stint { daemon: self, workspace, time, audience: &[Resource::Run(&run.id)] };
        let results = stop.run_until_cancelled(stint.prepare(&gate.install)).await;
        stint.workspace.close().await;
        let results = results.transpose()?;
        if results.as_ref().is_some_and(|results| results.iter().all(CheckResult::has_passed)) {
            checkout.mark_installed(&trial::recipe(&gate))?;
        }
        let results = results.unwrap_or_default();
        checkout.mark_ready(!results.is_empty()).await?;
        Ok(results.into_iter().find(|result| !result.has_passed()))
    }

    async fn build(
        &self,
        run: &Run,
        brief: &SessionCommand,
        stop: &CancellationToken,
    ) -> Result<Option<Built>, Breakdown> {
        self.require_current_trust()?;
        let Some(workspace) = self.agents_workspace(run)? else { return Ok(None) };
        let purpose = match run.spec.in_place {
            Some(_) => Purpose::Answer,
            None => {
                let gate = self.gate(run, run.base()).await?;
                Purpose::Ship {
                    base: run.base().clone(),
                    checks: gate.build.iter().chain(gate.all_checks()).cloned().collect(),
                }
            }
        };
        Ok(Some(self.take_turn(run, (workspace, purpose), brief, stop).await?))
    }

    async fn consult(
        &self,
        run: &Run,
        workflow: &Workflow,
        program: &Program,
        stop: &CancellationToken,
    ) -> Result<Option<Next>, Breakdown> {
        let workspace = match &run.spec.in_place {
            Some(place) => self.in_place(&place.workdir, PermissionMode::Autonomous),
            None => self.agents_workspace(run)?.ok_or("the run's checkout is gone")?,
        };
        let replay = Replay::new(workflow, program, &run.spec.task, &run.journal);
        Ok(stop.run_until_cancelled(self.ask_program(replay, program, &workspace)).await.transpose()?)
    }

    async fn check_in_place(&self, run: &Run, stop: &CancellationToken) -> Result<Proof, Breakdown> {
        Ok(self.run_checks_in_place(run, stop).await?)
    }

    async fn capture(&self, run: &Run, message: &str, saving: Saving) -> Result<Option<Captured>, Breakdown> {
        let (_, mirror) = self.repositories()?;
        let Some((_, checkout)) = self.ready_checkout(&mirror, run) else { return Ok(None) };
        let tree = checkout.capture().await?;
        let unresolved = match &run.conflicts[..] {
            [] => Vec::new(),
            paths => mirror.unresolved(&tree, paths).await?,
        };
        let message = self.config.secrets().mask(message);
        Ok(Some(Captured {
            candidate: self.commit(run, tree, run.base(), &message, saving).await?,
            unresolved,
        }))
    }

    async fn take_in(&self, run: &Run, tree: &TreeId, message: &str) -> Result<Candidate, Breakdown> {
        Ok(self.commit(run, tree.clone(), &run.spec.base, message, Saving::Finished).await?)
    }

    async fn tip(&self, run: &Run) -> Result<CommitId, Breakdown> {
        Ok(self.tip_of(&run.spec.target, run.spec.remote.as_deref()).await?)
    }

    async fn gate(&self, run: &Run, base: &CommitId) -> Result<Gate, Breakdown> {
        Ok(self.gate_of(&self.repositories()?.1, base, &run.gate).await?)
    }

    async fn audit(
        &self,
        run: &Run,
        candidate: &Candidate,
        gate: &Gate,
        setup: &ProjectSetup,
    ) -> Result<Audited, Breakdown> {
        Ok(self.audit_change(run, candidate, gate, setup).await?)
    }

    async fn run_gate(&self, trial: &Trial<'_>, stop: &CancellationToken) -> Result<Proof, Breakdown> {
        Ok(self.try_gate(trial, stop).await?)
    }

    async fn rebase(&self, run: &Run, candidate: &Candidate, onto: &CommitId) -> Result<Rebase, Breakdown> {
        let merge = self.repositories()?.1.merge(&candidate.commit, &candidate.base, onto).await?;
        let saving = if merge.conflicts.is_empty() { Saving::Finished } else { Saving::Unfinished };
        let moved = self.commit(run, merge.tree, onto, &candidate.message, saving).await?;
        Ok(if merge.conflicts.is_empty() {
            Rebase::Clean(moved)
        } else {
            Rebase::Conflict(moved, merge.conflicts)
        })
    }

    async fn land(&self, run: &Run, intent: &Intent) -> Result<Landing, Breakdown> {
        Ok(self.deliver(run, intent).await?)
    }

    async fn find_landed(&self, run: &Run, commits: &[CommitId]) -> Result<Option<CommitId>, Breakdown> {
        Ok(self.find_delivered(run, commits).await?)
    }

    async fn spend(&self, run: &Run) -> Result<Spend, Breakdown> {
        Ok(Conversation::read_standing(&self.store, &run.spec.session).await?.spend)
    }

    async fn publish(&self, run: &Run, candidate: &Candidate) -> Result<Branch, Breakdown> {
        Ok(self.deliver_aside(run, candidate).await?)
    }

    async fn clean_up(&self, run: &Run) -> Result<(), Breakdown> {
        if !run.stage.has_ended() {
            return Ok(self.vacate(run).await.map(drop)?);
        }
        KeptEnvironment::new(&self.config.dirs, &run.id).remove();
        self.vacate(run).await?;
        self.write_artifacts(run).await?;
        Ok(self.trim_pool().await?)
    }
}

fn check_time(run: &Run) -> Duration {
    Duration::from_millis(run.spec.check_time_ms)
}

impl LocalDaemon {
    /// The run's work as it is now, even while the agent is at it. `None` if nothing has changed.
    pub async fn work_so_far(&self, run: &Run) -> Result<Option<Candidate>, DaemonError> {
        let live = match run.has_unsaved_work {
            true => self.capture(run, &run.unfinished_message(), Saving::Unfinished).await,
            false => Ok(None),
        };
        let (live, saved) =
            (live.map_err(DaemonError::refused)?.map(|live| live.candidate), run.candidate.clone());
        let latest = live.filter(|live| saved.as_ref().is_none_or(|saved| saved.tree != live.tree)).or(saved);
        Ok(latest.filter(|candidate| !candidate.files.is_empty()))
    }

    /// As counts and as a patch.
    pub async fn changes_of(&self, run: &Run) -> Result<(Vec<FileChange>, Vec<u8>), DaemonError> {
        if run.spec.in_place.is_some() {
            return self.changes_in_place(run).await;
        }
        let Some(work) = self.work_so_far(run).await? else { return Ok(Default::default()) };
        let patch = self.repositories()?.1.patch(&work.base.as_tree(), &work.tree).await?;
        Ok((work.files, patch))
    }

    /// Gives the agent's checkout back to the pool, once all in it is saved. Returns whether it did.
    pub(crate) async fn vacate(&self, run: &Run) -> Result<bool, DaemonError> {
        let Some(berth) = self.berth_of(&run.id).filter(|_| !run.has_unsaved_work) else { return Ok(false) };
        let (_, mirror) = self.repositories()?;
        self.salvage(run, &self.checkout(&mirror, &berth), &berth).await?;
        self.free_berth(berth).await.map(|()| true)
    }

    /// After this the checkout no longer counts as the agent's work. One that git cannot read is kept whole.
    async fn salvage(&self, run: &Run, checkout: &Checkout<'_>, berth: &Berth) -> Result<(), DaemonError> {
        if checkout.is_ready() {
            let workspace = self.workspace(checkout, berth, Role::Agent);
            if checkout.salvage(&run.id, &workspace, Wait::ThenKill(check_time(run))).await.is_err() {
                checkout.mark_unready()?;
                checkout
                    .set_aside(&berth.folder.with_file_name(format!("unsaved-{}-{}", run.id, run.seq)))?;
            }
        }
        Ok(checkout.mark_unready()?)
    }

    pub(crate) fn git(&self) -> Result<Git, DaemonError> {
        Ok(Git::new(&self.config)?)
    }

    pub(crate) fn repositories(&self) -> Result<(Repository, Mirror), DaemonError> {
        let git = self.git()?;
        Ok((Repository::new(git.clone(), &self.config.project.root), Mirror::new(git, &self.config)))
    }

    async fn commit(
        &self,
        run: &Run,
        tree: TreeId,
        base: &CommitId,
        message: &str,
        saving: Saving,
    ) -> Result<Candidate, DaemonError> {
        let (repository, mirror) = self.repositories()?;
        let (signer, from) = ((saving == Saving::Finished).then_some(&repository), base.as_tree());
        let people = [run.spec.author.as_ref().unwrap_or(&run.spec.committer), &run.spec.committer];
        let (commit, files) = tokio::try_join!(
            mirror.commit(&tree, base, message, people, signer),
            mirror.changes(&from, &tree)
        )?;
        mirror.keep(&run.id, &commit).await?;
        Ok(Candidate { commit, tree, base: base.clone(), message: message.to_owned(), files })
    }

    pub(crate) fn checkout<'a>(&self, mirror: &'a Mirror, berth: &Berth) -> Checkout<'a> {
        Checkout::new(mirror, berth.folder.clone(), &self.config.project.root)
    }

    /// `None` if its checkout is gone.
    fn agents_workspace(&self, run: &Run) -> Result<Option<Workspace>, DaemonError> {
        if let Some(place) = &run.spec.in_place {
            return Ok(Some(self.in_place(&place.workdir, place.mode)));
        }
        let (_, mirror) = self.repositories()?;
        Ok(self
            .ready_checkout(&mirror, run)
            .map(|(berth, checkout)| self.workspace(&checkout, &berth, Role::Agent)))
    }

    fn ready_checkout<'a>(&self, mirror: &'a Mirror, run: &Run) -> Option<(Berth, Checkout<'a>)> {
        let berth = self.berth_of(&run.id)?;
        let checkout = self.checkout(mirror, &berth);
        checkout.is_ready().then_some((berth, checkout))
    }

    pub(crate) fn workspace(&self, checkout: &Checkout<'_>, berth: &Berth, role: Role) -> Workspace {
        let (objects, is_gate) = (Mirror::objects_of(&self.config), berth.side() == Side::Gate);
        self.in_checkout(
            checkout.root(),
            Site::Checkout { objects, is_gate, ports: Some(berth.ports()) },
            role,
        )
    }
}
