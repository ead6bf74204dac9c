//! Sessions that work in a checkout of their own.
//!
//! Such a checkout lies beside the runs', in a folder named for the session that began there. Its forks share it.

use std::fs;
use std::path::{Path, PathBuf};

use afk_config::{Dirs, Role};
use afk_protocol::{
    Branch, Check, CheckResult, CommitId, Exit, Gate, PermissionMode, SessionEvent, SessionId,
};
use afk_session::{Halt, Session};
use afk_store::{Resource, Store, StoreError};
use afk_workspace::git::{Checkout, Mirror};
use afk_workspace::{Site, Wait, WorkspaceError, shell};

use crate::gate::{Stint, argv};
use crate::{DaemonError, LocalDaemon};

/// The file that names the branch which a checkout was made from. The agent cannot reach it.
const BRANCH: &str = "branch";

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

    /// The one that its session's checkout was made from, if it has one.
    pub(crate) fn checkout_branch(&self) -> Option<Branch> {
        let folder = folder_of(&checkouts(&self.config.dirs), self.checkout.as_ref()?)?;
        fs::read_to_string(folder.join(BRANCH)).ok().map(Branch::new)
    }

    /// Brings its session's checkout, if it has one, to what has landed. Returns whether that was done.
    /// Git runs in the sandbox, since the agent has had the checkout. What was there stays in the reflog.
    pub(crate) async fn move_checkout_to(&self, commit: &CommitId) -> bool {
        const SAVE: &str = "git add --all && git -c user.name=afk -c user.email=afk@localhost -c commit.gpgsign=false \
            commit --quiet --no-verify --allow-empty --message 'As it was shipped'";
        let Some(root) = &self.checkout else { return false };
        let workspace = self.in_place(root, PermissionMode::Autonomous);
        let line = shell(&format!("{SAVE} && git reset --quiet --hard {commit}"));
        let moved = workspace.run(line, Wait::ThenKill(self.config.settings.limits.check_time.0)).await;
        workspace.close().await;
        moved.is_ok_and(|progress| progress.exit.is_some_and(Exit::is_success))
    }

    /// Runs the commands until one fails, and shows the model what came of each.
    pub(crate) async fn install(&self, session: &mut Session, commands: &[Check]) -> Result<(), Halt> {
        let root =
            self.checkout.as_ref().ok_or_else(|| Halt::failed("this session has no checkout of its own"))?;
        let site = Site::Checkout { objects: Mirror::objects_of(&self.config), is_gate: false, ports: None };
        let (workspace, id) = (self.in_checkout(root, site, Role::Install), session.position().session);
        let time = self.config.settings.limits.check_time.0;
        let stint = Stint { daemon: self, workspace, time, audience: &[Resource::Session(&id)] };
        let run_all = async {
            for command in commands {
                let ran = session.attend(stint.run(&command.to_string(), argv(command), false)).await?;
                let CheckResult { command, exit, excerpt, .. } = ran.map_err(Halt::failed)?;
                session.record(SessionEvent::ShellRan { command, output: excerpt, exit: Some(exit) }).await?;
                if !exit.is_success() {
                    break;
                }
            }
            Ok(())
        };
        let outcome = run_all.await;
        stint.workspace.close().await;
        outcome
    }

    /// Checks the current branch out for a new session. Returns its folder there, and the project's install step.
    pub(crate) async fn isolate(&self, id: &SessionId) -> Result<(PathBuf, Vec<Check>), DaemonError> {
        let project = &self.config.project;
        self.require_repository()?;
        let (repository, mirror) = self.repositories()?;
        let (branch, base) = self.base(repository.current_branch().await?, None).await?;
        let folder = checkouts(&self.config.dirs).join(id.as_str());
        let checkout = Checkout::new(&mirror, folder.clone(), &project.root);
        checkout.fill(&branch, &base, None, "").await?;
        checkout.furnish(&repository, base.as_str()).await?;
        let path = folder.join(BRANCH);
        fs::write(&path, branch.as_str()).map_err(|source| WorkspaceError::Io { path, source })?;
        let inside = project.workdir.strip_prefix(&project.root).map(|folder| checkout.root().join(folder));
        let workdir =
            inside.ok().filter(|folder| folder.is_dir()).and_then(|folder| folder.canonicalize().ok());
        let workdir = workdir.filter(|folder| folder.starts_with(checkout.root()));
        let Gate { install, .. } = self.gate_of(&mirror, &base, &Gate::default()).await?;
        Ok((workdir.unwrap_or_else(|| checkout.root().to_owned()), install))
    }
}
