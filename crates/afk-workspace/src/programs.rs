//! Finding the programs that afk runs outside any sandbox.

use std::ffi::OsString;
use std::path::PathBuf;

use afk_config::{Config, Role};

use crate::WorkspaceError;

/// Looks for a program on PATH, skipping every folder that an agent can write to.
pub fn host_program(name: &'static str, config: &Config) -> Result<PathBuf, WorkspaceError> {
    which::which_in(name, Some(host_path(config)), "/").map_err(|_| WorkspaceError::MissingProgram(name))
}

/// An active virtual environment or `node_modules/.bin` puts a folder of the project on PATH, where an agent
/// could leave its own `git`.
pub(crate) fn host_path(config: &Config) -> OsString {
    let root = &config.project.root;
    let grants = Role::ALL.into_iter().flat_map(|role| config.settings.runtime.sandbox.grants(role).write);
    let mut writable: Vec<PathBuf> =
        grants.filter_map(|path| config.dirs.expand(&path, root).canonicalize().ok()).collect();
    writable.push(root.clone());

    let is_safe = |folder: &PathBuf| {
        let is_writable =
            |real: PathBuf| writable.iter().any(|top| real.starts_with(top) || folder.starts_with(top));
        folder.is_absolute() && !folder.canonicalize().map_or(true, is_writable)
    };
    std::env::join_paths(config.env.search_path().filter(is_safe)).unwrap_or_default()
}
