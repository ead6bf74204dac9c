//! A throwaway working tree, and reading its files back into the mirror.
//!
//! Once untrusted code has run in a checkout, its `.git` is never used again from outside the sandbox. Files are
//! captured with the mirror as the git directory, and an index that is kept beside the checkout.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use afk_protocol::{Branch, CommitId, TreeId};

use super::command::GitCommand;
use super::index::{GitPath, Index, copy_with_time};
use super::{Mirror, snapshot};
use crate::{WorkspaceError, remove_large_tree, remove_tree};

/// The tracked files that are no longer as they were checked out.
#[derive(Default)]
pub struct Drift(HashSet<GitPath>);

impl Drift {
    /// What has drifted since `earlier`, if anything has.
    pub fn since(self, earlier: &Self) -> Option<Self> {
        Some(Self(&self.0 - &earlier.0)).filter(|new| !new.0.is_empty())
    }
}

pub struct Checkout<'a> {
    mirror: &'a Mirror,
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

    /// Makes it afresh with `head` on `branch`. The files are those of `content`, if given, as staged work.
    pub async fn create(
        &self,
        branch: &Branch,
        head: &CommitId,
        content: Option<&TreeId>,
    ) -> Result<(), WorkspaceError> {
        let failed = WorkspaceError::io(&self.folder);
        self.remove().await?;
        fs::create_dir_all(&self.root).map_err(&failed)?;

        let init = self.own("init").args(["--quiet", "--template=", "--object-format", self.mirror.format()]);
        // Version numbers are often derived from the tags behind a commit.
        let tags = self.mirror.command("for-each-ref").args([
            "--format=%(objectname) %(refname)",
            "--merged",
            head.as_str(),
            "refs/tags",
        ]);
        let ((), tags) =
            tokio::try_join!(init.arg(format!("--initial-branch={branch}")).run(), tags.bytes())?;
        let refs = [format!("{head} {}\n", branch.full_ref()).into_bytes(), tags].concat();
        self.borrow_from_mirror(&refs).map_err(&failed)?;

        let files = content.map_or(head.as_str(), TreeId::as_str);
        self.own("read-tree").args(["--reset", "-u", files]).run().await?;
        copy_with_time(&self.root.join(".git/index"), &self.folder.join("index")).map_err(failed)
    }

    fn borrow_from_mirror(&self, refs: &[u8]) -> io::Result<()> {
        let git_dir = self.root.join(".git");
        let objects = self.mirror.objects().canonicalize()?;
        fs::write(git_dir.join("objects/info/alternates"), objects.as_os_str().as_encoded_bytes())?;
        fs::write(git_dir.join("packed-refs"), refs)?;
        fs::create_dir_all(git_dir.join("info"))?;
        for name in
            ["info/exclude", "shallow"].into_iter().filter(|name| self.mirror.path.join(name).exists())
        {
            fs::copy(self.mirror.path.join(name), git_dir.join(name))?;
        }
        // The agent's git must see the files as afk's does, whatever the user's global setting.
        fs::write(
            git_dir.join("config"),
            fs::read_to_string(git_dir.join("config"))? + "[core]\n\tautocrlf = false\n",
        )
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
        self.index()?.feed("checkout-index", &["--force", "--stdin"], &Vec::from_iter(drift.0)).await
    }

    pub async fn remove(&self) -> Result<(), WorkspaceError> {
        // First, so that a removal cut short never looks like an agent that deleted files.
        remove_tree(&self.folder.join("ready")).map_err(WorkspaceError::io(&self.folder))?;
        remove_large_tree(self.folder.clone()).await
    }

    async fn snapshot(&self) -> Result<TreeId, WorkspaceError> {
        let git_dir = Some(self.root.join(".git")).filter(|git_dir| !git_dir.is_symlink());
        let agents = git_dir.and_then(|git_dir| {
            Index::copy_of(&git_dir.join("index"), &self.folder, self.mirror, &self.root).ok()
        });
        snapshot::take(&self.index()?, agents.as_ref(), |_| Ok(())).await
    }

    fn index(&self) -> Result<Index<'_>, WorkspaceError> {
        Index::copy_of(&self.folder.join("index"), &self.folder, self.mirror, &self.root)
    }

    /// With the checkout's own `.git`: only until something else has run there.
    fn own(&self, subcommand: &'static str) -> GitCommand {
        self.mirror.git.at(&self.root, subcommand).without_user_config().dying_with_afk()
    }
}
