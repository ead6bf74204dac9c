//! Questions about the user's repository. Nothing here changes it.

use std::path::{Path, PathBuf};

use afk_protocol::{Branch, CommitId, Identity};

use super::command::{Git, GitCommand, text};
use crate::WorkspaceError;

pub struct Repository {
    pub(super) git: Git,
    pub(super) root: PathBuf,
}

impl Repository {
    pub fn new(git: Git, root: &Path) -> Self {
        Self { git, root: root.to_owned() }
    }

    pub(super) fn command(&self, subcommand: &'static str) -> GitCommand {
        self.git.at(&self.root, subcommand)
    }

    /// The local branch that `origin` calls its default, else the first conventional one, else the current.
    pub async fn default_branch(&self) -> Result<Option<Branch>, WorkspaceError> {
        let remote = self.symbolic("refs/remotes/origin/HEAD", "refs/remotes/origin/").await?;
        let conventional = ["main", "master", "trunk"].map(Branch::new);
        for branch in remote.into_iter().chain(conventional).chain(self.current_branch().await?) {
            if self.tip(&branch).await?.is_some() {
                return Ok(Some(branch));
            }
        }
        Ok(None)
    }

    /// Those below `refs/heads` or `refs/remotes`, most recently committed to first.
    pub async fn branches(&self, below: &str, most: u32) -> Result<Vec<Branch>, WorkspaceError> {
        let flags = ["--format=%(refname:lstrip=2)", "--sort=-committerdate", &format!("--count={most}")];
        let names = self.command("for-each-ref").args(flags).arg(below).line().await?;
        Ok(names.lines().filter(|name| !name.ends_with("/HEAD")).map(Branch::new).collect())
    }

    /// `None` when HEAD is detached.
    pub async fn current_branch(&self) -> Result<Option<Branch>, WorkspaceError> {
        self.symbolic("HEAD", "refs/heads/").await
    }

    async fn symbolic(&self, name: &str, prefix: &str) -> Result<Option<Branch>, WorkspaceError> {
        let target = self.command("symbolic-ref").args(["--quiet", name]).answer().await?;
        Ok(target.and_then(|target| text(&target).strip_prefix(prefix).map(Branch::new)))
    }

    /// `None` if there is no such branch. The name is taken as written, never as a revision such as `main~1`.
    pub async fn tip(&self, branch: &Branch) -> Result<Option<CommitId>, WorkspaceError> {
        self.resolve(&branch.full_ref()).await
    }

    /// By a ref's full name.
    pub async fn resolve(&self, name: &str) -> Result<Option<CommitId>, WorkspaceError> {
        let refs =
            self.command("for-each-ref").args(["--format=%(refname) %(objectname)", name]).line().await?;
        Ok(refs.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' ')).map(CommitId::new))
    }

    pub(super) async fn contains(&self, tip: &CommitId, commit: &CommitId) -> Result<bool, WorkspaceError> {
        let ask = self.command("merge-base").args(["--is-ancestor", commit.as_str(), tip.as_str()]);
        Ok(ask.answer().await?.is_some())
    }

    /// The branch's upstream and how many of its commits the branch lacks, as of the user's last fetch.
    pub async fn behind_upstream(&self, branch: &Branch) -> Result<Option<(String, u64)>, WorkspaceError> {
        let format = "--format=%(upstream:short) %(upstream:track,nobracket)";
        let line = self.command("for-each-ref").args([format, &branch.full_ref()]).line().await?;
        let parse =
            || Some((line.split_once(' ')?.0.to_owned(), line.rsplit_once("behind ")?.1.parse().ok()?));
        Ok(parse())
    }

    /// Paths that are changed, staged or untracked.
    pub async fn uncommitted(&self) -> Result<Vec<String>, WorkspaceError> {
        let flags =
            ["--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules=all"];
        let entries = self.command("status").args(flags).fields().await?;
        Ok(entries.iter().filter_map(|entry| entry.get(3..)).map(str::to_owned).collect())
    }

    /// `None` if the user has not told git who they are.
    pub async fn identity(&self) -> Result<Option<Identity>, WorkspaceError> {
        let strict = ["user.useConfigOnly=true".to_owned()];
        let ident =
            text(&self.git.with(&self.root, "var", &strict).arg("GIT_AUTHOR_IDENT").output().await?.stdout);
        let parse = || {
            let (name, rest) = ident.split_once(" <")?;
            Some(Identity { name: name.to_owned(), email: rest.split_once('>')?.0.to_owned() })
        };
        Ok(parse())
    }

    /// Why the line cannot work on this branch, if there is a reason.
    pub async fn obstacle(&self, tip: &CommitId) -> Result<Option<&'static str>, WorkspaceError> {
        let settings = self.git.settings(&self.root).await?;
        if settings.iter().any(|(key, value)| key.ends_with(".promisor") && value == "true") {
            return Ok(Some(
                "it is a partial clone, and afk's mirror needs every object; use a full or shallow clone",
            ));
        }
        let search = self.command("grep").env("GIT_LITERAL_PATHSPECS", "0");
        let filtered = search.args([
            "-qE",
            "^[^#]*filter=(lfs|git-crypt)",
            tip.as_str(),
            "--",
            ":(glob)**/.gitattributes",
        ]);
        let reason = "it uses Git LFS or git-crypt, whose filters afk does not run, so a commit would \
            store files wrongly";
        Ok(filtered.answer().await?.map(|_| reason))
    }

    /// A file as it is committed on the branch.
    pub async fn read(&self, branch: &Branch, path: &str) -> Result<Option<Vec<u8>>, WorkspaceError> {
        let shown = self
            .command("cat-file")
            .args(["blob", &format!("{}:{path}", branch.full_ref())])
            .output()
            .await?;
        Ok(shown.status.success().then_some(shown.stdout))
    }

    /// The message of the commit that `revision` names, if it names one.
    pub async fn message(&self, revision: &str) -> Result<Option<String>, WorkspaceError> {
        let flags = ["-1", "--no-show-signature", "--format=%B", "--end-of-options", revision, "--"];
        let shown = self.command("log").args(flags).output().await?;
        Ok(shown.status.success().then(|| text(&shown.stdout)))
    }

    /// The settings with which the user signs commits, if they do.
    pub async fn signing(&self) -> Result<Option<Vec<String>>, WorkspaceError> {
        let signs = self.command("config").args(["--type=bool", "commit.gpgsign"]).answer().await?;
        if signs.is_none_or(|answer| text(&answer) != "true") {
            return Ok(None);
        }
        let settings = self.git.settings(&self.root).await?.into_iter();
        let relevant = settings.filter(|(key, _)| key.starts_with("gpg.") || key == "user.signingkey");
        Ok(Some(relevant.map(|(key, value)| format!("{key}={value}")).collect()))
    }

    /// The user's ignore rules that are not in the tree.
    pub(super) async fn private_excludes(&self) -> Result<Vec<u8>, WorkspaceError> {
        let global = self.git.global_excludes(&self.root).await?.into_bytes();
        let local = self.command("rev-parse").args(["--git-path", "info/exclude"]).line().await?;
        Ok([global, std::fs::read(self.root.join(local)).unwrap_or_default()].join(&b'\n'))
    }

    /// Whether the user has git turn CRLF into LF as it stores a file.
    pub async fn converts_line_endings(&self) -> Result<bool, WorkspaceError> {
        let setting = self.command("config").arg("core.autocrlf").answer().await?;
        Ok(setting.is_some_and(|value| ["true", "input"].contains(&text(&value).to_lowercase().as_str())))
    }
}
