//! Finding the project that a folder belongs to.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use afk_protocol::ProjectId;

use crate::ConfigError;

/// The name of the settings file at a project's root.
pub const PROJECT_SETTINGS: &str = "afk-dev.config.json";

#[derive(Clone, Debug)]
pub struct Project {
    pub id: ProjectId,
    /// The top of the git repository; without one, the nearest folder with settings, or `workdir` itself.
    pub root: PathBuf,
    /// Where the user is, at or below `root`.
    pub workdir: PathBuf,
    /// The root is the user's home folder, or above it.
    pub holds_home: bool,
}

impl Project {
    /// Looks at the file system only: starting git would double afk's start-up time.
    pub fn find(folder: &Path, home: &Path) -> Result<Self, ConfigError> {
        let workdir = folder.canonicalize().map_err(|error| match error.kind() {
            ErrorKind::NotFound => ConfigError::invalid(folder, "there is no such folder"),
            _ => ConfigError::io(folder)(error),
        })?;
        if !workdir.is_dir() {
            return Err(ConfigError::invalid(folder, "not a folder"));
        }
        // A repository of dotfiles must not make every folder below home one writable project.
        let home = home.canonicalize().unwrap_or_else(|_| home.to_owned());
        let candidates = || workdir.ancestors().take_while(|dir| *dir == workdir || !home.starts_with(dir));
        let holding = |name: &str| candidates().find(|dir| dir.join(name).exists());
        let root = holding(".git").or_else(|| holding(PROJECT_SETTINGS)).unwrap_or(&workdir).to_owned();
        Ok(Self::at(root, workdir, &home))
    }

    pub(crate) fn at(root: PathBuf, workdir: PathBuf, home: &Path) -> Self {
        Self { id: ProjectId::of(&root), holds_home: home.starts_with(&root), root, workdir }
    }

    pub fn settings_path(&self) -> PathBuf {
        self.root.join(PROJECT_SETTINGS)
    }
}
