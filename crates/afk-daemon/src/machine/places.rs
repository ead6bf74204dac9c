//! Projects and folders over the link.

use std::fs;
use std::path::{Path, PathBuf};

use afk_config::{PROJECT_SETTINGS, TrustFile, Withheld};
use afk_link::{Code, Folder, Folders, Outcome, Places, ProjectFacts, Setup, Untrusted, WorkflowOffer};
use afk_protocol::{Branch, Check, Gate, Observer, ProjectId, ProjectSetup, Proof};
use afk_store::{KnownProject, Outlay};
use async_trait::async_trait;
use jiff::Timestamp;
use tokio_util::sync::CancellationToken;

use super::settings::agent_defaults;
use super::{Machine, problem};
use crate::gate::committed_gate;
use crate::{DaemonError, LocalDaemon, Wish};

const MOST_FOLDERS: usize = 2_000;
const MOST_BRANCHES: u32 = 200;

fn text(path: &Path) -> String {
    path.display().to_string()
}

fn untrusted(setting: &Withheld) -> Untrusted {
    Untrusted { key: setting.key.clone(), value: setting.value.clone(), was: setting.was.clone() }
}

#[derive(Default)]
struct Survey {
    branch: Option<Branch>,
    branches: Vec<Branch>,
    remote_branches: Vec<Branch>,
    /// As it is committed on `branch`.
    gate: Gate,
}

/// It reads the user's repository only.
async fn survey(daemon: &LocalDaemon) -> Result<Survey, DaemonError> {
    let (repository, _) = daemon.repositories()?;
    let (branch, branches, remote_branches) = tokio::try_join!(
        repository.default_branch(),
        repository.branches("refs/heads", MOST_BRANCHES),
        repository.branches("refs/remotes", MOST_BRANCHES),
    )?;
    let gate = match &branch {
        Some(branch) => committed_gate(branch.as_str(), repository.read(branch, PROJECT_SETTINGS).await?)?,
        None => Gate::default(),
    };
    Ok(Survey { branch, branches, remote_branches, gate })
}

#[async_trait]
impl Places for Machine {
    fn home(&self) -> PathBuf {
        self.around.dirs.home.clone()
    }

    async fn projects(&self) -> Outcome<Vec<KnownProject>> {
        Ok(self.store.projects().await?)
    }

    async fn forget_project(&self, id: &ProjectId) -> Outcome<()> {
        Ok(self.store.forget_project(id).await?)
    }

    async fn spending(&self, since: Timestamp) -> Outcome<Vec<Outlay>> {
        Ok(self.store.spending(since).await?)
    }

    async fn folders(&self, path: &Path) -> Outcome<Folders> {
        let named = self.locate(path);
        let unreadable = |error| Code::NotFound.because(format!("cannot open {}: {error}", named.display()));
        let path = named.canonicalize().map_err(unreadable)?;
        let folder = |entry: fs::DirEntry| {
            let (name, path) = (entry.file_name().into_string().ok()?, entry.path());
            let is_listed = !name.starts_with('.') && path.is_dir();
            is_listed.then(|| Folder { name, path: text(&path), is_repository: path.join(".git").exists() })
        };
        let entries = fs::read_dir(&path).map_err(unreadable)?.flatten();
        let mut folders: Vec<Folder> = entries.filter_map(folder).take(MOST_FOLDERS).collect();
        folders.sort_by_cached_key(|folder| folder.name.to_lowercase());
        Ok(Folders { path: text(&path), parent: path.parent().map(text), folders })
    }

    async fn setup(&self, path: &Path) -> Outcome<Setup> {
        let daemon = self.daemon(path)?;
        let (config, project) = (&daemon.config, &daemon.config.project);
        let (is_repository, mut warnings) = (project.root.join(".git").exists(), config.warnings.clone());
        let surveyed = if is_repository { survey(&daemon).await } else { Ok(Default::default()) };
        let Survey { branch, branches, remote_branches, gate } =
            surveyed.inspect_err(|error| warnings.push(error.to_string())).unwrap_or_default();
        if project.holds_home {
            warnings
                .push("in your home folder itself, the agent cannot add files or see dot-files".to_owned());
        }
        let (gate, mut agent) = (gate.or(daemon.stored_gate().await?), agent_defaults(&daemon));
        agent.chosen.model = daemon.engine(&Wish::default(), None).ok().map(|engine| engine.model);
        Ok(Setup {
            project_id: project.id.clone(),
            root: text(&project.root),
            workdir: text(&project.workdir),
            name: text(project.root.file_name().map_or(&project.root, Path::new)),
            is_repository,
            branch,
            branches,
            remote_branches,
            install: gate.install.iter().map(Check::to_string).collect(),
            checks: gate.all_checks().map(Check::to_string).collect(),
            agent,
            workflows: daemon
                .workflows()
                .into_iter()
                .map(|offer| WorkflowOffer { name: offer.name, description: offer.description })
                .collect(),
            untrusted: config.withheld.iter().map(untrusted).collect(),
            warnings,
        })
    }

    async fn project_facts(&self, path: &Path) -> Outcome<ProjectFacts> {
        Ok(self.daemon(path)?.project_facts(None).await?)
    }

    async fn save_setup(&self, path: &Path, setup: &ProjectSetup) -> Outcome<()> {
        Ok(self.daemon(path)?.save_setup(setup).await?)
    }

    async fn try_on_base(&self, path: &Path, gate: Gate, observer: Observer) -> Outcome<Proof> {
        // A task of its own, so that a caller who hangs up ends the commands before the checkout is let go.
        let (daemon, stop) = (LocalDaemon { observer, ..self.daemon(path)? }, CancellationToken::new());
        let _stop_on_leaving = stop.clone().drop_guard();
        let trying = tokio::spawn(async move { daemon.try_on_base(gate, &stop).await });
        Ok(trying.await.map_err(|error| Code::Internal.because(error))??.1)
    }

    async fn trust(&self, path: &Path, seen: Vec<Untrusted>) -> Outcome<()> {
        let config = self.daemon(path)?.config;
        let is_same = |(now, seen): (&Withheld, &Untrusted)| now.key == seen.key && now.value == seen.value;
        if config.withheld.len() != seen.len() || !config.withheld.iter().zip(&seen).all(is_same) {
            return Err(Code::Conflict.because("the project's settings have changed since you looked"));
        }
        if !seen.is_empty() {
            TrustFile::new(&config.dirs).grant(&config.project.root, &config.withheld).map_err(problem)?;
        }
        Ok(())
    }
}
