//! The daemon for one project on this machine, and how it puts an agent together.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use afk_config::{Config, Role};
use afk_llm::{Client, Model};
use afk_protocol::{Observer, PermissionMode};
use afk_session::{Native, Purpose};
use afk_store::Store;
use afk_tools::Pipeline;
use afk_workspace::{Plan, Site, Started, Workspace};

use crate::DaemonError;

pub struct LocalDaemon {
    pub(crate) config: Arc<Config>,
    pub(crate) store: Store,
    pub(crate) observer: Observer,
    afk: PathBuf,
}

impl LocalDaemon {
    /// `afk` is the running binary, which also serves as each workspace's warden.
    pub fn new(config: Arc<Config>, store: Store, observer: Observer, afk: PathBuf) -> Self {
        Self { config, store, observer, afk }
    }

    pub(crate) fn in_place(&self, workdir: &Path, mode: PermissionMode) -> Workspace {
        let (afk, root) = (self.afk.clone(), self.config.project.root.clone());
        let plan =
            Plan { afk, root, workdir: workdir.to_owned(), site: Site::InPlace, role: Role::Agent, mode };
        Workspace::new(self.config.clone(), plan)
    }

    pub(crate) fn in_checkout(&self, root: &Path, site: Site, role: Role) -> Workspace {
        let (afk, root) = (self.afk.clone(), root.canonicalize().unwrap_or_else(|_| root.to_owned()));
        let plan = Plan { afk, workdir: root.clone(), root, site, role, mode: PermissionMode::Autonomous };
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
        let limits = &self.config.settings.limits;
        let client = Client::new(model, limits.model_silence.0);
        tokio::join!(client.warm_up(), workspace.require_sandbox()).1?;

        let base = match &purpose {
            Purpose::Ship { base, .. } => Some(base.clone()),
            Purpose::Talk => None,
        };
        let pipeline = Pipeline::new(self.config.clone(), workspace, self.store.blobs().clone(), base);
        Ok(Native::new(client, pipeline, purpose, limits.model_retries))
    }
}
