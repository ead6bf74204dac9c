//! Where a working tree keeps its git data, found without running git.

use std::fs;
use std::path::{Path, PathBuf};

pub struct GitDirs {
    /// This working tree's HEAD and index.
    pub own: PathBuf,
    /// The objects, refs, config and hooks that all working trees share.
    pub common: PathBuf,
}

/// A sandbox lets commands write to these folders, and a `.git` file or link can name any folder at all. So one
/// is believed only if its target points back.
pub fn git_dirs(root: &Path) -> Option<GitDirs> {
    let dot_git = root.join(".git");
    let kind = fs::symlink_metadata(&dot_git).ok()?;
    if kind.is_dir() {
        return Some(GitDirs { own: dot_git.clone(), common: dot_git });
    }
    let line =
        |path: &Path| Some(fs::read_to_string(path.is_file().then_some(path)?).ok()?.trim_end().to_owned());
    let own = root.join(line(&dot_git)?.strip_prefix("gitdir: ")?).canonicalize().ok()?;

    let above = own.parent()?;
    if above.ends_with("worktrees") {
        let points_back = own.join(line(&own.join("gitdir"))?).canonicalize().ok()? == dot_git;
        return points_back.then(|| GitDirs { common: above.with_file_name(""), own: own.clone() });
    }
    let config = line(&own.join("config"))?;
    let worktree = config.lines().find_map(|line| line.trim().strip_prefix("worktree = "))?;
    (own.join(worktree).canonicalize().ok()? == root).then(|| GitDirs { common: own.clone(), own })
}

pub(super) fn object_format(git_dir: &Path) -> &'static str {
    let config = fs::read_to_string(git_dir.join("config")).unwrap_or_default();
    if config.contains("objectformat = sha256") { "sha256" } else { "sha1" }
}
