//! The daemon for one project on this machine, and how it puts an agent together.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use afk_config::{Config, Guidelines, Role};
use afk_llm::{Client, Model};
use afk_protocol::{Observer, PermissionMode};
use afk_session::{Native, Purpose, Session, Timing, Undo};
use afk_store::Store;
use afk_tools::Pipeline;
use afk_workspace::git::{Git, Mirror, Snapshots};
use afk_workspace::{Plan, Policy, Site, Started, Workspace, WorkspaceError};

use crate::DaemonError;

#[derive(Clone)]
pub struct LocalDaemon {
    pub(crate) config: Arc<Config>,
    pub(crate) store: Store,
    pub(crate) observer: Observer,
    pub(crate) afk: PathBuf,
    /// The root of the checkout that its session works in, if that is not the user's own working tree.
    pub(crate) checkout: Option<PathBuf>,
}

impl LocalDaemon {
    /// `afk` is the running binary, which also serves as each workspace's warden.
    pub fn new(config: Arc<Config>, store: Store, observer: Observer, afk: PathBuf) -> Self {
        Self { config, store, observer, afk, checkout: None }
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
        let plan = Plan { afk, root, workdir: workdir.to_owned(), site, role: Role::Agent, policy };
        Workspace::new(self.config.clone(), plan)
    }

    pub(crate) fn in_checkout(&self, root: &Path, site: Site, role: Role) -> Workspace {
        let (afk, root) = (self.afk.clone(), root.canonicalize().unwrap_or_else(|_| root.to_owned()));
        let policy = Policy::of(&self.config, role, PermissionMode::Autonomous, Vec::new());
        let plan = Plan { afk, workdir: root.clone(), root, site, role, policy };
        Workspace::new(self.config.clone(), plan)
    }

    /// Enters the sandbox that a run would get, and leaves it again.
    pub async fn try_sandbox(&self) -> Result<Started, DaemonError> {
        let workspace = self.in_place(&self.config.project.root, PermissionMode::Autonomous);
        let started = workspace.start().await?;
        workspace.close().await;
        Ok(started)
    }

    /// The model that `wanted` or the settings name, if the runtime that they name can drive it.
    pub fn model(&self, wanted: Option<&str>) -> Result<Model, DaemonError> {
        let runtime = &self.config.settings.runtime;
        if !runtime.name.eq_ignore_ascii_case("native") {
            return Err(DaemonError::UnknownRuntime(runtime.name.clone()));
        }
        Ok(Model::choose(&self.config, wanted.or(runtime.model.as_deref()))?)
    }

    /// An agent whose sandbox is known to work, so that nothing is spent on one that could not act.
    pub(crate) async fn agent(
        &self,
        model: Model,
        workspace: Workspace,
        purpose: Purpose,
    ) -> Result<Native, DaemonError> {
        let client = Arc::new(Client::new(model, self.config.settings.limits.model_silence.0));
        let warming = client.clone();
        tokio::spawn(async move { warming.warm_up().await });
        workspace.require_sandbox().await?;

        let base = match &purpose {
            Purpose::Ship { base, .. } => Some(base.clone()),
            Purpose::Answer | Purpose::Talk => None,
        };
        let is_attended = matches!(purpose, Purpose::Talk);
        let pipeline =
            Pipeline::new(self.config.clone(), workspace, self.store.blobs().clone(), base, is_attended);
        Ok(Native::new(client, pipeline, purpose, Guidelines::new(&self.config.dirs).for_the_agent()?))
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
