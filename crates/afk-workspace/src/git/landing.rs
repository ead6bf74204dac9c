//! The only changes that afk makes to the user's repository: moving a branch, and adding one.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use afk_protocol::text::some_of;
use afk_protocol::{Branch, Candidate, CommitId, Landing, RunId};

use super::command::{GitCommand, text};
use super::mirror::candidate_ref;
use super::settled::WorkingTree;
use super::{Mirror, Repository};
use crate::WorkspaceError;

/// By default git syncs neither loose objects nor refs.
const DURABLE: &str = "core.fsync=loose-object,reference";

/// Files in a working tree's git directory that show an operation under way, and that name its branch.
const REBASES: [&str; 2] = ["rebase-merge/head-name", "rebase-apply/head-name"];
const OTHER_OPERATIONS: [(&str, &str); 4] = [
    ("MERGE_HEAD", "a merge"),
    ("CHERRY_PICK_HEAD", "a cherry-pick"),
    ("REVERT_HEAD", "a revert"),
    ("rebase-apply/applying", "`git am`"),
];

/// A move of a branch, as one change.
pub struct Advance<'a> {
    pub target: &'a Branch,
    /// Its `base` is where the branch must be, and its `commit` is the last of `run`'s.
    pub change: &'a Candidate,
    pub run: &'a RunId,
    /// The run's first candidate, if that was made from the user's working files.
    pub handed_in: Option<&'a Candidate>,
}

fn blocked(reason: String) -> Landing {
    Landing::Blocked { reason, paths: Vec::new() }
}

impl Repository {
    /// Moves the branch, and brings its working tree along.
    /// Safe to repeat: a landing that was cut short is finished, and one that is done is recognised.
    pub async fn land(&self, mirror: &Mirror, advance: Advance<'_>) -> Result<Landing, WorkspaceError> {
        let Advance { target, change: candidate, run, handed_in } = advance;
        let Candidate { commit, base, .. } = candidate;
        self.fetch(mirror, run, commit).await?;
        let Some(tip) = self.tip(target).await? else {
            return Ok(blocked(format!("the branch {target} no longer exists")));
        };
        let has_landed = tip != *base && self.contains(&tip, commit).await?;
        let tree = match self.working_tree_of(target).await? {
            Ok(tree) => tree,
            Err(reason) => {
                return Ok(if has_landed { Landing::Stranded(reason) } else { blocked(reason) });
            }
        };

        if !has_landed && tip != *base {
            return Ok(Landing::Moved);
        }
        let tree = match tree {
            Some(folder) => Some(WorkingTree::survey(self, mirror, folder, candidate, handed_in).await?),
            None => None,
        };
        if !has_landed {
            if let Some(tree) = &tree
                && let Some(objection) = self.objection(tree, candidate).await?
            {
                return Ok(objection);
            }
            if let Err(error) = self.swap(tree.as_ref(), run, target, candidate).await {
                match self.tip(target).await? {
                    Some(now) if now == *commit => {}
                    Some(now) if now == tip => return Err(error),
                    _ => return Ok(Landing::Moved),
                }
            }
        }

        // What has been changed again since, as by a revert, must not be brought back.
        let is_superseded =
            has_landed && self.differs(&self.root, ("diff-tree", ["-r", tip.as_str()]), candidate).await?;
        let refusal = match &tree {
            Some(tree) if !is_superseded && self.lags(&tree.folder, candidate).await? => {
                self.advance(tree, candidate, None).await?
            }
            _ => None,
        };
        // Once others have built on the commit, their files are no longer this run's business.
        Ok(refusal.filter(|_| !has_landed || tip == *commit).map_or(Landing::Landed, Landing::Stranded))
    }

    /// The compare-and-swap, and the working tree right after it, in one child that outlives afk. Between the
    /// two the user would see the change in reverse, and their next commit would undo it.
    async fn swap(
        &self,
        tree: Option<&WorkingTree>,
        run: &RunId,
        target: &Branch,
        candidate: &Candidate,
    ) -> Result<(), WorkspaceError> {
        const STAGE: &str = "&& git update-index -z --index-info";
        const FOLLOW: &str = r#"&& { git read-tree -m -u "$5" "$3" 2>/dev/null ||
            { git update-index -q --ignore-submodules --refresh && git read-tree -m -u "$5" "$3"; }; }"#;
        let stage = if tree.is_some_and(|tree| !tree.staging.is_empty()) { STAGE } else { "" };
        let follow = format!("{stage} {}", if tree.is_some() { FOLLOW } else { "" });
        let alias =
            format!(r#"alias.afk-land=!land() {{ git update-ref -m "$1" "$2" "$3" "$4" {follow}; }}; land"#);
        let folder = tree.map_or(&self.root, |tree| &tree.folder);
        let mut command = self.git.with(folder, "afk-land", &[alias, DURABLE.to_owned()]);
        command = command.args([&format!("afk: ship {run}"), &target.full_ref()]);
        command = command.args([candidate.commit.as_str(), candidate.base.as_str()]);
        if let Some(tree) = tree {
            command = command.arg(tree.from.as_str()).input(tree.staging.as_str());
        }
        command.run().await
    }

    /// Makes `branch` at `commit`, or finds it there already. Returns false if it is somewhere else.
    pub async fn add_branch(
        &self,
        mirror: &Mirror,
        run: &RunId,
        branch: &Branch,
        commit: &CommitId,
    ) -> Result<bool, WorkspaceError> {
        if let Some(tip) = self.tip(branch).await? {
            return Ok(tip == *commit);
        }
        self.fetch(mirror, run, commit).await?;
        // Unlike `update-ref`, this refuses a name that git's other commands could not use.
        self.durable("branch").args(["--no-track", "--", branch.as_str(), commit.as_str()]).run().await?;
        Ok(true)
    }

    pub(super) async fn fetch(
        &self,
        mirror: &Mirror,
        run: &RunId,
        commit: &CommitId,
    ) -> Result<(), WorkspaceError> {
        let flags =
            ["--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-recurse-submodules", "--"];
        self.durable("fetch").args(flags).arg(&mirror.path).arg(candidate_ref(run, commit)).run().await
    }

    fn durable(&self, subcommand: &'static str) -> GitCommand {
        self.git.with(&self.root, subcommand, &[DURABLE.to_owned()])
    }

    /// The working tree that has the branch checked out, or why the branch must be left alone for now.
    async fn working_tree_of(
        &self,
        branch: &Branch,
    ) -> Result<Result<Option<PathBuf>, String>, WorkspaceError> {
        let listing = self.command("worktree").args(["list", "--porcelain", "-z"]).fields().await?;
        let mut found = None;
        for record in listing.split(String::is_empty) {
            let Some(path) =
                record.first().and_then(|field| field.strip_prefix("worktree ")).map(PathBuf::from)
            else {
                continue;
            };
            let is_on_branch = record.contains(&format!("branch {}", branch.full_ref()));
            if !path.exists() || !(is_on_branch || record.iter().any(|field| field == "detached")) {
                continue;
            }
            let git_dir =
                PathBuf::from(self.git.at(&path, "rev-parse").arg("--absolute-git-dir").line().await?);
            let names_branch = |file: &&str| {
                std::fs::read(git_dir.join(file)).is_ok_and(|name| text(&name) == branch.full_ref())
            };
            let other = OTHER_OPERATIONS.iter().find(|(file, _)| is_on_branch && git_dir.join(file).exists());
            if let Some(operation) =
                REBASES.iter().any(names_branch).then_some("a rebase").or(other.map(|(_, name)| *name))
            {
                return Ok(Err(format!(
                    "{operation} is under way on {branch} in {}; finish or abort it",
                    path.display()
                )));
            }
            found = found.or(is_on_branch.then_some(path));
        }
        Ok(Ok(found))
    }

    /// Why the working tree cannot take the change without harm to the user's uncommitted work.
    async fn objection(
        &self,
        working: &WorkingTree,
        candidate: &Candidate,
    ) -> Result<Option<Landing>, WorkspaceError> {
        let tree = &working.folder;
        let is_changed = |path: &str| {
            let path = Path::new(path);
            candidate
                .files
                .iter()
                .any(|file| Path::new(&file.path).starts_with(path) || path.starts_with(&file.path))
        };
        // Git would overwrite an ignored file without a word. An ignored folder matters only if the file is there.
        let is_at_risk = |path: &&str| match path.ends_with('/') {
            true => candidate.files.iter().any(|file| {
                let overlaps = file.path.starts_with(*path) || Path::new(path).starts_with(&file.path);
                // A file that stands where a folder is needed gives another error.
                let is_absent = |error: std::io::Error| error.kind() == std::io::ErrorKind::NotFound;
                overlaps && !tree.join(&file.path).symlink_metadata().is_err_and(is_absent)
            }),
            false => !working.settled.contains(*path) && is_changed(path),
        };
        let at_risk = working.status.iter().filter_map(|entry| entry.get(3..)).filter(is_at_risk);
        let paths: Vec<String> = at_risk.map(str::to_owned).collect();
        if !paths.is_empty() {
            let (named, place) = (some_of(&paths), tree.display());
            let reason =
                format!("you have uncommitted work in {named} (in {place}); commit, stash or move it");
            return Ok(Some(Landing::Blocked { reason, paths }));
        }
        let rehearsal = working.copy_of_index(self).await?;
        Ok(self.advance(working, candidate, Some(&rehearsal)).await?.map(blocked))
    }

    /// Whether the working tree's index still lacks some of the change.
    async fn lags(&self, tree: &Path, candidate: &Candidate) -> Result<bool, WorkspaceError> {
        self.differs(tree, ("diff-index", ["--cached", "--no-ext-diff"]), candidate).await
    }

    /// Whether this comparison with the candidate finds any of the candidate's own files.
    async fn differs(
        &self,
        folder: &Path,
        (subcommand, flags): (&'static str, [&str; 2]),
        candidate: &Candidate,
    ) -> Result<bool, WorkspaceError> {
        let compare = self.git.at(folder, subcommand).args(["-z", "--name-only", "--no-renames"]).args(flags);
        let differing: HashSet<String> =
            compare.arg(candidate.commit.as_str()).fields().await?.into_iter().collect();
        Ok(candidate.files.iter().any(|file| differing.contains(&file.path)))
    }

    /// A two-way merge from base to candidate, as `git switch` does: the user's other edits stay as they are.
    /// Returns git's refusal, if it refuses. A `rehearsal` is a copy of the index, and with one nothing changes.
    async fn advance(
        &self,
        tree: &WorkingTree,
        candidate: &Candidate,
        rehearsal: Option<&Path>,
    ) -> Result<Option<String>, WorkspaceError> {
        let command = |subcommand| match rehearsal {
            Some(index) => self.git.at(&tree.folder, subcommand).env("GIT_INDEX_FILE", index),
            None => self.git.at(&tree.folder, subcommand),
        };
        let mut refusal = String::new();
        // Editors and shell prompts take the index's lock for a moment, at any time.
        for attempt in 0..20 {
            if !tree.staging.is_empty() {
                let stage = command("update-index").args(["-z", "--index-info"]).input(tree.staging.as_str());
                stage.output().await?;
            }
            // This looks at every file, and is needed only where one was saved again unchanged.
            if attempt > 0 {
                command("update-index").args(["-q", "--ignore-submodules", "--refresh"]).output().await?;
            }
            let merge = command("read-tree").args(["-m", "-u"]).args(rehearsal.map(|_| "--dry-run"));
            let output = merge.args([tree.from.as_str(), candidate.commit.as_str()]).output().await?;
            if output.status.success() {
                return Ok(None);
            }
            refusal = text(&output.stderr);
            if refusal.contains("index.lock") {
                tokio::time::sleep(Duration::from_millis(100)).await;
            } else if attempt > 0 {
                break;
            }
        }
        let first_line = refusal.lines().next().unwrap_or_default();
        Ok(Some(first_line.trim_start_matches("error: ").trim_start_matches("fatal: ").to_owned()))
    }
}
