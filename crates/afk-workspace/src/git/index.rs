//! A scratch index over a checkout's files, used with the mirror as the git directory.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use afk_protocol::{TreeId, Version};
use tempfile::{NamedTempFile, TempPath};

use super::Mirror;
use super::command::GitCommand;
use crate::WorkspaceError;

/// A path as git lists it, which need not be UTF-8.
pub(super) type GitPath = Vec<u8>;

/// A copy of an index. Each user has its own, so one that is killed leaves no lock in the way of the next.
pub(super) struct Index<'a> {
    pub mirror: &'a Mirror,
    pub root: &'a Path,
    file: TempPath,
}

impl<'a> Index<'a> {
    /// `folder` holds the copy, and `root` is the top of the working tree.
    pub(super) fn copy_of(
        source: &Path,
        folder: &Path,
        mirror: &'a Mirror,
        root: &'a Path,
    ) -> Result<Self, WorkspaceError> {
        let copy = || {
            let file = NamedTempFile::new_in(folder)?.into_temp_path();
            copy_with_time(source, &file).map(|()| Self { mirror, root, file })
        };
        copy().map_err(WorkspaceError::io(source))
    }

    /// One with the entries of `tree`, or with none.
    pub(super) async fn of(
        tree: Option<&TreeId>,
        mirror: &'a Mirror,
        root: &'a Path,
    ) -> Result<Self, WorkspaceError> {
        let file =
            NamedTempFile::new_in(&mirror.path).map_err(WorkspaceError::io(&mirror.path))?.into_temp_path();
        // Git refuses an index of no bytes, and starts one that is missing.
        let _ = fs::remove_file(&file);
        let index = Self { mirror, root, file };
        if let Some(tree) = tree {
            index.command("read-tree").arg(tree.as_str()).run().await?;
        }
        Ok(index)
    }

    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        let length = |index: &Self| index.file.metadata().map(|file| file.len()).ok();
        length(self) == length(other) && fs::read(&self.file).ok() == fs::read(&other.file).ok()
    }

    pub(super) fn keep_as(self, path: &Path) -> Result<(), WorkspaceError> {
        self.file.persist(path).map_err(|error| WorkspaceError::io(path)(error.error))
    }

    pub(super) fn command(&self, subcommand: &'static str) -> GitCommand {
        let command = self.mirror.command_in(self.root, subcommand);
        command.env("GIT_WORK_TREE", self.root).env("GIT_INDEX_FILE", &self.file)
    }

    /// The fields that a command prints with `-z`.
    pub(super) async fn list(
        &self,
        subcommand: &'static str,
        flags: &[&str],
    ) -> Result<Vec<GitPath>, WorkspaceError> {
        let listing = self.command(subcommand).arg("-z").args(flags).bytes().await?;
        Ok(listing.split(|byte| *byte == 0).filter(|field| !field.is_empty()).map(<[u8]>::to_vec).collect())
    }

    /// Runs a command that reads a list of paths or entries, unless the list is empty.
    pub(super) async fn feed(
        &self,
        subcommand: &'static str,
        flags: &[&str],
        items: &[GitPath],
    ) -> Result<(), WorkspaceError> {
        feed(self.command(subcommand).arg("-z").args(flags), items).await
    }

    pub(super) async fn remove(&self, paths: &[GitPath]) -> Result<(), WorkspaceError> {
        self.feed("update-index", &["--force-remove", "--stdin"], paths).await
    }

    /// Takes entries of the form `MODE ID\tPATH`. A mode of zero removes the path.
    pub(super) async fn put(&self, entries: &[GitPath]) -> Result<(), WorkspaceError> {
        self.feed("update-index", &["--index-info"], entries).await
    }

    /// Gives each path this version, or with none removes it.
    pub(super) async fn set<'v>(
        &self,
        versions: impl IntoIterator<Item = (&'v str, Option<&'v Version>)>,
    ) -> Result<(), WorkspaceError> {
        let entry = |(path, version)| entry(path, version, self.mirror.hash_length()).into_bytes();
        self.put(&versions.into_iter().map(entry).collect::<Vec<_>>()).await
    }

    /// Takes in the files as they are now. Many are written as one pack, which is far quicker than a file each.
    pub(super) async fn add(&self, paths: &[GitPath]) -> Result<(), WorkspaceError> {
        self.add_with((paths.len() > 500).then_some(("core.bigFileThreshold", "1")), paths).await
    }

    pub(super) async fn add_with(
        &self,
        setting: Option<(&str, &str)>,
        paths: &[GitPath],
    ) -> Result<(), WorkspaceError> {
        // Git sets zlib up anew for each file. Without this, glibc gives the memory back to the kernel each time.
        let mut command = self.command("update-index").env("MALLOC_TOP_PAD_", "4000000");
        if let Some((key, value)) = setting {
            command = command
                .env("GIT_CONFIG_COUNT", "1")
                .env("GIT_CONFIG_KEY_0", key)
                .env("GIT_CONFIG_VALUE_0", value);
        }
        feed(command.args(["-z", "--add", "--remove", "--replace", "--stdin"]), paths).await
    }

    pub(super) async fn write_tree(&self) -> Result<TreeId, WorkspaceError> {
        Ok(TreeId::new(self.command("write-tree").line().await?))
    }

    /// The tracked files whose content is no longer the index's.
    pub(super) async fn changed(&self) -> Result<HashSet<GitPath>, WorkspaceError> {
        self.command("update-index").args(["-q", "--ignore-submodules", "--refresh"]).output().await?;
        Ok(self.list("diff-files", &["--name-only", "--ignore-submodules=all"]).await?.into_iter().collect())
    }
}

async fn feed(command: GitCommand, items: &[GitPath]) -> Result<(), WorkspaceError> {
    if items.is_empty() {
        return Ok(());
    }
    command
        .input(items.iter().flat_map(|item| item.iter().chain(b"\0")).copied().collect::<Vec<u8>>())
        .run()
        .await
}

/// A line for `update-index --index-info`.
pub(super) fn entry(path: &str, version: Option<&Version>, hash_length: usize) -> String {
    match version {
        Some(Version(version)) => format!("{version}\t{path}"),
        None => format!("0 {}\t{path}", "0".repeat(hash_length)),
    }
}

pub(super) fn as_path(path: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(path))
}

/// Keeps the index's time, by which git knows to compare the content of files written in that same second.
pub(super) fn copy_with_time(from: &Path, to: &Path) -> io::Result<()> {
    let metadata = fs::symlink_metadata(from)?;
    if !metadata.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    let mut copy = File::create(to)?;
    io::copy(&mut File::open(from)?, &mut copy)?;
    copy.set_modified(metadata.modified()?)
}
