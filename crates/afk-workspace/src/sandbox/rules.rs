//! Access to the file system as a set of paths, where the deepest match decides.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Access {
    Hidden,
    Read,
    Write,
    /// Hidden behind an empty folder that can be written. Only bwrap can do this.
    Scratch,
}

/// Paths here hold no links. Whatever no rule covers can be read.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Rules {
    paths: BTreeMap<PathBuf, Access>,
    /// Links that lead to those paths, with their targets. A backend that hides a folder must recreate them.
    links: BTreeMap<PathBuf, PathBuf>,
}

impl Rules {
    /// Sets the access to whatever `path` leads to. Does nothing if it leads nowhere.
    pub(crate) fn set(&mut self, path: &Path, access: Access) {
        if let Some(real) = self.follow(path, access != Access::Hidden) {
            self.insert(real, access);
        }
    }

    /// Makes a hidden path readable, and leaves any other as it is.
    pub(crate) fn reveal(&mut self, path: &Path) {
        if let Some(real) = self.follow(path, true).filter(|real| self.access(real) == Access::Hidden) {
            self.insert(real, Access::Read);
        }
    }

    /// Keeps a link working without granting anything about its target.
    pub(crate) fn keep_link(&mut self, path: &Path) {
        self.follow(path, true);
    }

    /// Hides a path along with everything that earlier rules revealed below it.
    pub(crate) fn seal(&mut self, path: &Path) {
        if let Some(real) = self.follow(path, false) {
            self.paths.retain(|below, _| !below.starts_with(&real));
            self.insert(real, Access::Hidden);
        }
    }

    /// For a path that holds no link, and need not exist yet.
    pub(crate) fn insert(&mut self, real: PathBuf, access: Access) {
        self.paths.insert(real, access);
    }

    pub(crate) fn access(&self, real: &Path) -> Access {
        real.ancestors().find_map(|path| self.paths.get(path).copied()).unwrap_or(Access::Read)
    }

    /// The rules that differ from what they would inherit, parents first.
    pub(crate) fn changes(&self) -> impl Iterator<Item = (&Path, Access)> {
        let all = self.paths.iter().map(|(path, access)| (path.as_path(), *access));
        all.filter(|(path, access)| {
            path.parent().map_or(Access::Read, |parent| self.access(parent)) != *access
        })
    }

    pub(crate) fn hidden_links(&self) -> Vec<(PathBuf, PathBuf)> {
        self.links.clone().into_iter().filter(|(link, _)| self.access(link) == Access::Hidden).collect()
    }

    fn follow(&mut self, path: &Path, keep_links: bool) -> Option<PathBuf> {
        // Most paths that are asked about do not exist, and one call finds that out.
        path.metadata().ok()?;
        let real = path.canonicalize().ok()?;
        if keep_links && real != path {
            for link in path.ancestors().filter(|ancestor| ancestor.is_symlink()) {
                let place = link.parent()?.canonicalize().ok()?.join(link.file_name()?);
                self.links.insert(place, link.canonicalize().ok()?);
            }
        }
        Some(real)
    }
}
