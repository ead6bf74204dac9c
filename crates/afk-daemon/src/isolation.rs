//! Sessions that work in a checkout of their own.
//!
//! Such a checkout lies beside the runs', in a folder named for the session that began there. Its forks share it.

use std::path::{Path, PathBuf};

use afk_config::Dirs;
use afk_protocol::{Check, Gate, SessionId};
use afk_store::{Store, StoreError};
use afk_workspace::git::Checkout;

use crate::{DaemonError, LocalDaemon};

pub(crate) fn checkouts(dirs: &Dirs) -> PathBuf {
    dirs.data.canonicalize().unwrap_or_else(|_| dirs.data.clone()).join("checkouts")
}

/// The folder below `checkouts` that holds `workdir`, if one does.
pub(crate) fn folder_of(checkouts: &Path, workdir: &Path) -> Option<PathBuf> {
    Some(checkouts.join(workdir.strip_prefix(checkouts).ok()?.iter().next()?))
}

pub(crate) async fn is_deserted(store: &Store, folder: &Path) -> Result<bool, StoreError> {
    Ok(!store.has_session_in(folder).await?)
}

impl LocalDaemon {
    /// The same daemon, for a session whose folder is `workdir`.
    pub(crate) fn working_in(&self, workdir: &Path) -> Self {
        let folder = folder_of(&checkouts(&self.config.dirs), workdir);
        Self { checkout: folder.and_then(|folder| Checkout::root_above(&folder, workdir)), ..self.clone() }
    }

    /// Checks the current branch out for a new session. Returns its folder there, and the project's install step.
    pub(crate) async fn isolate(&self, id: &SessionId) -> Result<(PathBuf, Vec<Check>), DaemonError> {
        let project = &self.config.project;
        if !project.root.join(".git").exists() {
            return Err(DaemonError::NotARepository(project.workdir.clone()));
        }
        let (repository, mirror) = self.repositories()?;
        let (branch, base) = self.base(&mirror, &repository, repository.current_branch().await?).await?;
        let checkout = Checkout::new(&mirror, checkouts(&self.config.dirs).join(id.as_str()), &project.root);
        checkout.create(&branch, &base, None).await?;
        let inside = project.workdir.strip_prefix(&project.root).map(|folder| checkout.root().join(folder));
        let workdir =
            inside.ok().filter(|folder| folder.is_dir()).and_then(|folder| folder.canonicalize().ok());
        let workdir = workdir.filter(|folder| folder.starts_with(checkout.root()));
        let Gate { install, .. } = self.gate(&mirror, &base, &Gate::default()).await?;
        Ok((workdir.unwrap_or_else(|| checkout.root().to_owned()), install))
    }
}
