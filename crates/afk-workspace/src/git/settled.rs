//! The user's uncommitted files that a landing may go past, because they already hold the change.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use afk_protocol::{Candidate, FileEdit, TreeId, Version};
use tempfile::{NamedTempFile, TempPath};

use super::index::{copy_with_time, entry};
use super::merge_file::merge_file;
use super::{Mirror, Repository};
use crate::WorkspaceError;

/// A working tree that has the target branch checked out.
pub(super) struct WorkingTree {
    pub folder: PathBuf,
    /// What `git status --porcelain` lists, at least where the change goes.
    pub status: Vec<String>,
    pub settled: HashSet<String>,
    /// Index entries for the settled files. With them, the index and `from` agree on each.
    pub staging: String,
    /// What the two-way merge starts from: the base, with those entries.
    pub from: TreeId,
}

impl WorkingTree {
    pub(super) async fn survey(
        repository: &Repository,
        mirror: &Mirror,
        folder: PathBuf,
        candidate: &Candidate,
        handed_in: Option<&Candidate>,
    ) -> Result<Self, WorkspaceError> {
        let command = |subcommand| repository.git.at(&folder, subcommand);
        let flags = ["--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching"];
        let status = command("status").args(flags).args(["--ignore-submodules=all", "--"]);
        let status = status.args(in_the_way(&folder, candidate)).fields().await?;
        let (from, staging, settled) = (candidate.base.as_tree(), String::new(), HashSet::new());
        let mut tree = Self { folder: folder.clone(), status, settled, staging, from };

        // A file that is staged in one version and saved in another holds work that is in neither commit.
        let is_plain = |entry: &&String| entry.starts_with([' ', '?']) || entry.get(1..2) == Some(" ");
        let dirty: HashSet<&str> =
            tree.status.iter().filter(is_plain).filter_map(|entry| entry.get(3..)).collect();
        if !candidate.files.iter().any(|file| dirty.contains(file.path.as_str())) {
            return Ok(tree);
        }
        let mut edits = mirror.edits(&candidate.base.as_tree(), &candidate.tree).await?;
        edits.retain(|edit| dirty.contains(edit.path.as_str()));
        let first: HashMap<String, Option<Version>> = match handed_in {
            Some(first) => {
                let edits = mirror.edits(&first.base.as_tree(), &first.tree).await?;
                edits.into_iter().map(|edit| (edit.path, edit.after)).collect()
            }
            None => HashMap::new(),
        };

        let scratch = tree.copy_of_index(repository).await?;
        let on_scratch = |subcommand| command(subcommand).env("GIT_INDEX_FILE", &scratch);
        let paths: String = edits.iter().map(|edit| format!("{}\0", edit.path)).collect();
        let take_in = on_scratch("update-index").args(["-z", "--add", "--remove", "--replace", "--stdin"]);
        // Git refuses a path that has become a folder, and the landing then names it.
        if !take_in.input(paths).output().await?.status.success() {
            return Ok(tree);
        }
        let listing = on_scratch("ls-files").args(["-z", "--stage"]).fields().await?;
        let saved: HashMap<&str, &str> = listing
            .iter()
            .filter_map(|line| line.split_once(" 0\t"))
            .map(|(version, path)| (path, version))
            .collect();

        let unstaged: HashSet<&str> =
            tree.status.iter().filter_map(|entry| entry.strip_prefix(" M ")).collect();
        for edit in edits {
            let now = saved.get(edit.path.as_str()).map(|version| Version((*version).to_owned()));
            let staged = if now == edit.after || first.get(&edit.path) == Some(&now) {
                now
            } else if unstaged.contains(edit.path.as_str())
                && Self::contains(repository, &edit, now.as_ref()).await?
            {
                edit.after
            } else {
                continue;
            };
            tree.staging += &(entry(&edit.path, staged.as_ref(), mirror.hash_length()) + "\0");
            tree.settled.insert(edit.path);
        }
        on_scratch("read-tree").arg(candidate.base.as_str()).run().await?;
        on_scratch("update-index").args(["-z", "--index-info"]).input(tree.staging.as_str()).run().await?;
        tree.from = TreeId::new(on_scratch("write-tree").line().await?);
        Ok(tree)
    }

    /// Whether the version `now` is the edit's outcome with further changes of the user's.
    async fn contains(
        repository: &Repository,
        edit: &FileEdit,
        now: Option<&Version>,
    ) -> Result<bool, WorkspaceError> {
        let (Some(now), Some(before), Some(after)) = (now, &edit.before, &edit.after) else {
            return Ok(false);
        };
        let merged = merge_file(|subcommand| repository.command(subcommand), [now, before, after]).await?;
        Ok(merged.is_some_and(|merged| merged.is_unchanged))
    }

    pub(super) async fn copy_of_index(&self, repository: &Repository) -> Result<TempPath, WorkspaceError> {
        let index = repository.git.at(&self.folder, "rev-parse").args(["--git-path", "index"]).line().await?;
        let index = self.folder.join(index);
        let copy = NamedTempFile::new().map(NamedTempFile::into_temp_path);
        copy.and_then(|copy| copy_with_time(&index, &copy).map(|()| copy)).map_err(WorkspaceError::io(&index))
    }
}

/// For each of the change's files, itself or what stands where one of its folders must be. For a large change none,
/// which makes git look everywhere.
fn in_the_way<'a>(folder: &Path, candidate: &'a Candidate) -> Vec<&'a Path> {
    const MOST_FILES: usize = 200;
    let is_no_folder = |path: &&Path| folder.join(path).symlink_metadata().is_ok_and(|found| !found.is_dir());
    let paths = candidate
        .files
        .iter()
        .map(|file| Path::new(&file.path))
        .filter(|_| candidate.files.len() <= MOST_FILES);
    paths.map(|path| path.ancestors().filter(is_no_folder).last().unwrap_or(path)).collect()
}
