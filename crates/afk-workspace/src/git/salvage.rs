//! Saving what an agent committed or stashed, before its checkout is used again.
//!
//! Git runs on the agent's repositories only inside its sandbox. The mirror checks and takes the bundle.

use std::fs;
use std::path::{Path, PathBuf};

use afk_protocol::{CommitId, RunId};

use super::checkout::List;
use super::snapshot::is_file_within;
use super::{Checkout, Mirror};
use crate::{Wait, Workspace, WorkspaceError, shell};

const BUNDLE: &str = ".git/saved.bundle";

/// A submodule's files are in no candidate, so they are made a commit too.
const SAVE: &str = r#"
set -e; cd "./$0"
files=$(if [ -n "$0" ]; then git add --all && git -c user.name=afk -c user.email=afk@localhost stash create; fi)
commits=$(git rev-list --no-walk --branches --reflog $(git rev-parse --quiet --verify HEAD) refs/afk/base $files --)
tips=$(git merge-base --independent $commits)
for commit in $tips; do
    git merge-base --is-ancestor "$commit" refs/afk/base || { git update-ref "refs/saved/$commit" "$commit"; any=1; }
done
if [ -n "$any" ]; then git bundle create --quiet "$1" --glob=refs/saved --not refs/afk/base; fi"#;

impl Checkout<'_> {
    /// `workspace` is the agent's, and is entered only if there may be something to save.
    pub async fn salvage(
        &self,
        run: &RunId,
        workspace: &Workspace,
        wait: Wait,
    ) -> Result<(), WorkspaceError> {
        let own = has_objects(self.root()).then(PathBuf::new);
        for repository in own.into_iter().chain(self.noted(List::Submodules)) {
            if !self.root().join(&repository).join(".git/HEAD").exists() {
                continue;
            }
            let argv =
                [shell(SAVE), vec![repository.to_string_lossy().into_owned(), BUNDLE.to_owned()]].concat();
            let saved = workspace.run(argv, wait).await;
            workspace.close().await;
            let (saved, bundle) = (saved?, repository.join(BUNDLE));
            if !saved.exit.is_some_and(|exit| exit.is_success()) {
                let problem = saved.output.within(400);
                return Err(WorkspaceError::Refused(format!("cannot save the agent's commits: {problem}")));
            }
            let path = self.root().join(&bundle);
            if is_file_within(self.root(), bundle.as_os_str().as_encoded_bytes()) && is_bundle(&path) {
                self.mirror.take_bundle(run, &path).await?;
            }
        }
        Ok(())
    }
}

/// Whether it holds any object that it does not borrow.
fn has_objects(root: &Path) -> bool {
    let names = |folder: &str| fs::read_dir(root.join(folder)).into_iter().flatten().flatten();
    names(".git/objects").any(|entry| entry.file_name().len() == 2)
        || names(".git/objects/pack").next().is_some()
}

/// Git would follow a link, or a file that names another repository.
fn is_bundle(path: &Path) -> bool {
    let mut start = [0; 3];
    let read = fs::File::open(path).and_then(|mut file| std::io::Read::read_exact(&mut file, &mut start));
    !path.is_symlink() && read.is_ok() && start == *b"# v"
}

impl Mirror {
    async fn take_bundle(&self, run: &RunId, bundle: &Path) -> Result<(), WorkspaceError> {
        let fetch = self.own(self.git.with(&self.path, "fetch", &["fetch.fsckObjects=true".to_owned()]));
        let fetch = fetch.args(["--quiet", "--no-tags", "--no-write-fetch-head", "--"]).arg(bundle);
        fetch.arg(format!("+refs/saved/*:{}/*", saved_refs(run))).run().await
    }

    /// The tips of what the run's agent committed or stashed, with their subjects.
    pub async fn saved(&self, run: &RunId) -> Result<Vec<(CommitId, String)>, WorkspaceError> {
        let listing =
            self.command("for-each-ref").args(["--format=%(objectname) %(subject)", &saved_refs(run)]);
        let entry = |line: &str| {
            let (commit, subject) = line.split_once(' ').unwrap_or((line, ""));
            (CommitId::new(commit), subject.to_owned())
        };
        Ok(listing.line().await?.lines().map(entry).collect())
    }
}

fn saved_refs(run: &RunId) -> String {
    format!("refs/saved/{run}")
}
