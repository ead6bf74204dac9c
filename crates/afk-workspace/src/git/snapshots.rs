//! Snapshots of the user's own working tree, to undo a session's changes or to ship them.
//!
//! They have a bare repository to themselves. The mirror stores a file as the project's attributes would have it,
//! and a snapshot must give back every byte. The user's index is only read, and their refs are not even that.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use afk_config::Config;
use afk_protocol::{CommitId, FileChange, FileEdit, Identity, ProjectId, TreeId, Version};
use tokio::sync::OnceCell;

use super::index::{GitPath, Index, as_path};
use super::layout::object_format;
use super::merge_file::merge_file;
use super::mirror::LITTER;
use super::{Git, Merge, Mirror, Repository, git_dirs, snapshot};
use crate::WorkspaceError;

const MAX_FILE_BYTES: u64 = 32 << 20;
const MAX_NEW_FILES: usize = 1_000_000;
const MAX_NEW_BYTES: u64 = 4 << 30;
const CHECKOUT_INDEXES: &str = "checkout-index";
const AS_THEY_ARE: &str = "* -text -eol -filter -ident -working-tree-encoding\n";

/// Edits of different files, which can be applied together.
pub type Step = Vec<FileEdit>;

pub struct Snapshots {
    store: Mirror,
    root: PathBuf,
    /// The last snapshot's, which spares the next from reading every file.
    index: PathBuf,
    is_ready: OnceCell<()>,
}

impl Snapshots {
    /// `root` is the project's, or that of a checkout of it.
    pub fn new(git: Git, config: &Config, root: &Path) -> Self {
        let path = Self::folder(&config.dirs.data).join(format!("{}.git", config.project.id));
        let index = match root == config.project.root {
            true => path.join("index"),
            false => path.join(CHECKOUT_INDEXES).with_extension(ProjectId::of(root).as_str()),
        };
        Self { store: Mirror { git, path }, root: root.to_owned(), index, is_ready: OnceCell::new() }
    }

    /// Holds a repository for each project, named by the project's id.
    pub fn folder(data: &Path) -> PathBuf {
        data.join("snapshots")
    }

    async fn prepare(&self) -> Result<(), WorkspaceError> {
        let Mirror { git, path } = &self.store;
        let dirs = git_dirs(&self.root);
        if !path.exists() {
            let folder = path.parent().unwrap_or(path);
            let turn = fs::create_dir_all(folder)
                .and_then(|()| File::open(folder))
                .map_err(WorkspaceError::io(folder))?;
            let _turn = tokio::task::spawn_blocking(move || turn.lock().map(|()| turn)).await;
            if !path.exists() {
                self.store.create(dirs.as_ref().map_or("sha1", |dirs| object_format(&dirs.common))).await?;
            }
        }
        let global = git.global_excludes(path).await?;
        let local = dirs.and_then(|dirs| fs::read_to_string(dirs.common.join("info/exclude")).ok());
        self.store.inform("exclude", [LITTER, &global, &local.unwrap_or_default()].join("\n").as_bytes())?;
        self.store.inform("attributes", AS_THEY_ARE.as_bytes())
    }

    /// Every file that git does not ignore, but for very large ones.
    pub async fn take(&self) -> Result<TreeId, WorkspaceError> {
        self.is_ready.get_or_try_init(|| self.prepare()).await?;
        let (store, root, kept) = (&self.store, &self.root, &self.index);
        let index = match kept.exists() {
            true => Index::copy_of(kept, &store.path, store, root)?,
            false => Index::of(None, store, root).await?,
        };
        let users = git_dirs(root)
            .and_then(|dirs| Index::copy_of(&dirs.own.join("index"), &store.path, store, root).ok());

        let mut oversized = Vec::new();
        let mut tree =
            snapshot::take(&index, users.as_ref(), |paths| self.screen(paths, &mut oversized)).await?;
        if !oversized.is_empty() {
            index.remove(&oversized).await?;
            tree = index.write_tree().await?;
        }
        index.keep_as(kept).map(|()| tree)
    }

    /// Moves the files that cannot be stored to `left_out`.
    fn screen(&self, paths: &mut Vec<GitPath>, left_out: &mut Vec<GitPath>) -> Result<(), WorkspaceError> {
        let refuse = |limit: &str| {
            Err(WorkspaceError::Refused(format!("it has over {limit} that git does not ignore")))
        };
        if paths.len() > MAX_NEW_FILES {
            return refuse("a million files");
        }
        let mut total = 0;
        left_out.extend(paths.extract_if(.., |path| {
            let path = self.root.join(as_path(path));
            let Ok(metadata) = path.symlink_metadata() else { return false };
            let is_readable = || rustix::fs::access(&path, rustix::fs::Access::READ_OK).is_ok();
            let fits = metadata.is_symlink()
                || metadata.is_file() && metadata.len() <= MAX_FILE_BYTES && is_readable();
            total += if fits { metadata.len() } else { 0 };
            !fits
        }));
        if total > MAX_NEW_BYTES { refuse("4 GiB of files") } else { Ok(()) }
    }

    /// The paths that may have changed since the last snapshot. This reads no file.
    pub async fn touched(&self) -> Result<Vec<PathBuf>, WorkspaceError> {
        let index = Index::copy_of(&self.index, &self.store.path, &self.store, &self.root)?;
        let (changed, new) = tokio::try_join!(
            index.list("diff-files", &["--name-only", "--ignore-submodules=all"]),
            index.list("ls-files", &["--others", "--exclude-standard"]),
        )?;
        Ok(changed.iter().chain(&new).map(|path| self.root.join(as_path(path))).collect())
    }

    /// The version `now` without the edit, if its lines and the later changes are apart.
    pub async fn take_out(&self, edit: &FileEdit, now: &Version) -> Result<Option<Version>, WorkspaceError> {
        let Some((before, after)) = edit.before.as_ref().zip(edit.after.as_ref()) else { return Ok(None) };
        let Some(merged) =
            merge_file(|subcommand| self.store.command(subcommand), [now, after, before]).await?
        else {
            return Ok(None);
        };
        let id =
            self.store.command("hash-object").args(["-w", "--stdin"]).input(merged.content).line().await?;
        let mode = if now.mode() == after.mode() { before.mode() } else { now.mode() };
        Ok(Some(Version(format!("{mode} {id}"))))
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// A file that has only dropped out of the snapshots, by being ignored or by growing, has not been deleted.
    pub async fn edits(&self, before: &TreeId, after: &TreeId) -> Result<Vec<FileEdit>, WorkspaceError> {
        if before == after {
            return Ok(Vec::new());
        }
        let mut edits = self.store.edits(before, after).await?;
        edits.retain(|edit| edit.after.is_some() || !self.has_file(&edit.path));
        Ok(edits)
    }

    pub fn has_file(&self, path: &str) -> bool {
        snapshot::is_file_within(&self.root, path.as_bytes())
    }

    pub async fn versions(&self, tree: &TreeId) -> Result<HashMap<String, Version>, WorkspaceError> {
        self.store.versions(tree).await
    }

    /// The edits as lines added and removed, and as a patch.
    pub async fn describe(&self, edits: &[FileEdit]) -> Result<(Vec<FileChange>, Vec<u8>), WorkspaceError> {
        if edits.is_empty() {
            return Ok(Default::default());
        }
        let (before, after) = (self.side(edits, before).await?, self.side(edits, after).await?);
        let (before, after) = tokio::try_join!(before.write_tree(), after.write_tree())?;
        let patch = self.store.command("diff-tree").args(["-p", "-M", before.as_str(), after.as_str()]);
        tokio::try_join!(self.store.changes(&before, &after), patch.bytes())
    }

    /// An index with one side of the edits in it, and nothing else.
    async fn side(&self, edits: &[FileEdit], side: Side) -> Result<Index<'_>, WorkspaceError> {
        let index = Index::of(None, &self.store, &self.root).await?;
        index.set(edits.iter().map(|edit| (edit.path.as_str(), side(edit)))).await?;
        Ok(index)
    }

    /// Gives each file its version `after`. Returns the paths where something else is in the way.
    /// Folders that are left empty go too, but never the one that the user is in.
    pub async fn apply(&self, edits: &[FileEdit], workdir: &Path) -> Result<Vec<String>, WorkspaceError> {
        for edit in edits.iter().filter(|edit| edit.after.is_none() && self.has_file(&edit.path)) {
            let path = self.root.join(&edit.path);
            fs::remove_file(&path).map_err(WorkspaceError::io(&path))?;
            let mut emptied = path
                .ancestors()
                .skip(1)
                .take_while(|folder| *folder != self.root && !workdir.starts_with(folder));
            emptied.try_for_each(fs::remove_dir).unwrap_or_default();
        }

        // Git would delete a folder where it needs a file, and a file or link where it needs a folder.
        let is_clear = |edit: &&FileEdit| {
            let kinds =
                Path::new(&edit.path).ancestors().map(|part| self.root.join(part).symlink_metadata().ok());
            kinds.enumerate().all(|(depth, kind)| kind.is_none_or(|kind| kind.is_dir() == (depth > 0)))
        };
        let (clear, blocked): (Vec<_>, Vec<_>) =
            edits.iter().filter(|edit| edit.after.is_some()).partition(is_clear);
        let mode_of = |path: &Path| {
            path.symlink_metadata().ok().filter(fs::Metadata::is_file).map(|file| file.permissions().mode())
        };
        let paths = clear.iter().map(|edit| self.root.join(&edit.path));
        let modes: Vec<(u32, PathBuf)> = paths.filter_map(|path| Some((mode_of(&path)?, path))).collect();

        let index = self.side(&clear.into_iter().cloned().collect::<Vec<_>>(), after).await?;
        index.command("checkout-index").args(["--all", "--force"]).run().await?;
        // Git knows only whether a file is executable, and would make a private one readable to all.
        for (old, path) in modes {
            let Some(new) = mode_of(&path) else { continue };
            let executable = if new & 0o100 == 0 { 0 } else { (old & 0o444) >> 2 };
            let mode = fs::Permissions::from_mode(old & 0o666 | executable);
            fs::set_permissions(&path, mode).map_err(WorkspaceError::io(&path))?;
        }
        Ok(blocked.into_iter().map(|edit| edit.path.clone()).collect())
    }

    /// Applies the steps in order to `base`, in the mirror, as three-way merges. So whatever a file held
    /// uncommitted before the edits is left out.
    pub async fn replay(
        &self,
        steps: &[Step],
        (repository, mirror): (&Repository, &Mirror),
        base: &CommitId,
    ) -> Result<Merge, WorkspaceError> {
        let (author, converts) = (Identity::afk(), repository.converts_line_endings().await?);
        let mut merge = Merge { tree: base.as_tree(), conflicts: Vec::new() };
        let mut so_far = base.clone();
        for step in steps {
            let from = self.transfer(step, before, (mirror, base), converts).await?;
            let to = self.transfer(step, after, (mirror, base), converts).await?;
            let from = mirror.commit(&from, base, "", [&author; 2], None).await?;
            merge = mirror
                .merge(&mirror.commit(&to, &from, "", [&author; 2], None).await?, &from, &so_far)
                .await?;
            if !merge.conflicts.is_empty() {
                break;
            }
            so_far = mirror.commit(&merge.tree, base, "", [&author; 2], None).await?;
        }
        Ok(merge)
    }

    /// The base with one side of the step in it. The files pass through a folder, so that git stores them as the
    /// project's attributes say.
    async fn transfer(
        &self,
        step: &Step,
        side: Side,
        (mirror, base): (&Mirror, &CommitId),
        converts_line_endings: bool,
    ) -> Result<TreeId, WorkspaceError> {
        let folder = tempfile::tempdir_in(&self.store.path).map_err(WorkspaceError::io(&self.store.path))?;
        let prefix = format!("--prefix={}/", folder.path().display());
        self.side(step, side).await?.command("checkout-index").args(["--all", &prefix]).run().await?;

        let index = Index::of(Some(&base.as_tree()), mirror, folder.path()).await?;
        let paths = |is_there: bool| -> Vec<GitPath> {
            let edits = step.iter().filter(|edit| side(edit).is_some() == is_there);
            edits.map(|edit| edit.path.clone().into_bytes()).collect()
        };
        index.remove(&paths(false)).await?;
        index.add_with(converts_line_endings.then_some(("core.autocrlf", "input")), &paths(true)).await?;
        index.write_tree().await
    }

    /// Deletes from one of the repositories in [`Snapshots::folder`] what none of `kept` needs, and returns how
    /// many bytes that is. Anything younger than `grace_seconds` stays, since a session may be about to name it.
    pub async fn collect(
        git: Git,
        path: PathBuf,
        kept: &HashSet<TreeId>,
        grace_seconds: Option<u64>,
    ) -> Result<u64, WorkspaceError> {
        let store = Mirror { git, path };
        let roots: String = kept.iter().map(|tree| format!("{tree}\n")).collect();
        let needed = store.command("rev-list").args(["--objects", "--no-object-names", "--indexed-objects"]);
        let needed = needed.args(["--ignore-missing", "--stdin"]).input(roots).line().await?;
        let needed: HashSet<&str> = needed.lines().collect();
        let all = store.command("cat-file").args(["--batch-all-objects", "--unordered"]);
        let all = all.arg("--batch-check=%(objectname) %(objectsize:disk)").line().await?;
        let spare =
            all.lines().filter_map(|line| line.split_once(' ')).filter(|(id, _)| !needed.contains(id));
        let bytes = spare.filter_map(|(_, size)| size.parse::<u64>().ok()).sum();

        if let (Some(grace), 1..) = (grace_seconds, bytes) {
            let present = kept.iter().filter(|tree| needed.contains(tree.as_str()));
            let refs: String = present.map(|tree| format!("{tree} refs/snapshots/{tree}\n")).collect();
            let file = store.path.join("packed-refs");
            fs::write(&file, refs).map_err(WorkspaceError::io(&file))?;
            // Git does not know these, and may prune what they name.
            let files = fs::read_dir(&store.path).into_iter().flatten().flatten().map(|entry| entry.path());
            for index in files.filter(|path| path.file_stem().is_some_and(|stem| stem == CHECKOUT_INDEXES)) {
                fs::remove_file(&index).map_err(WorkspaceError::io(&index))?;
            }
            let expiry = if grace == 0 { "now".to_owned() } else { format!("{grace}.seconds.ago") };
            store.command("gc").args(["--quiet", &format!("--prune={expiry}")]).run().await?;
        }
        Ok(bytes)
    }
}

type Side = fn(&FileEdit) -> Option<&Version>;

fn before(edit: &FileEdit) -> Option<&Version> {
    edit.before.as_ref()
}

fn after(edit: &FileEdit) -> Option<&Version> {
    edit.after.as_ref()
}
