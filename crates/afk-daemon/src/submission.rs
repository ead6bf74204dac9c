//! Everything that is settled before a run exists, and before anything is spent on it.

use std::path::Path;

use afk_config::GitSettings;
use afk_protocol::{Branch, CommitId, Effort, Gate, Identity, PermissionMode, RunSpec, SessionId};
use afk_workspace::git::{Mirror, Repository};

use crate::{DaemonError, LocalDaemon};

/// What the user asked `afk ship` for.
pub struct Request {
    pub task: String,
    pub onto: Option<Branch>,
    pub gate: Gate,
    pub land: bool,
    pub review: bool,
    pub model: Option<String>,
    pub effort: Option<Effort>,
}

pub struct Submission {
    pub spec: RunSpec,
    /// The commands that will judge the change, from wherever they come.
    pub gate: Gate,
    /// Things that the user may not expect.
    pub notices: Vec<String>,
    /// Paths that are changed, staged or untracked in the working tree.
    pub uncommitted: Vec<String>,
}

impl LocalDaemon {
    pub async fn survey(&self, request: Request) -> Result<Submission, DaemonError> {
        let (project, settings) = (&self.config.project, &self.config.settings);
        if !project.root.join(".git").exists() {
            return Err(DaemonError::NotARepository(project.workdir.clone()));
        }
        self.require_current_trust()?;

        let git = self.git()?;
        git.version().await?;
        let (repository, mirror) =
            (Repository::new(git.clone(), &project.root), Mirror::new(git, &self.config));
        let (target, base) = self.base(&mirror, &repository, request.onto).await?;
        let gate = self.gate(&mirror, &base, &request.gate).await?;
        if gate.checks.is_empty() {
            return Err(DaemonError::NoChecks { are_uncommitted: !settings.checks.is_empty() });
        }
        let model = self.model(request.model.as_deref())?.name;
        self.in_place(&project.root, PermissionMode::Autonomous).require_sandbox().await?;
        let (mut notices, uncommitted) = tokio::try_join!(notices(&repository, &target, &base), async {
            Ok(repository.uncommitted().await?)
        })?;
        let author = author(&settings.git, repository.identity().await?).unwrap_or_else(|| {
            notices.push(
                "git has no user.name and user.email, so the commit will be by afk <afk@localhost>"
                    .to_owned(),
            );
            Identity::afk()
        });

        if repository.signing().await?.is_some() {
            let (tree, signer) = (mirror.tree_of(&base).await?, Some(&repository));
            mirror.commit(&tree, &base, "", &author, signer).await.map_err(DaemonError::CannotSign)?;
        }
        let folder =
            project.workdir.strip_prefix(&project.root).ok().filter(|folder| *folder != Path::new(""));
        if let Some(folder) = folder {
            notices.push(format!("the checks run at the repository's root, not in {}", folder.display()));
        }

        let spec = RunSpec {
            task: self.config.secrets().mask(&request.task),
            root: project.root.clone(),
            folder: folder.map(Path::to_owned),
            target,
            base,
            work: None,
            conflicts: Vec::new(),
            gate: request.gate,
            land: request.land,
            review: request.review,
            author,
            session: SessionId::random(),
            model,
            effort: request.effort,
            attachments: Vec::new(),
            attribution: settings.git.attribution,
            limits: settings.limits.allowance(),
            check_time_ms: settings.limits.check_time.millis(),
        };
        self.store.add_project(&project.root).await?;
        Ok(Submission { spec, gate, notices, uncommitted })
    }

    /// The branch to start from, by default the repository's own, and its tip, which the mirror then holds.
    pub(crate) async fn base(
        &self,
        mirror: &Mirror,
        repository: &Repository,
        wanted: Option<Branch>,
    ) -> Result<(Branch, CommitId), DaemonError> {
        let branch = match wanted {
            Some(branch) => branch,
            None => repository.default_branch().await?.ok_or(DaemonError::NoCommits)?,
        };
        let tip = repository.tip(&branch).await?.ok_or_else(|| DaemonError::UnknownBranch(branch.clone()))?;
        if let Some(obstacle) = repository.obstacle(&tip).await? {
            return Err(DaemonError::Unsupported(obstacle));
        }
        let base = self.import(mirror, repository, &branch).await?;
        Ok((branch, base))
    }

    /// Unattended work does not go on without settings that the user meant it to have.
    pub(crate) fn require_current_trust(&self) -> Result<(), DaemonError> {
        match self.config.withheld_keys() {
            Some(keys) if self.config.was_ever_trusted() => Err(DaemonError::TrustLapsed(keys)),
            _ => Ok(()),
        }
    }
}

fn author(settings: &GitSettings, of_git: Option<Identity>) -> Option<Identity> {
    let (name, email) = of_git.map(|identity| (identity.name, identity.email)).unzip();
    Some(Identity { name: settings.name.clone().or(name)?, email: settings.email.clone().or(email)? })
}

async fn notices(
    repository: &Repository,
    target: &Branch,
    base: &CommitId,
) -> Result<Vec<String>, DaemonError> {
    let (head, behind, has_submodules) = tokio::try_join!(
        repository.current_branch(),
        repository.behind_upstream(target),
        repository.has_submodules(base),
    )?;

    let mut notices = Vec::new();
    match head {
        Some(head) if head == *target => {}
        Some(head) => notices.push(format!(
            "HEAD is on {head}, but this run starts from {target}; use --onto {head} to work there"
        )),
        None => notices.push(format!("HEAD is detached, and this run starts from {target}")),
    }
    if let Some((upstream, count)) = behind {
        let commits = if count == 1 { "commit" } else { "commits" };
        notices.push(format!("{target} is {count} {commits} behind {upstream}"));
    }
    if has_submodules {
        notices.push(
            "submodules are not checked out; fetch them in the install step if the checks need them"
                .to_owned(),
        );
    }
    if repository.has_commit_hooks().await? {
        notices.push("your commit hooks are not run; name what they do with --check".to_owned());
    }
    Ok(notices)
}
