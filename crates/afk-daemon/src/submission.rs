//! Everything that is settled before a run exists, and before anything is spent on it.

use std::path::Path;

use afk_config::GitSettings;
use afk_line::Run;
use afk_protocol::text::count;
use afk_protocol::{
    Branch, CommitId, Effort, Gate, Identity, PermissionMode, RunId, RunSpec, SessionId, Source,
};
use afk_workspace::WorkspaceError;
use afk_workspace::git::Repository;

use crate::setting_up::require_commands;
use crate::sources::Start;
use crate::{DaemonError, Engine, LocalDaemon, Wish};

/// What the user asked `afk ship` for.
#[derive(Clone, Default)]
pub struct Request {
    pub task: String,
    pub source: Source,
    pub onto: Option<Branch>,
    pub after: Vec<RunId>,
    pub gate: Gate,
    /// These two overrule the project's setup. The inner `None` asks for the local branch.
    pub remote: Option<Option<String>>,
    pub land: Option<bool>,
    pub review: bool,
    pub allow_test_changes: bool,
    pub wish: Wish,
    pub effort: Option<Effort>,
    /// An empty name is the project's own workflow, which a run in place takes by default.
    pub workflow: Option<String>,
    pub options: Vec<(String, String)>,
}

impl Request {
    pub(crate) fn of_session() -> Self {
        Self { source: Source::Session, ..Self::default() }
    }
}

pub struct Submission {
    pub spec: RunSpec,
    /// The commands that will judge the change, from wherever they come.
    pub gate: Gate,
    /// Things that the user may not expect.
    pub notices: Vec<String>,
}

impl LocalDaemon {
    pub async fn survey(&self, request: Request) -> Result<Submission, DaemonError> {
        let (project, settings) = (&self.config.project, &self.config.settings);
        self.require_sound(&request).await?;
        let setup = self.store.setup(&project.id).await?.unwrap_or_default();
        let (remote, (repository, mirror)) =
            (request.remote.clone().unwrap_or(setup.remote), self.repositories()?);
        let (target, tip) = self.base(request.onto.clone(), remote.as_deref()).await?;

        let gate = self.gate_of(&mirror, &tip, &request.gate).await?;
        if !gate.has_checks() {
            return Err(DaemonError::NoChecks { are_uncommitted: settings.gate().has_checks() });
        }
        let Start { task, work, message, author } =
            self.start_of(&request.source, request.task.clone(), &tip).await?;
        let is_wished = request.wish.runtime.is_some() || request.wish.model.is_some();
        let engine = match self.engine(&request.wish, None) {
            Err(_) if work.is_some() && !is_wished => None,
            engine => Some(engine?),
        };
        let (workflow, passed_over) = match (&request.workflow, &engine) {
            (Some(name), Some(engine)) if work.is_none() => {
                let (workflow, passed_over) = self.workflow(Some(name), &request.options)?;
                self.require_roles(&workflow, engine)?;
                (Some(workflow), passed_over)
            }
            (None, _) if request.options.is_empty() => (None, Vec::new()),
            (None, _) => return Err(DaemonError::refused("a pipeline's options need a workflow")),
            _ => return Err(DaemonError::refused("work that is already done takes no workflow")),
        };
        self.in_place(&project.root, PermissionMode::Autonomous).require_sandbox().await?;

        let (mut notices, identity, signing) = tokio::try_join!(
            notices(&repository, &target, remote.is_some() || work.is_some()),
            repository.identity(),
            repository.signing(),
        )?;
        let committer = committer(&settings.git, identity).unwrap_or_else(|| {
            notices.push(
                "git has no user.name and user.email, so the commit will be by afk <afk@localhost>"
                    .to_owned(),
            );
            Identity::afk()
        });
        if signing.is_some() {
            let (tree, signer) = (mirror.tree_of(&tip).await?, Some(&repository));
            mirror.commit(&tree, &tip, "", [&committer; 2], signer).await.map_err(DaemonError::CannotSign)?;
        }
        let folder =
            project.workdir.strip_prefix(&project.root).ok().filter(|folder| *folder != Path::new(""));
        if let Some(folder) = folder {
            notices.push(format!("the checks run at the repository's root, not in {}", folder.display()));
        }

        let ((work, base), secrets) = (work.unzip(), self.config.secrets());
        notices.extend(passed_over);
        let spec = RunSpec {
            task: secrets.mask(&task),
            folder: folder.map(Path::to_owned),
            workflow,
            remote,
            work,
            message: message.map(|message| secrets.mask(&message)),
            land: request.land.unwrap_or(request.review || !setup.no_land),
            author,
            ..self.spec(request, (target, base.unwrap_or(tip)), engine, committer)
        };
        self.store.add_project(&project.root).await?;
        Ok(Submission { spec, gate, notices })
    }

    pub(crate) async fn require_sound(&self, request: &Request) -> Result<(), DaemonError> {
        require_commands(&request.gate)?;
        for id in &request.after {
            Run::load(&self.store, id)
                .await?
                .ok_or_else(|| DaemonError::refused(format!("there is no run `{id}`")))?;
        }
        self.require_current_trust()
    }

    /// What every run takes from the request and the settings.
    pub(crate) fn spec(
        &self,
        request: Request,
        (target, base): (Branch, CommitId),
        engine: Option<Engine>,
        committer: Identity,
    ) -> RunSpec {
        let (settings, Wish { runtime, model }) = (&self.config.settings, engine.into());
        RunSpec {
            task: request.task,
            attachments: Vec::new(),
            root: self.config.project.root.clone(),
            folder: None,
            source: request.source,
            in_place: None,
            workflow: None,
            artifacts: Some(self.artifacts()),
            target,
            remote: None,
            base,
            work: None,
            conflicts: Vec::new(),
            message: None,
            after: request.after,
            gate: request.gate,
            land: true,
            review: request.review,
            allow_test_changes: request.allow_test_changes,
            committer,
            author: None,
            attribution: settings.git.attribution,
            session: SessionId::random(),
            runtime: runtime.unwrap_or_default(),
            model,
            effort: request.effort,
            limits: settings.limits.allowance(),
            turn_time_ms: self.turn_time_ms(),
            check_time_ms: settings.limits.check_time.millis(),
            slots: settings.limits.slots.get().into(),
        }
    }

    /// Paths that are changed, staged or untracked in the working tree. This looks at every file.
    pub async fn uncommitted(&self) -> Result<Vec<String>, DaemonError> {
        Ok(self.repositories()?.0.uncommitted().await?)
    }

    /// The branch to start from, by default the repository's own, and its tip, which the mirror then holds.
    pub(crate) async fn base(
        &self,
        wanted: Option<Branch>,
        remote: Option<&str>,
    ) -> Result<(Branch, CommitId), DaemonError> {
        self.require_repository()?;
        let (repository, git) = (self.repositories()?.0, self.git()?);
        let default = async { if wanted.is_some() { Ok(wanted) } else { repository.default_branch().await } };
        let branch = tokio::try_join!(git.version(), default)?.1.ok_or(DaemonError::NoCommits)?;
        self.require_remote(remote).await?;
        let name = match remote {
            Some(remote) => self.fetch(remote, &branch).await?,
            None => branch.full_ref(),
        };
        let tip =
            repository.resolve(&name).await?.ok_or_else(|| DaemonError::UnknownBranch(branch.clone()))?;
        if let Some(obstacle) = repository.obstacle(&tip).await? {
            return Err(DaemonError::Unsupported(obstacle));
        }
        Ok((branch, self.import(&name).await?))
    }

    pub(crate) fn require_repository(&self) -> Result<(), DaemonError> {
        let project = &self.config.project;
        if project.root.join(".git").exists() {
            Ok(())
        } else {
            Err(DaemonError::NotARepository(project.workdir.clone()))
        }
    }

    /// Only by its name, so that nothing else is ever taken for an address.
    pub async fn require_remote(&self, remote: Option<&str>) -> Result<(), DaemonError> {
        match remote {
            Some(name) if !self.repositories()?.0.remotes().await?.iter().any(|known| known == name) => {
                Err(DaemonError::refused(format!("this repository has no remote named {name}")))
            }
            _ => Ok(()),
        }
    }

    /// Who is at this machine, for the record of an approval or an issue.
    pub async fn person(&self) -> String {
        let of_git = async { self.repositories().ok()?.0.identity().await.ok()? }.await;
        match committer(&self.config.settings.git, of_git) {
            Some(Identity { name, email }) => format!("{name} <{email}>"),
            None => self.config.env.get("USER").unwrap_or("the user").to_owned(),
        }
    }

    /// Unattended work does not go on without settings that the user meant it to have.
    pub(crate) fn require_current_trust(&self) -> Result<(), DaemonError> {
        match self.config.withheld_keys() {
            Some(keys) if self.config.was_ever_trusted() => Err(DaemonError::TrustLapsed(keys)),
            _ => Ok(()),
        }
    }
}

fn committer(settings: &GitSettings, of_git: Option<Identity>) -> Option<Identity> {
    let (name, email) = of_git.map(|identity| (identity.name, identity.email)).unzip();
    Some(Identity { name: settings.name.clone().or(name)?, email: settings.email.clone().or(email)? })
}

/// `is_elsewhere` says that the work does not start from the user's own state of the branch anyway.
async fn notices(
    repository: &Repository,
    target: &Branch,
    is_elsewhere: bool,
) -> Result<Vec<String>, WorkspaceError> {
    if is_elsewhere {
        return Ok(Vec::new());
    }
    let (head, behind) = tokio::try_join!(repository.current_branch(), repository.behind_upstream(target))?;
    let mut notices = Vec::new();
    match head {
        Some(head) if head == *target => {}
        Some(head) => notices.push(format!(
            "HEAD is on {head}, but this run starts from {target}; use --onto {head} to work there"
        )),
        None => notices.push(format!("HEAD is detached, and this run starts from {target}")),
    }
    notices
        .extend(behind.map(|(upstream, commits)| {
            format!("{target} is {} behind {upstream}", count(commits, "commit"))
        }));
    Ok(notices)
}
