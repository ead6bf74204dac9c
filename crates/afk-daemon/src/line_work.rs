//! The line's steps, done with this machine's git and sandbox.

use std::path::PathBuf;

use afk_config::Role;
use afk_line::{Breakdown, Built, Captured, Daemon, Rebase, Run, Saving};
use afk_protocol::{
    Branch, Candidate, CheckResult, CommitId, Landing, PermissionMode, Proof, SessionCommand, Spend, TreeId,
};
use afk_session::{Conversation, Purpose, Session, Terms};
use afk_store::{Resource, SessionEntry};
use afk_workspace::git::{Checkout, Git, Mirror, Repository};
use afk_workspace::{Site, Workspace, remove_large_tree};
use async_trait::async_trait;
use tokio_util::sync::CancellationToken;

use crate::gate::Stint;
use crate::isolation::checkouts;
use crate::{DaemonError, LocalDaemon};

/// Whose checkout it is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Agent,
    Gate,
}

#[async_trait]
impl Daemon for LocalDaemon {
    async fn prepare(&self, run: &Run, stop: &CancellationToken) -> Result<Option<CheckResult>, Breakdown> {
        self.require_current_trust()?;
        let (_, mirror) = self.repositories()?;
        let checkout = self.checkout(&mirror, run, Side::Agent);
        let gate = self.gate(&mirror, run.base(), &run.gate).await?;
        checkout
            .create(&run.spec.target, run.base(), run.candidate.as_ref().map(|candidate| &candidate.tree))
            .await?;

        let workspace = self.workspace(&checkout, Side::Agent, Role::Install);
        let results =
            self.run_commands(Stint { workspace, checkout: &checkout, run }, &gate.install, stop).await?;
        checkout.mark_ready(!results.is_empty()).await?;
        Ok(results.into_iter().find(|result| !result.exit.is_success()))
    }

    async fn build(
        &self,
        run: &Run,
        brief: &SessionCommand,
        stop: &CancellationToken,
    ) -> Result<Option<Built>, Breakdown> {
        self.require_current_trust()?;
        let (_, mirror) = self.repositories()?;
        let checkout = self.checkout(&mirror, run, Side::Agent);
        if !checkout.is_ready() {
            return Ok(None);
        }
        let checks = self.gate(&mirror, run.base(), &run.gate).await?.checks;
        let workspace = self.workspace(&checkout, Side::Agent, Role::Agent);
        let purpose = Purpose::Ship { base: run.base().clone(), checks };
        let model = self.model(Some(&run.model))?;
        let terms =
            Terms { model: model.name.clone(), mode: PermissionMode::Autonomous, ceiling: run.ceiling() };
        let agent = self.agent(model, workspace, purpose).await?;

        let entry = SessionEntry::new(run.spec.session.clone(), &self.config.project.root);
        let entry = SessionEntry { run: Some(run.id.clone()), ..entry };
        let mut session = Session::open(&self.store, entry, self.observer.clone(), stop.clone()).await?;
        session.set_effort(run.spec.effort).await?;
        let end = session.turn(&agent, brief.clone(), terms).await?;
        session.dismiss(&agent).await?;
        let spend = session.standing().spend;
        session.close().await?;
        Ok(Some(Built { end, spend }))
    }

    async fn capture(&self, run: &Run, message: &str, saving: Saving) -> Result<Option<Captured>, Breakdown> {
        let (_, mirror) = self.repositories()?;
        let checkout = self.checkout(&mirror, run, Side::Agent);
        if !checkout.is_ready() {
            return Ok(None);
        }
        let tree = checkout.capture().await?;
        let unresolved = match &run.conflicts[..] {
            [] => Vec::new(),
            paths => mirror.unresolved(&tree, paths).await?,
        };
        let candidate =
            self.commit(run, tree, run.base().clone(), &self.config.secrets().mask(message), saving).await?;
        Ok(Some(Captured { candidate, unresolved }))
    }

    async fn take_in(&self, run: &Run, tree: &TreeId, message: &str) -> Result<Candidate, Breakdown> {
        Ok(self.commit(run, tree.clone(), run.spec.base.clone(), message, Saving::Finished).await?)
    }

    async fn prove(
        &self,
        run: &Run,
        candidate: &Candidate,
        stop: &CancellationToken,
    ) -> Result<Proof, Breakdown> {
        self.require_current_trust()?;
        let (_, mirror) = self.repositories()?;
        let checkout = self.checkout(&mirror, run, Side::Gate);
        let gate = self.gate(&mirror, &candidate.base, &run.gate).await?;
        checkout.create(&run.spec.target, &candidate.commit, None).await?;

        let run_as = |role, commands| {
            let workspace = self.workspace(&checkout, Side::Gate, role);
            self.run_commands(Stint { workspace, checkout: &checkout, run }, commands, stop)
        };
        let mut proof = Proof {
            tree: candidate.tree.clone(),
            install: run_as(Role::Install, &gate.install).await?,
            checks: Vec::new(),
        };
        if proof.failure().is_none() {
            proof.checks = run_as(Role::Gate, &gate.checks).await?;
        }
        Ok(proof)
    }

    async fn rebase(&self, run: &Run, candidate: &Candidate) -> Result<Rebase, Breakdown> {
        let (repository, mirror) = self.repositories()?;
        let target = &run.spec.target;
        if repository.tip(target).await?.ok_or_else(|| DaemonError::UnknownBranch(target.clone()))?
            == candidate.base
        {
            return Ok(Rebase::Needless);
        }
        let tip = self.import(&mirror, &repository, target).await?;
        let merge = mirror.merge(&candidate.commit, &candidate.base, &tip).await?;
        let saving = if merge.conflicts.is_empty() { Saving::Finished } else { Saving::Unfinished };
        let moved = self.commit(run, merge.tree, tip, &candidate.message, saving).await?;
        Ok(if merge.conflicts.is_empty() {
            Rebase::Clean(moved)
        } else {
            Rebase::Conflict(moved, merge.conflicts)
        })
    }

    async fn land(&self, run: &Run, candidate: &Candidate) -> Result<Landing, Breakdown> {
        let (repository, mirror) = self.repositories()?;
        Ok(repository.land(&mirror, &run.id, &run.spec.target, candidate, run.handed_in.as_ref()).await?)
    }

    async fn has_landed(&self, run: &Run, commit: &CommitId) -> Result<bool, Breakdown> {
        Ok(self.repositories()?.0.has_landed(&run.spec.target, commit).await?)
    }

    async fn spend(&self, run: &Run) -> Result<Spend, Breakdown> {
        Ok(Conversation::read_standing(&self.store, &run.spec.session).await?.spend)
    }

    async fn publish(&self, run: &Run, candidate: &Candidate) -> Result<Branch, Breakdown> {
        Ok(self.add_branch(run, candidate, None).await?)
    }

    async fn clean_up(&self, run: &Run) -> Result<(), Breakdown> {
        let (_, mirror) = self.repositories()?;
        self.checkout(&mirror, run, Side::Agent).remove().await?;
        Ok(remove_large_tree(self.checkouts(run)).await?)
    }
}

impl LocalDaemon {
    /// The run's work as it is now, even while the agent is at it. `None` if nothing has changed.
    pub async fn work_so_far(&self, run: &Run) -> Result<Option<Candidate>, DaemonError> {
        let live = match run.has_unsaved_work {
            true => self
                .capture(run, &run.unfinished_message(), Saving::Unfinished)
                .await
                .map_err(DaemonError::refused)?
                .map(|live| live.candidate),
            false => None,
        };
        let saved = run.candidate.clone();
        let latest = live.filter(|live| saved.as_ref().is_none_or(|saved| saved.tree != live.tree)).or(saved);
        Ok(latest.filter(|candidate| !candidate.files.is_empty()))
    }

    pub async fn patch(&self, candidate: &Candidate) -> Result<Vec<u8>, DaemonError> {
        Ok(self.repositories()?.1.patch(&candidate.base.as_tree(), &candidate.tree).await?)
    }

    /// Adds a branch at the candidate to the user's repository, by default `afk/RUN`. No other branch moves.
    pub async fn add_branch(
        &self,
        run: &Run,
        candidate: &Candidate,
        name: Option<Branch>,
    ) -> Result<Branch, DaemonError> {
        let (repository, mirror) = self.repositories()?;
        // An earlier `afk checkout` may have taken the plain name for an earlier candidate.
        let defaults = [format!("afk/{}", run.id), format!("afk/{}-{}", run.id, candidate.commit.short())];
        let names = name.map_or_else(|| defaults.map(Branch::new).to_vec(), |name| vec![name]);
        for branch in &names {
            if repository.add_branch(&mirror, &run.id, branch, &candidate.commit).await? {
                return Ok(branch.clone());
            }
        }
        Err(DaemonError::BranchTaken(names[0].clone()))
    }

    pub(crate) fn git(&self) -> Result<Git, DaemonError> {
        Ok(Git::new(&self.config)?)
    }

    pub(crate) async fn import(
        &self,
        mirror: &Mirror,
        repository: &Repository,
        branch: &Branch,
    ) -> Result<CommitId, DaemonError> {
        let lease = self.store.lease(Resource::Mirror(&self.config.project.id), || ()).await?;
        let tip = mirror.import(repository, branch).await;
        lease.release().await?;
        Ok(tip?)
    }

    pub(crate) fn repositories(&self) -> Result<(Repository, Mirror), DaemonError> {
        let git = self.git()?;
        Ok((Repository::new(git.clone(), &self.config.project.root), Mirror::new(git, &self.config)))
    }

    async fn commit(
        &self,
        run: &Run,
        tree: TreeId,
        base: CommitId,
        message: &str,
        saving: Saving,
    ) -> Result<Candidate, DaemonError> {
        let (repository, mirror) = self.repositories()?;
        let signer = (saving == Saving::Finished).then_some(&repository);
        let from = base.as_tree();
        let (commit, files) = tokio::try_join!(
            mirror.commit(&tree, &base, message, &run.spec.author, signer),
            mirror.changes(&from, &tree)
        )?;
        mirror.keep(&run.id, &commit).await?;
        Ok(Candidate { commit, tree, base, message: message.to_owned(), files })
    }

    fn checkouts(&self, run: &Run) -> PathBuf {
        checkouts(&self.config.dirs).join(run.id.as_str())
    }

    fn checkout<'a>(&self, mirror: &'a Mirror, run: &Run, side: Side) -> Checkout<'a> {
        let folder = self.checkouts(run).join(if side == Side::Agent { "agent" } else { "gate" });
        Checkout::new(mirror, folder, &run.spec.root)
    }

    fn workspace(&self, checkout: &Checkout<'_>, side: Side, role: Role) -> Workspace {
        self.in_checkout(
            checkout.root(),
            Site::Checkout { objects: Mirror::objects_of(&self.config), is_gate: side == Side::Gate },
            role,
        )
    }
}
