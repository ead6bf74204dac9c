//! The daemon as a hub sees it: every project on this machine, behind the link.

mod hosted;
mod places;
mod sessions;
mod settings;
mod work;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use afk_config::{Config, ConfigError, Dirs, Environment, Settings};
use afk_link::{Changes, Code, Problem};
use afk_llm::ModelError;
use afk_protocol::FileChange;
use afk_store::{Store, Tidings};
use afk_workspace::WorkspaceError;

use crate::{DaemonError, LocalDaemon};
use hosted::Hosted;

/// Browsers slow down on more, and nobody reviews it line by line.
const MAX_FILE_PATCH_BYTES: usize = 1 << 20;
const MAX_PATCH_BYTES: usize = 8 << 20;

pub struct Surroundings {
    pub env: Environment,
    pub dirs: Dirs,
    /// Where relative paths start.
    pub workspace: PathBuf,
    /// The running binary.
    pub afk: PathBuf,
    /// Applies the command line's flags, which overrule every project's settings.
    pub adjust: Box<dyn Fn(&mut Settings) + Send + Sync>,
}

/// Cheap to clone.
#[derive(Clone)]
pub struct Machine {
    around: Arc<Surroundings>,
    store: Store,
    tidings: Tidings,
    hosted: Arc<Hosted>,
}

impl Machine {
    pub fn new(around: Surroundings, store: Store, tidings: Tidings) -> Self {
        Self { around: Arc::new(around), store, tidings, hosted: Arc::default() }
    }

    fn locate(&self, path: &Path) -> PathBuf {
        self.around.dirs.expand(path, &self.around.workspace)
    }

    /// With the project's settings as they are now. Only its own `.env` files count.
    fn daemon(&self, folder: &Path) -> Result<LocalDaemon, DaemonError> {
        let folder = self.locate(folder);
        let mut config = Config::load(self.around.env.clone(), &folder, &folder)?;
        (self.around.adjust)(&mut config.settings);
        Ok(self.daemon_with(config))
    }

    /// For looking at what afk holds of a project, whatever has become of that.
    fn onlooker(&self, root: &Path) -> LocalDaemon {
        let bare = || Config::bare(self.around.env.clone(), self.around.dirs.clone(), root);
        let daemon = self.daemon(root).ok().filter(|daemon| daemon.config.project.root == root);
        daemon.unwrap_or_else(|| self.daemon_with(bare()))
    }

    fn daemon_with(&self, config: Config) -> LocalDaemon {
        LocalDaemon::new(Arc::new(config), self.store.clone(), Arc::new(|_| ()), self.around.afk.clone())
    }

    fn user_config(&self) -> Result<Config, DaemonError> {
        Ok(Config::of_user(self.around.env.clone())?)
    }
}

/// Files whose patch is too long are left out whole, so that what remains can still be parsed.
fn changes(daemon: &LocalDaemon, files: Vec<FileChange>, patch: &[u8]) -> Changes {
    const FILE: &str = "\ndiff --git ";
    let whole = format!("\n{}", String::from_utf8_lossy(patch));
    let (mut kept, mut is_cut) = (String::new(), false);
    for part in whole.split(FILE).skip(1) {
        match part.len() <= MAX_FILE_PATCH_BYTES && kept.len() + part.len() <= MAX_PATCH_BYTES {
            true => kept.extend([FILE, part]),
            false => is_cut = true,
        }
    }
    Changes { files, patch: daemon.config.secrets().mask(kept.trim_start()), is_cut }
}

impl From<DaemonError> for Problem {
    fn from(error: DaemonError) -> Self {
        let code = match &error {
            DaemonError::Store(_) | DaemonError::Workspace(WorkspaceError::Io { .. }) => Code::Internal,
            DaemonError::Model(ModelError::NoModel | ModelError::Config(ConfigError::NoKey { .. })) => {
                Code::NoModel
            }
            DaemonError::Runtime(_) => Code::NoModel,
            DaemonError::NoChecks { .. } | DaemonError::NoChecksForShip => Code::NoChecks,
            DaemonError::BlankCommand => Code::Invalid,
            DaemonError::UnknownSession(_) => Code::NotFound,
            DaemonError::SessionOpen(_) | DaemonError::BranchTaken(_) => Code::Conflict,
            _ => Code::Refused,
        };
        code.because(error)
    }
}

/// For the errors that the daemon's own wraps.
fn problem(error: impl Into<DaemonError>) -> Problem {
    error.into().into()
}
