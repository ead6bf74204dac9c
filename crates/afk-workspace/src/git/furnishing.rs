//! What a checkout gets from the user's working tree: submodules, the files in `.worktreeinclude`, and commit hooks.
//!
//! All of it is put in place before anything runs there, and never through a link that the checkout holds.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use afk_protocol::CommitId;

use super::checkout::List;
use super::index::as_path;
use super::snapshot::is_file_within;
use super::{Checkout, Repository};
use crate::{WorkspaceError, remove_tree};

const INCLUDE: &str = ".worktreeinclude";
const DEEPEST_SUBMODULE: usize = 8;

impl Checkout<'_> {
    pub async fn furnish(&self, repository: &Repository, tree: &str) -> Result<(), WorkspaceError> {
        let (mut pending, mut filled) = (vec![(PathBuf::new(), tree.to_owned(), 0)], Vec::new());
        while let Some((above, tree, depth)) = pending.pop() {
            if depth == DEEPEST_SUBMODULE || !self.root().join(&above).join(".gitmodules").exists() {
                continue;
            }
            for (path, commit) in self.mirror.submodules(&tree).await? {
                let path = above.join(path);
                if self.fill_submodule(repository, &path, &commit).await? {
                    filled.push(path.clone());
                    pending.push((path, commit.to_string(), depth + 1));
                }
            }
        }
        self.note(List::Submodules, &filled)?;

        let mut included = repository.included_files().await?;
        included.retain(|path| !self.root().join(path).exists());
        self.note(List::Included, &included)?;
        included.iter().try_for_each(|path| self.copy_in(&repository.root.join(path), path))
    }

    /// One that the user has not checked out stays empty here too.
    async fn fill_submodule(
        &self,
        repository: &Repository,
        path: &Path,
        commit: &CommitId,
    ) -> Result<bool, WorkspaceError> {
        let (source, folder) = (repository.root.join(path), self.root().join(path));
        remove_tree(&folder)
            .and_then(|()| fs::create_dir_all(&folder))
            .map_err(WorkspaceError::io(&folder))?;
        if !source.join(".git").exists() {
            return Ok(false);
        }
        if !self.mirror.import_submodule(&source, commit).await? {
            return Err(WorkspaceError::Refused(format!(
                "the submodule {} is to be at {}, which your own checkout of it does not have; fetch it there",
                path.display(),
                commit.short()
            )));
        }
        self.start_repository(&folder, None, commit).await?;
        self.own(&folder, "read-tree").args(["--reset", "-u", commit.as_str()]).run().await.map(|()| true)
    }

    /// Returns the folder that holds them, as a path below the root. Hooks that the checkout has itself stay.
    pub fn add_hooks(&self, repository: &Repository, hooks: &Path) -> Result<PathBuf, WorkspaceError> {
        let inside = hooks.strip_prefix(&repository.root).ok().filter(|inside| !inside.starts_with(".."));
        let place = inside.unwrap_or(Path::new(".git/hooks"));
        for entry in fs::read_dir(hooks).map_err(WorkspaceError::io(hooks))?.flatten() {
            // A link in `.git/hooks` is the user's. One in the working tree may have come with a change.
            let link = fs::read_link(entry.path()).ok().filter(|_| place.starts_with(".git"));
            let source = link.map_or_else(|| entry.path(), |target| hooks.join(target));
            if source.symlink_metadata().is_ok_and(|found| found.is_file()) {
                self.copy_in(&source, &place.join(entry.file_name()))?;
            }
        }
        Ok(place.to_owned())
    }

    fn copy_in(&self, source: &Path, path: &Path) -> Result<(), WorkspaceError> {
        let target = self.root().join(path);
        let is_link = |above: &Path| self.root().join(above).is_symlink();
        if target.exists() || path.ancestors().any(is_link) {
            return Ok(());
        }
        let copy = || {
            let mut from = File::open(source)?;
            target.parent().map(fs::create_dir_all).transpose()?;
            let mut to = File::create_new(&target)?;
            to.set_permissions(from.metadata()?.permissions())?;
            io::copy(&mut from, &mut to).map(drop)
        };
        copy().map_err(WorkspaceError::io(source))
    }
}

impl Repository {
    /// The ignored files that `.worktreeinclude` names.
    pub async fn included_files(&self) -> Result<Vec<PathBuf>, WorkspaceError> {
        if !is_file_within(&self.root, INCLUDE.as_bytes()) {
            return Ok(Vec::new());
        }
        let named = self.command("ls-files").args(["-z", "--others", "--ignored", "--exclude-from", INCLUDE]);
        let ignored = self.command("check-ignore").env("GIT_LITERAL_PATHSPECS", "0").args(["-z", "--stdin"]);
        let listing = ignored.input(named.bytes().await?).answer().await?.unwrap_or_default();
        // An agent that works in place could have left a link to anything of the user's.
        let is_own_file = |path: &&[u8]| {
            !path.is_empty()
                && is_file_within(&self.root, path)
                && !self.root.join(as_path(path)).is_symlink()
        };
        Ok(listing
            .split(|byte| *byte == 0)
            .filter(is_own_file)
            .map(|path| as_path(path).to_owned())
            .collect())
    }

    /// The folder of the user's hooks, if one of them would judge a commit.
    pub async fn commit_hooks(&self) -> Result<Option<PathBuf>, WorkspaceError> {
        // The last is afk's own, which turns them off.
        let settings = self.command("config").args(["--null", "--type=path", "--get-all", "core.hooksPath"]);
        let named = settings.fields().await?.into_iter().nth_back(1).map(|path| self.root.join(path));
        let folder = named.or_else(|| super::git_dirs(&self.root).map(|dirs| dirs.common.join("hooks")));
        Ok(folder
            .filter(|folder| ["pre-commit", "commit-msg"].iter().any(|hook| folder.join(hook).is_file())))
    }
}
