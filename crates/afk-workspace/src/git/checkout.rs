//! A throwaway working tree, and reading its files back into the mirror.
//!
//! Once untrusted code has run in a checkout, its `.git` is never used again from outside the sandbox. Files are
//! captured with the mirror as the git directory, and an index that is kept beside the checkout.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use afk_protocol::{Branch, CommitId, TreeId};

use super::Mirror;
use super::command::GitCommand;
use crate::{WorkspaceError, remove_tree};

/// A folder with one of these in it is build output or an installed environment.
const GENERATED_MARKERS: [&[u8]; 2] = [b"/CACHEDIR.TAG", b"/pyvenv.cfg"];

pub struct Checkout<'a> {
    mirror: &'a Mirror,
    /// Holds the working tree, and afk's files about it.
    folder: PathBuf,
    root: PathBuf,
}

impl<'a> Checkout<'a> {
    /// Names a checkout in `folder`. The tree is called `name`, as the user's is, since some builds care.
    pub fn new(mirror: &'a Mirror, folder: PathBuf, name: &Path) -> Self {
        Self { mirror, root: folder.join("tree").join(name), folder }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Whether it was made and set up in full.
    pub fn is_ready(&self) -> bool {
        self.folder.join("ready").exists()
    }

    /// Makes it afresh with `head` on `branch`. The files are those of `content`, if given, as uncommitted work.
    pub async fn create(
        &self,
        branch: &Branch,
        head: &CommitId,
        content: Option<&TreeId>,
    ) -> Result<(), WorkspaceError> {
        let failed = WorkspaceError::io(&self.folder);
        self.remove()?;
        fs::create_dir_all(&self.root).map_err(&failed)?;

        let format = if head.as_str().len() == 64 { "sha256" } else { "sha1" };
        let init = self.own("init").args(["--quiet", "--template=", "--object-format", format]);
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
        copy_index(&self.root.join(".git/index"), &self.folder.join("index")).map_err(&failed)?;
        if content.is_some() {
            self.own("reset").arg("--quiet").run().await?;
        }
        Ok(())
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

    /// Ends the set-up. With `was_installed`, what the install step left is noted, to keep it out of the change.
    pub async fn mark_ready(&self, was_installed: bool) -> Result<(), WorkspaceError> {
        let installed = if was_installed { self.snapshot().await?.to_string() } else { String::new() };
        let (new, ready) = (self.folder.join("ready.new"), self.folder.join("ready"));
        fs::write(&new, installed).and_then(|()| fs::rename(new, &ready)).map_err(WorkspaceError::io(&ready))
    }

    /// The files that the checkout began with, plus every change since it became ready.
    pub async fn capture(&self) -> Result<TreeId, WorkspaceError> {
        let ready = self.folder.join("ready");
        let installed = fs::read_to_string(&ready).map_err(WorkspaceError::io(&ready))?;
        let now = self.snapshot().await?;
        if installed.is_empty() {
            return Ok(now);
        }

        let changes =
            self.mirror.command("diff-tree").args(["-r", "-z", "--no-renames", &installed, now.as_str()]);
        let changes = changes.bytes().await?;
        let mut entries = Vec::new();
        for [header, path] in fields(&changes).as_chunks::<2>().0 {
            // The header is `:old-mode new-mode old-id new-id status`. A mode of zero removes the path.
            if let [_, mode, _, id, _] = header.split(|byte| *byte == b' ').collect::<Vec<_>>()[..] {
                entries.extend([mode, b" ", id, b"\t", path, b"\0"].concat());
            }
        }
        let index = self.scratch_index()?;
        self.outside("update-index", &index).args(["-z", "--index-info"]).input(entries).run().await?;
        Ok(TreeId::new(self.outside("write-tree", &index).line().await?))
    }

    /// Not `git add`, which runs `git status` inside each submodule, with a config that the agent wrote.
    async fn snapshot(&self) -> Result<TreeId, WorkspaceError> {
        let index = self.scratch_index()?;
        let update = |flags: &[&str], paths: Vec<&[u8]>| {
            let input: Vec<u8> = paths.iter().flat_map(|path| path.iter().chain(b"\0")).copied().collect();
            self.outside("update-index", &index).args(flags).args(["-z", "--stdin"]).input(input).run()
        };

        let changed =
            self.outside("diff-files", &index).args(["-z", "--name-status", "--ignore-submodules=all"]);
        let changed = changed.bytes().await?;
        let (mut removed, mut present) = (Vec::new(), Vec::new());
        for [status, path] in fields(&changed).as_chunks::<2>().0 {
            if *status == b"D" { &mut removed } else { &mut present }.push(*path);
        }
        if !removed.is_empty() {
            update(&["--force-remove"], removed).await?;
        }

        let untracked =
            self.outside("ls-files", &index).args(["-z", "--others", "--exclude-standard"]).bytes().await?;
        present.extend(without_generated(fields(&untracked)));
        update(&["--add", "--remove", "--replace"], present).await?;
        Ok(TreeId::new(self.outside("write-tree", &index).line().await?))
    }

    pub fn remove(&self) -> Result<(), WorkspaceError> {
        // First, so that a removal cut short never looks like an agent that deleted files.
        remove_tree(&self.folder.join("ready"))
            .and_then(|()| remove_tree(&self.folder))
            .map_err(WorkspaceError::io(&self.folder))
    }

    /// Each capture works on its own copy, so one that is killed leaves no lock in the way of the next.
    fn scratch_index(&self) -> Result<tempfile::TempPath, WorkspaceError> {
        let copy = || {
            let scratch = tempfile::NamedTempFile::new_in(&self.folder)?.into_temp_path();
            copy_index(&self.folder.join("index"), &scratch).map(|()| scratch)
        };
        copy().map_err(WorkspaceError::io(&self.folder))
    }

    /// With the checkout's own `.git`: only until something else has run there.
    fn own(&self, subcommand: &'static str) -> GitCommand {
        self.mirror.git.at(&self.root, subcommand).without_user_config().dying_with_afk()
    }

    fn outside(&self, subcommand: &'static str, index: &Path) -> GitCommand {
        self.mirror
            .command_in(&self.root, subcommand)
            .env("GIT_WORK_TREE", &self.root)
            .env("GIT_INDEX_FILE", index)
    }
}

/// Keeps the index's time, by which git knows to compare the content of files written in that same second.
fn copy_index(from: &Path, to: &Path) -> io::Result<()> {
    fs::copy(from, to)?;
    File::options().write(true).open(to)?.set_modified(from.metadata()?.modified()?)
}

fn fields(listing: &[u8]) -> Vec<&[u8]> {
    listing.split(|byte| *byte == 0).filter(|field| !field.is_empty()).collect()
}

/// Also leaves out nested repositories, which git lists with a closing slash.
fn without_generated(mut paths: Vec<&[u8]>) -> Vec<&[u8]> {
    let folder_of = |path: &[u8]| {
        Some([GENERATED_MARKERS.iter().find_map(|marker| path.strip_suffix(*marker))?, b"/"].concat())
    };
    let generated: Vec<Vec<u8>> = paths.iter().filter_map(|path| folder_of(path)).collect();
    paths.retain(|path| !path.ends_with(b"/") && !generated.iter().any(|folder| path.starts_with(folder)));
    paths
}
