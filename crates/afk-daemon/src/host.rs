//! The daemon for one project on this machine, and how it puts an agent together.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use afk_config::{Config, Guidelines, Role};
use afk_llm::{Client, Model};
use afk_protocol::{Observer, PermissionMode};
use afk_session::{Agent, Charge, Purpose, Session, Timing, Undo};
use afk_store::Store;
use afk_tools::Pipeline;
use afk_workspace::git::{Git, Mirror, Snapshots};
use afk_workspace::{Guest, Plan, Policy, Site, Started, Workspace, WorkspaceError};

use crate::{DaemonError, Engine};

#[derive(Clone)]
pub struct LocalDaemon {
    pub(crate) config: Arc<Config>,
    pub(crate) store: Store,
    pub(crate) observer: Observer,
    pub(crate) afk: PathBuf,
    /// The root of the checkout that its session works in, if that is not the user's own working tree.
    pub(crate) checkout: Option<PathBuf>,
}

pub(crate) struct Duty {
    pub purpose: Purpose,
    /// These two are a workflow's.
    pub instructions: String,
    pub routes: Vec<String>,
}

impl From<Purpose> for Duty {
    fn from(purpose: Purpose) -> Self {
        Self { purpose, instructions: String::new(), routes: Vec::new() }
    }
}

impl LocalDaemon {
    /// `afk` is the running binary, which also serves as each workspace's warden.
    pub fn new(config: Arc<Config>, store: Store, observer: Observer, afk: PathBuf) -> Self {
        Self { config, store, observer, afk, checkout: None }
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    pub(crate) fn turn_time_ms(&self) -> Option<u64> {
        self.config.settings.runtime.timeout_ms.map(Into::into)
    }

    /// The top of the files that a session works on.
    pub(crate) fn tree(&self) -> &Path {
        self.checkout.as_ref().unwrap_or(&self.config.project.root)
    }

    pub(crate) fn in_place(&self, workdir: &Path, mode: PermissionMode) -> Workspace {
        let (afk, root) = (self.afk.clone(), self.tree().to_owned());
        let site = match self.checkout {
            Some(_) => {
                Site::Checkout { objects: Mirror::objects_of(&self.config), is_gate: false, ports: None }
            }
            None => Site::InPlace,
        };
        let policy = Policy::of(&self.config, Role::Agent, mode, Vec::new());
        let plan = Plan {
            afk,
            root,
            workdir: workdir.to_owned(),
            site,
            role: Role::Agent,
            policy,
            guest: Guest::default(),
        };
        Workspace::new(self.config.clone(), plan)
    }

    pub(crate) fn in_checkout(&self, root: &Path, site: Site, role: Role) -> Workspace {
        let (afk, root) = (self.afk.clone(), root.canonicalize().unwrap_or_else(|_| root.to_owned()));
        let policy = Policy::of(&self.config, role, PermissionMode::Autonomous, Vec::new());
        let plan = Plan { afk, workdir: root.clone(), root, site, role, policy, guest: Guest::default() };
        Workspace::new(self.config.clone(), plan)
    }

    /// Enters the sandbox that a run would get, and leaves it again.
    pub async fn try_sandbox(&self) -> Result<Started, DaemonError> {
        let workspace = self.in_place(&self.config.project.root, PermissionMode::Autonomous);
        let started = workspace.start().await?;
        workspace.close().await;
        Ok(started)
    }

    /// An agent whose sandbox is known to work, so that nothing is spent on one that could not act.
    pub(crate) async fn agent(
        &self,
        engine: &Engine,
        workspace: Workspace,
        duty: Duty,
    ) -> Result<Agent, DaemonError> {
        if engine.runtime.is_native() {
            let model = Model::choose(&self.config, Some(&engine.model))?;
            let client = Client::new(model, self.config.settings.limits.model_silence.0);
            tokio::spawn(async move { client.warm_up().await });
        }
        workspace.require_sandbox().await?;

        let Duty { purpose, instructions, routes } = duty;
        let base = match &purpose {
            Purpose::Ship { base, .. } | Purpose::Review { base: Some(base) } => Some(base.clone()),
            _ => None,
        };
        let (blobs, is_attended) = (self.store.blobs().clone(), matches!(purpose, Purpose::Talk));
        let pipeline =
            Pipeline::new(self.config.clone(), workspace, blobs, base, is_attended).offering(routes);
        let guidelines = Guidelines::new(&self.config.dirs).for_the_agent()?;
        let instructions = format!("{instructions}\n\n{}", self.skills()?).trim().to_owned();
        Ok(Agent::new(pipeline, Charge { purpose, guidelines, instructions }))
    }

    pub(crate) fn snapshots(&self) -> Result<Snapshots, DaemonError> {
        Ok(Snapshots::new(self.git()?, &self.config, self.tree()))
    }

    /// Not of the home folder, which holds far more than any one piece of work.
    pub(crate) fn keep_snapshots(&self, session: &mut Session, timing: Timing) {
        let (config, tree) = (self.config.clone(), self.tree().to_owned());
        let snapshots = move || match config.project.holds_home && tree == config.project.root {
            true => Err(WorkspaceError::Refused("it is your home folder".to_owned())),
            false => Ok(Snapshots::new(Git::new(&config)?, &config, &tree)),
        };
        session.keep_snapshots(Undo::new(snapshots, timing));
    }
}
