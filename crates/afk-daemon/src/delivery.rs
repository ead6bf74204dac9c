//! Where a run's change starts from and goes to: a local branch, a remote's, or a branch of its own.

use afk_line::Run;
use afk_protocol::{Branch, Candidate, CommitId, Intent, Landing, RunId, Source};
use afk_store::Resource;
use afk_workspace::git::Advance;

use crate::{DaemonError, LocalDaemon};

impl LocalDaemon {
    /// Copies a ref of the user's repository into the mirror, by its full name.
    pub(crate) async fn import(&self, name: &str) -> Result<CommitId, DaemonError> {
        let (repository, mirror) = self.repositories()?;
        let lease = self.store.lease(Resource::Mirror(&self.config.project.id), || ()).await?;
        let tip = mirror.import(&repository, name).await;
        lease.release().await?;
        Ok(tip?)
    }

    /// Returns the full name of the remote-tracking branch. Runs take turns, since git locks that.
    pub(crate) async fn fetch(&self, remote: &str, branch: &Branch) -> Result<String, DaemonError> {
        let lease = self.store.lease(Resource::Mirror(&self.config.project.id), || ()).await?;
        let fetched = self.repositories()?.0.fetch_remote(remote, branch).await;
        lease.release().await?;
        Ok(fetched?)
    }

    /// The branch's tip, which the mirror then holds.
    pub(crate) async fn tip_of(
        &self,
        branch: &Branch,
        remote: Option<&str>,
    ) -> Result<CommitId, DaemonError> {
        let (repository, mirror) = self.repositories()?;
        let name = match remote {
            Some(remote) => self.fetch(remote, branch).await?,
            None => branch.full_ref(),
        };
        let (tip, copy) = tokio::join!(repository.resolve(&name), mirror.imported(&name));
        match tip?.ok_or_else(|| DaemonError::UnknownBranch(branch.clone()))? {
            tip if copy.as_ref() == Some(&tip) => Ok(tip),
            _ => self.import(&name).await,
        }
    }

    pub(crate) async fn deliver(&self, run: &Run, intent: &Intent) -> Result<Landing, DaemonError> {
        let (repository, mirror) = self.repositories()?;
        let (Intent { from, to, .. }, target) = (intent, &run.spec.target);
        let last = intent.batch.last().unwrap_or(&run.id);
        let Some(remote) = &run.spec.remote else {
            let mut change = Candidate { base: from.clone(), commit: to.clone(), ..intent.candidate.clone() };
            if intent.batch.len() > 1 {
                (change.tree, change.files) =
                    (mirror.tree_of(to).await?, mirror.changes(&from.as_tree(), &to.as_tree()).await?);
            }
            let handed_in = run.handed_in.as_ref().filter(|_| run.spec.source == Source::Session);
            return Ok(repository
                .land(&mirror, Advance { target, change: &change, run: last, handed_in })
                .await?);
        };
        let Err(error) = repository.push((&mirror, last), (remote, target), Some(from), to).await else {
            return Ok(Landing::Landed);
        };
        let tip = self.tip_of(target, Some(remote)).await?;
        Ok(match mirror.fork_point(&tip, to).await? {
            Some(fork) if fork == *to => Landing::Landed,
            _ if tip != *from => Landing::Moved,
            _ => {
                Landing::Blocked { reason: format!("{remote} does not take it: {error}"), paths: Vec::new() }
            }
        })
    }

    pub(crate) async fn find_delivered(
        &self,
        run: &Run,
        commits: &[CommitId],
    ) -> Result<Option<CommitId>, DaemonError> {
        let (_, mirror) = self.repositories()?;
        let tip = match self.tip_of(&run.spec.target, run.spec.remote.as_deref()).await {
            Err(DaemonError::UnknownBranch(_)) => return Ok(None),
            tip => tip?,
        };
        for commit in commits {
            if mirror.fork_point(&tip, commit).await?.as_ref() == Some(commit) {
                return Ok(Some(commit.clone()));
            }
        }
        Ok(None)
    }

    /// Adds the candidate's own branch, and pushes it if the run has a remote.
    pub(crate) async fn deliver_aside(
        &self,
        run: &Run,
        candidate: &Candidate,
    ) -> Result<Branch, DaemonError> {
        let branch = self.add_branch(run, &candidate.commit, None).await?;
        if let Some(remote) = &run.spec.remote {
            let (repository, mirror) = self.repositories()?;
            repository.push((&mirror, &run.id), (remote, &branch), None, &candidate.commit).await?;
        }
        Ok(branch)
    }

    /// Adds a branch at one of the run's commits to the user's repository, by default `afk/RUN`. No other branch moves.
    pub async fn add_branch(
        &self,
        run: &Run,
        commit: &CommitId,
        name: Option<Branch>,
    ) -> Result<Branch, DaemonError> {
        let (repository, mirror) = self.repositories()?;
        // An earlier `afk checkout` may have taken the plain name for an earlier candidate.
        let defaults = [format!("afk/{}", run.id), format!("afk/{}-{}", run.id, commit.short())];
        let names = name.map_or_else(|| defaults.map(Branch::new).to_vec(), |name| vec![name]);
        for branch in &names {
            if repository.add_branch(&mirror, &run.id, branch, commit).await? {
                return Ok(branch.clone());
            }
        }
        Err(DaemonError::BranchTaken(names[0].clone()))
    }

    /// The run that a commit's trailer names.
    pub async fn run_of_commit(&self, revision: &str) -> Option<RunId> {
        let message = self.repositories().ok()?.0.message(revision).await.ok()??;
        message.lines().rev().find_map(|line| line.strip_prefix("Afk-Run: ")).map(|id| RunId::new(id.trim()))
    }

    /// Adds a branch for each line of work that the agent committed or stashed. Returns them with their subjects.
    pub async fn add_saved_branches(&self, run: &Run) -> Result<Vec<(Branch, String)>, DaemonError> {
        let ((_, mirror), mut branches) = (self.repositories()?, Vec::new());
        for (commit, subject) in mirror.saved(&run.id).await? {
            let name = Branch::new(format!("afk/{}-{}", run.id, commit.short()));
            mirror.keep(&run.id, &commit).await?;
            branches.push((self.add_branch(run, &commit, Some(name)).await?, subject));
        }
        Ok(branches)
    }
}
