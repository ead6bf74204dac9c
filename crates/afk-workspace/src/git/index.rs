//! A scratch index over a checkout's files, used with the mirror as the git directory.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use afk_protocol::TreeId;
use tempfile::{NamedTempFile, TempPath};

use super::Mirror;
use super::command::GitCommand;
use crate::WorkspaceError;

/// A path as git lists it, which need not be UTF-8.
pub(super) type GitPath = Vec<u8>;

/// A copy of an index. Each user has its own, so one that is killed leaves no lock in the way of the next.
pub(super) struct Index<'a> {
    mirror: &'a Mirror,
    root: &'a Path,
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
        if items.is_empty() {
            return Ok(());
        }
        let input: Vec<u8> = items.iter().flat_map(|item| item.iter().chain(b"\0")).copied().collect();
        self.command(subcommand).arg("-z").args(flags).input(input).run().await
    }

    pub(super) async fn remove(&self, paths: &[GitPath]) -> Result<(), WorkspaceError> {
        self.feed("update-index", &["--force-remove", "--stdin"], paths).await
    }

    /// Takes entries of the form `MODE ID\tPATH`. A mode of zero removes the path.
    pub(super) async fn put(&self, entries: &[GitPath]) -> Result<(), WorkspaceError> {
        self.feed("update-index", &["--index-info"], entries).await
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
