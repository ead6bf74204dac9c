//! A working tree of afk's own, and reading its files back into the mirror.
//!
//! Once untrusted code has run in a checkout, its `.git` is never used again from outside the sandbox. Files are
//! captured with the mirror as the git directory, and an index that is kept beside the checkout.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use afk_protocol::{Branch, CommitId, TreeId};
use tokio::task::spawn_blocking;

use super::command::GitCommand;
use super::index::{GitPath, Index, as_path, copy_with_time};
use super::{Mirror, snapshot, warmth};
use crate::{WorkspaceError, remove_large_tree, remove_tree};

const ATTRIBUTES: &[u8] = b".gitattributes";

/// The tracked files that are no longer as they were checked out.
#[derive(Default)]
pub struct Drift(HashSet<GitPath>);

impl Drift {
    /// What has drifted since `earlier`, if anything has.
    pub fn since(self, earlier: &Self) -> Option<Self> {
        Some(Self(&self.0 - &earlier.0)).filter(|new| !new.0.is_empty())
    }
}

/// Paths that are noted beside a checkout, where nothing that runs in it can change them.
#[derive(Clone, Copy)]
pub(super) enum List {
    /// Those that were checked out.
    Submodules,
    /// The user's ignored files, which are in no change whatever becomes of the ignore rules.
    Included,
}

impl List {
    fn name(self) -> &'static str {
        match self {
            Self::Submodules => "submodules",
            Self::Included => "included",
        }
    }
}

pub struct Checkout<'a> {
    pub(super) mirror: &'a Mirror,
    /// Holds the working tree, and afk's files about it.
    folder: PathBuf,
    root: PathBuf,
}

impl<'a> Checkout<'a> {
    /// Names a checkout in `folder`. The tree has the same name as the `project`'s root, since some builds care.
    pub fn new(mirror: &'a Mirror, folder: PathBuf, project: &Path) -> Self {
        let name = project.file_name().unwrap_or("project".as_ref());
        Self { mirror, root: folder.join("tree").join(name), folder }
    }

    /// The root of the checkout in `folder`, found from a path inside it.
    pub fn root_above(folder: &Path, inside: &Path) -> Option<PathBuf> {
        let trees = folder.join("tree");
        inside.ancestors().find(|above| above.parent() == Some(&trees)).map(Path::to_owned)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Whether it was made and set up in full.
    pub fn is_ready(&self) -> bool {
        self.folder.join("ready").exists()
    }

    /// Gives it `head` on `branch`, with a new `.git`. The files are those of `content`, if given, as staged work.
    /// `recipe` is whatever else decides what gets installed there.
    pub async fn fill(
        &self,
        branch: &Branch,
        head: &CommitId,
        content: Option<&TreeId>,
        recipe: &str,
    ) -> Result<(), WorkspaceError> {
        let failed = WorkspaceError::io(&self.folder);
        let files = content.map_or(head.as_str(), TreeId::as_str);
        self.mark_unready()?;
        let installed = fs::read_to_string(self.folder.join("installed")).ok();
        remove_tree(&self.folder.join("installed")).map_err(&failed)?;
        if self.refresh(files, installed.as_deref() == Some(recipe)).await.is_err() {
            for name in ["index", "tree"] {
                remove_large_tree(self.folder.join(name)).await?;
            }
            fs::create_dir_all(&self.root).map_err(&failed)?;
            self.check_out(Index::of(None, self.mirror, &self.root).await?, &[files]).await?;
        }
        fs::write(self.folder.join("filled"), files).map_err(&failed)?;
        self.start_repository(&self.root, Some(branch), head).await?;
        copy_with_time(&self.folder.join("index"), &self.root.join(".git/index")).map_err(failed)
    }

    /// The install step has passed, so what it made may be kept for as long as `recipe` stays the same.
    pub fn mark_installed(&self, recipe: &str) -> Result<(), WorkspaceError> {
        fs::write(self.folder.join("installed"), recipe).map_err(WorkspaceError::io(&self.folder))
    }

    /// Turns what the last use left into `files`. It fails where only a new start would be sure to.
    async fn refresh(&self, files: &str, has_same_recipe: bool) -> Result<(), WorkspaceError> {
        let (failed, record) = (WorkspaceError::io(&self.folder), self.folder.join("filled"));
        let last = fs::read_to_string(&record).map_err(&failed)?;
        fs::remove_file(record).map_err(&failed)?;
        if self.root.is_symlink() {
            return Err(failed(io::Error::other("it has become a link")));
        }
        let index = self.index()?;
        let sweep = async {
            let changed = index.list("diff-tree", &["-r", "--name-only", &last, files]).await?;
            let is_installed_alike = has_same_recipe && !changed.iter().any(|path| warmth::is_manifest(path));
            let (root, tracked) = (self.root.clone(), index.command("ls-files").arg("-z").bytes().await?);
            let swept = spawn_blocking(move || warmth::sweep(&root, &tracked, is_installed_alike)).await;
            Ok((changed, swept.map_err(io::Error::other).flatten().map_err(&failed)?))
        };
        let touched = index.list("diff-files", &["--name-only", "--ignore-submodules=all"]);
        let ((changed, kept), touched) = tokio::try_join!(sweep, touched)?;
        // Git writes a file again only if it has changed, and not if its attributes have.
        if changed.iter().chain(&touched).any(|path| path.ends_with(ATTRIBUTES)) {
            return Err(failed(io::Error::other("it cannot be used again")));
        }
        index.feed("checkout-index", &["--force", "--index", "--stdin"], &touched).await?;
        for unignored in warmth::unignored(&index, &kept).await? {
            remove_large_tree(unignored).await?;
        }
        self.check_out(index, &[&last, files]).await?;
        for deserted in warmth::deserted(&self.root, &kept) {
            remove_large_tree(deserted).await?;
        }
        Ok(())
    }

    /// Given the tree that the files are now, before the one that they are to be, git looks only at what differs.
    async fn check_out(&self, index: Index<'_>, trees: &[&str]) -> Result<(), WorkspaceError> {
        index.command("read-tree").args(["--reset", "-u"]).args(trees).run().await?;
        index.keep_as(&self.folder.join("index"))
    }

    /// A `.git` in `root` that borrows the mirror's objects. With no branch, its head is detached.
    pub(super) async fn start_repository(
        &self,
        root: &Path,
        branch: Option<&Branch>,
        head: &CommitId,
    ) -> Result<(), WorkspaceError> {
        let init =
            self.own(root, "init").args(["--quiet", "--template=", "--object-format", self.mirror.format()]);
        // Version numbers are often derived from the tags behind a commit.
        let flags = ["--format=%(objectname) %(refname)", "--merged", head.as_str(), "refs/tags"];
        let ((), tags) =
            tokio::try_join!(init.run(), self.mirror.command("for-each-ref").args(flags).bytes())?;

        let (git_dir, name) = (root.join(".git"), branch.map(Branch::full_ref));
        let own: String = ["refs/afk/base"]
            .into_iter()
            .chain(name.as_deref())
            .map(|name| format!("{head} {name}\n"))
            .collect();
        let head = name.map_or_else(|| format!("{head}\n"), |name| format!("ref: {name}\n"));
        fs::write(git_dir.join("HEAD"), head)
            .and_then(|()| fs::write(git_dir.join("packed-refs"), [own.into_bytes(), tags].concat()))
            .and_then(|()| self.borrow_from_mirror(&git_dir))
            .map_err(WorkspaceError::io(&git_dir))
    }

    fn borrow_from_mirror(&self, git_dir: &Path) -> io::Result<()> {
        // The agent's git must see the files as afk's does, whatever the user's global setting.
        const SETTINGS: &str = "[core]\n\tautocrlf = false\n[submodule]\n\tactive = .\n";
        let objects = self.mirror.objects().canonicalize()?;
        fs::write(git_dir.join("objects/info/alternates"), objects.as_os_str().as_encoded_bytes())?;
        fs::create_dir_all(git_dir.join("info"))?;
        for name in
            ["info/exclude", "shallow"].into_iter().filter(|name| self.mirror.path.join(name).exists())
        {
            fs::copy(self.mirror.path.join(name), git_dir.join(name))?;
        }
        fs::write(git_dir.join("config"), fs::read_to_string(git_dir.join("config"))? + SETTINGS)
    }

    pub(super) fn note(&self, list: List, paths: &[PathBuf]) -> Result<(), WorkspaceError> {
        let paths: Vec<&[u8]> = paths.iter().map(|path| path.as_os_str().as_encoded_bytes()).collect();
        fs::write(self.folder.join(list.name()), paths.join(&0)).map_err(WorkspaceError::io(&self.folder))
    }

    pub(super) fn noted(&self, list: List) -> Vec<PathBuf> {
        let paths = fs::read(self.folder.join(list.name())).unwrap_or_default();
        paths
            .split(|byte| *byte == 0)
            .filter(|path| !path.is_empty())
            .map(|path| as_path(path).to_owned())
            .collect()
    }

    /// Moves the files out, with any repository in them. The next use starts afresh.
    pub fn set_aside(&self, place: &Path) -> Result<(), WorkspaceError> {
        remove_tree(&self.folder.join("filled"))
            .and_then(|()| fs::rename(&self.root, place))
            .map_err(WorkspaceError::io(place))
    }

    /// Ends the set-up, noting what already differs from the index, to keep that out of the change: what the
    /// install step left, and files whose committed line endings do not agree with their attributes.
    pub async fn mark_ready(&self, was_installed: bool) -> Result<(), WorkspaceError> {
        let may_differ = was_installed || self.root.join(".gitattributes").exists();
        let baseline = if may_differ { self.snapshot().await?.to_string() } else { String::new() };
        let (new, ready) = (self.folder.join("ready.new"), self.folder.join("ready"));
        fs::write(&new, baseline).and_then(|()| fs::rename(new, &ready)).map_err(WorkspaceError::io(&ready))
    }

    /// The files that the checkout began with, plus every change since it became ready.
    pub async fn capture(&self) -> Result<TreeId, WorkspaceError> {
        let ready = self.folder.join("ready");
        let baseline = fs::read_to_string(&ready).map_err(WorkspaceError::io(&ready))?;
        let now = self.snapshot().await?;
        if baseline.is_empty() {
            return Ok(now);
        }

        let index = self.index()?;
        let changes = index.list("diff-tree", &["-r", "--no-renames", &baseline, now.as_str()]).await?;
        // A header is `:old-mode new-mode old-id new-id status`.
        let entry = |[header, path]: &[GitPath; 2]| match header
            .split(|byte| *byte == b' ')
            .collect::<Vec<_>>()[..]
        {
            [_, mode, _, id, _] => Some([mode, b" ", id, b"\t", path].concat()),
            _ => None,
        };
        index.put(&changes.as_chunks().0.iter().filter_map(entry).collect::<Vec<_>>()).await?;
        index.write_tree().await
    }

    pub async fn drift(&self) -> Result<Drift, WorkspaceError> {
        Ok(Drift(self.index()?.changed().await?))
    }

    /// Puts files back as they were checked out. Nothing may be running in the checkout.
    pub async fn revert(&self, drift: Drift) -> Result<(), WorkspaceError> {
        // The others are written as these say.
        let (attributes, others): (Vec<_>, Vec<_>) =
            drift.0.into_iter().partition(|path| path.ends_with(ATTRIBUTES));
        for paths in [attributes, others] {
            self.index()?.feed("checkout-index", &["--force", "--stdin"], &paths).await?;
        }
        Ok(())
    }

    /// Before its files are touched, so that work which is cut short never looks like an agent that deleted files.
    pub fn mark_unready(&self) -> Result<(), WorkspaceError> {
        remove_tree(&self.folder.join("ready")).map_err(WorkspaceError::io(&self.folder))
    }

    async fn snapshot(&self) -> Result<TreeId, WorkspaceError> {
        let git_dir = Some(self.root.join(".git")).filter(|git_dir| !git_dir.is_symlink());
        let agents = git_dir.and_then(|git_dir| {
            Index::copy_of(&git_dir.join("index"), &self.folder, self.mirror, &self.root).ok()
        });
        let index = self.index()?;
        let included: HashSet<PathBuf> = self.noted(List::Included).into_iter().collect();
        let screen = |paths: &mut Vec<GitPath>| {
            paths.retain(|path| !included.contains(as_path(path)));
            Ok(())
        };
        snapshot::take(&index, agents.filter(|agents| !agents.is_same_as(&index)).as_ref(), screen).await
    }

    fn index(&self) -> Result<Index<'_>, WorkspaceError> {
        Index::copy_of(&self.folder.join("index"), &self.folder, self.mirror, &self.root)
    }

    /// With the checkout's own `.git`: only until something else has run there.
    pub(super) fn own(&self, root: &Path, subcommand: &'static str) -> GitCommand {
        self.mirror.git.at(root, subcommand).without_user_config().dying_with_afk()
    }
}
