//! A project's private bare repository, which holds bases and candidates.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use afk_config::Config;
use afk_protocol::{
    Author, CommitId, ContentHash, FileChange, FileEdit, Identity, RunId, TreeId, Version, random_name,
};

use super::Repository;
use super::command::{Git, GitCommand, failure, text};
use super::layout::object_format;
use crate::{WorkspaceError, remove_tree};

/// Never part of a change, even where the project forgot to say so. Its own `.gitignore` can overrule these.
pub(super) const LITTER: &str = "__pycache__/\n.nyc_output/\n*.pyc\n*.egg-info/\nnode_modules/\n.DS_Store\n";

pub struct Mirror {
    pub(super) git: Git,
    pub(super) path: PathBuf,
}

pub struct Merge {
    /// With conflict markers in the paths that conflict.
    pub tree: TreeId,
    pub conflicts: Vec<String>,
}

impl Mirror {
    /// Names the mirror. It exists after the first [`Mirror::import`].
    pub fn new(git: Git, config: &Config) -> Self {
        Self { git, path: Self::path_of(config) }
    }

    fn path_of(config: &Config) -> PathBuf {
        config.dirs.data.join("mirrors").join(format!("{}.git", config.project.id))
    }

    pub fn objects_of(config: &Config) -> PathBuf {
        Self::path_of(config).join("objects")
    }

    pub(super) fn objects(&self) -> PathBuf {
        self.path.join("objects")
    }

    /// A command on the mirror alone, or with the working tree that `folder` is the top of.
    pub(super) fn command_in(&self, folder: &Path, subcommand: &'static str) -> GitCommand {
        self.own(self.git.at(folder, subcommand))
    }

    pub(super) fn own(&self, command: GitCommand) -> GitCommand {
        command.env("GIT_DIR", &self.path).without_user_config().dying_with_afk()
    }

    pub(super) fn command(&self, subcommand: &'static str) -> GitCommand {
        self.command_in(&self.path, subcommand)
    }

    /// Copies one of the user's refs, by its full name, and returns its tip. One process at a time may do this.
    pub async fn import(&self, repository: &Repository, name: &str) -> Result<CommitId, WorkspaceError> {
        let format = repository.command("rev-parse").arg("--show-object-format").line().await?;
        if !self.path.exists() || self.format() != format {
            self.create(&format).await?;
        }
        let copy = copy_of(name);
        // With the user's config, which says whose repositories they trust. A fetch runs no filter.
        let fetch = self.git.at(&self.path, "fetch").env("GIT_DIR", &self.path).dying_with_afk();
        let fetch = fetch.args([
            "--quiet",
            "--update-shallow",
            "--no-write-fetch-head",
            "--no-recurse-submodules",
            "--prune",
        ]);
        // From a shallow repository, this takes as much history as it has by now.
        let fetch = fetch.args(self.path.join("shallow").exists().then_some("--unshallow"));
        let refs = [&format!("+{name}:{copy}"), "+refs/tags/*:refs/tags/*"];
        let fetch = fetch.arg("--").arg(&repository.root).args(refs);
        let ((), excludes) = tokio::try_join!(fetch.run(), repository.private_excludes())?;

        self.inform("exclude", &[LITTER.as_bytes(), &excludes].concat())?;
        Ok(CommitId::new(self.command("rev-parse").arg(copy).line().await?))
    }

    /// Where the ref was when it was last imported.
    pub async fn imported(&self, name: &str) -> Option<CommitId> {
        self.command("rev-parse").args(["--verify", &copy_of(name)]).line().await.ok().map(CommitId::new)
    }

    /// Returns whether the mirror has the commit now.
    pub(super) async fn import_submodule(
        &self,
        source: &Path,
        commit: &CommitId,
    ) -> Result<bool, WorkspaceError> {
        if !self.has(commit).await? {
            let fetch = self.git.at(&self.path, "fetch").env("GIT_DIR", &self.path).dying_with_afk();
            let flags = ["--quiet", "--update-shallow", "--no-tags", "--no-write-fetch-head", "--"];
            fetch.args(flags).arg(source).arg(format!("+{commit}:refs/submodules/{commit}")).output().await?;
        }
        self.has(commit).await
    }

    /// Sets one of the files in `info`.
    pub(super) fn inform(&self, name: &str, content: &[u8]) -> Result<(), WorkspaceError> {
        let file = self.path.join("info").join(name);
        if fs::read(&file).is_ok_and(|old| old == content) {
            return Ok(());
        }
        let new = file.with_extension(random_name(8));
        fs::write(&new, content).and_then(|()| fs::rename(new, &file)).map_err(WorkspaceError::io(&file))
    }

    pub(super) fn format(&self) -> &'static str {
        object_format(&self.path)
    }

    /// The length of an object's id.
    pub(super) fn hash_length(&self) -> usize {
        if self.format() == "sha256" { 64 } else { 40 }
    }

    pub(super) async fn create(&self, format: &str) -> Result<(), WorkspaceError> {
        let new = self.path.with_extension("new");
        let failed = WorkspaceError::io(&self.path);
        remove_tree(&new).and_then(|()| fs::create_dir_all(new.join("info"))).map_err(&failed)?;
        let init = self.git.at(&new, "init").without_user_config().dying_with_afk();
        init.args(["--quiet", "--bare", "--template=", "--object-format", format]).run().await?;
        // The mirror of an earlier repository at the same path is set aside.
        let _ = fs::rename(&self.path, self.path.with_extension(random_name(8)));
        fs::rename(&new, &self.path).map_err(failed)
    }

    pub async fn tree_of(&self, commit: &CommitId) -> Result<TreeId, WorkspaceError> {
        Ok(TreeId::new(self.command("rev-parse").arg(format!("{commit}^{{tree}}")).line().await?))
    }

    /// `None` if the commit has no such file.
    pub async fn read(&self, commit: &CommitId, path: &str) -> Result<Option<Vec<u8>>, WorkspaceError> {
        let reply = self.command("cat-file").args(["--batch=%(objecttype)", "--follow-symlinks"]);
        let reply = reply.input(format!("{commit}:{path}\n")).bytes().await?;
        Ok(reply.strip_prefix(b"blob\n").and_then(|rest| rest.strip_suffix(b"\n")).map(<[u8]>::to_vec))
    }

    /// Makes a commit, signed if `signer` is given and its user signs theirs. [`Mirror::keep`] preserves it.
    pub async fn commit(
        &self,
        tree: &TreeId,
        parent: &CommitId,
        message: &str,
        [author, committer]: [&Identity; 2],
        signer: Option<&Repository>,
    ) -> Result<CommitId, WorkspaceError> {
        let signing = match signer {
            Some(repository) => repository.signing().await?,
            None => None,
        };
        let mut command = self.git.with(&self.path, "commit-tree", signing.as_deref().unwrap_or_default());
        command = self.own(command);
        for (role, person) in [("AUTHOR", author), ("COMMITTER", committer)] {
            command = command
                .env(&format!("GIT_{role}_NAME"), &person.name)
                .env(&format!("GIT_{role}_EMAIL"), &person.email);
        }
        let command = command.args(signing.map(|_| "-S")).args(["-p", parent.as_str(), tree.as_str()]);
        Ok(CommitId::new(command.input(message).line().await?))
    }

    pub async fn keep(&self, run: &RunId, commit: &CommitId) -> Result<(), WorkspaceError> {
        self.command("update-ref").args([&candidate_ref(run, commit), commit.as_str()]).run().await
    }

    pub async fn changes(&self, base: &TreeId, tree: &TreeId) -> Result<Vec<FileChange>, WorkspaceError> {
        let flags = ["-r", "-z", "--numstat", "--no-renames", base.as_str(), tree.as_str()];
        let parse = |entry: &String| {
            let mut parts = entry.splitn(3, '\t');
            // A binary file has dashes for counts.
            let (added, removed) = (parts.next()?.parse().unwrap_or(0), parts.next()?.parse().unwrap_or(0));
            Some(FileChange { path: parts.next()?.to_owned(), added, removed })
        };
        Ok(self.command("diff-tree").args(flags).fields().await?.iter().filter_map(parse).collect())
    }

    /// The files that differ between two trees, leaving out submodules and any path that is not Unicode.
    pub async fn edits(&self, from: &TreeId, to: &TreeId) -> Result<Vec<FileEdit>, WorkspaceError> {
        let flags = ["-r", "-z", "--no-renames", "--ignore-submodules=all", from.as_str(), to.as_str()];
        let fields = self.command("diff-tree").args(flags).fields().await?;
        let edit = |[header, path]: &[String; 2]| {
            let [old_mode, new_mode, old_id, new_id, _] =
                header.strip_prefix(':')?.split(' ').collect::<Vec<_>>()[..]
            else {
                return None;
            };
            let version = |mode, id| (mode != "000000").then(|| Version(format!("{mode} {id}")));
            let (before, after) = (version(old_mode, old_id), version(new_mode, new_id));
            let is_whole = !path.contains(char::REPLACEMENT_CHARACTER);
            is_whole.then(|| FileEdit { path: path.clone(), before, after, by: Author::Session })
        };
        Ok(fields.as_chunks().0.iter().filter_map(edit).collect())
    }

    /// Every file of the tree.
    pub async fn versions(&self, tree: &TreeId) -> Result<HashMap<String, Version>, WorkspaceError> {
        let listing = self.command("ls-tree").args(["-r", "-z", tree.as_str()]).fields().await?;
        let file = |line: &String| {
            let (header, path) = line.split_once('\t')?;
            Some((path.to_owned(), Version(header.replacen(" blob", "", 1))))
        };
        Ok(listing.iter().filter_map(file).collect())
    }

    /// A patch that `git apply` takes.
    pub async fn patch(&self, base: &TreeId, tree: &TreeId) -> Result<Vec<u8>, WorkspaceError> {
        self.command("diff-tree").args(["-p", "--binary", "-M", base.as_str(), tree.as_str()]).bytes().await
    }

    /// Applies the one commit `change`, whose parent is `base`, to `onto`.
    pub async fn merge(
        &self,
        change: &CommitId,
        base: &CommitId,
        onto: &CommitId,
    ) -> Result<Merge, WorkspaceError> {
        // A stand-in for `onto` that descends from `base` fixes the merge base, even if history was rewritten.
        let stand_in = self.commit(&self.tree_of(onto).await?, base, "", [&Identity::afk(); 2], None).await?;
        let flags =
            ["--write-tree", "-z", "--name-only", "--no-messages", stand_in.as_str(), change.as_str()];
        // From git 2.43 this applies the target's attributes, such as `merge=union`. No driver is configured.
        let merge = self.git.with(&self.path, "merge-tree", &[format!("attr.tree={onto}")]);
        let output = self.own(merge).args(flags).output().await?;

        let listing = text(&output.stdout);
        let mut fields = listing.split('\0').filter(|field| !field.is_empty()).map(str::to_owned);
        let (Some(code @ (0 | 1)), Some(tree)) = (output.status.code(), fields.next()) else {
            return Err(failure("merge-tree", &output));
        };
        let mut conflicts: Vec<String> = fields.collect();
        // Some conflicts, such as a folder renamed two ways, are in no one file.
        if code == 1 && conflicts.is_empty() {
            conflicts.push(".".to_owned());
        }
        Ok(Merge { tree: TreeId::new(tree), conflicts })
    }

    /// Those of `paths` that still hold markers from [`Mirror::merge`].
    pub async fn unresolved(&self, tree: &TreeId, paths: &[String]) -> Result<Vec<String>, WorkspaceError> {
        let search =
            self.command("grep").args(["-lzE", "^(<{7}|>{7}) [0-9a-f]{40}", tree.as_str(), "--"]).args(paths);
        let listing = text(&search.answer().await?.unwrap_or_default());
        Ok(listing.split('\0').filter_map(|entry| Some(entry.split_once(':')?.1.to_owned())).collect())
    }
}

/// Hashed, since `fix` and `fix/typo` cannot both be refs, and the user may have had each in turn.
fn copy_of(name: &str) -> String {
    format!("refs/bases/{}", ContentHash::of(name.as_bytes()))
}

pub(super) fn candidate_ref(run: &RunId, commit: &CommitId) -> String {
    format!("refs/runs/{run}/{commit}")
}
