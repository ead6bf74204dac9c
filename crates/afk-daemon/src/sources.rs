//! What a run starts from, where that is not a task in words: a listed issue, a branch, or a run to take back.

use afk_line::Run;
use afk_protocol::{Branch, CommitId, Identity, ProjectId, RunId, Source, Stage, TreeId};
use afk_workspace::git::Commit;

use crate::{DaemonError, LocalDaemon};

#[derive(Default)]
pub(crate) struct Start {
    pub task: String,
    /// Finished work, and the commit that it was done on.
    pub work: Option<(TreeId, CommitId)>,
    pub message: Option<String>,
    pub author: Option<Identity>,
}

impl LocalDaemon {
    /// `words` are the user's own, and `tip` is the target's.
    pub(crate) async fn start_of(
        &self,
        source: &Source,
        words: String,
        tip: &CommitId,
    ) -> Result<Start, DaemonError> {
        match source {
            Source::Task | Source::Session if words.trim().is_empty() => {
                Err(DaemonError::refused("the task is empty"))
            }
            Source::Task | Source::Session => Ok(Start { task: words, ..Start::default() }),
            Source::Issue { .. } if !words.is_empty() => {
                Err(DaemonError::refused("a run for an issue takes the issue's text, and no other"))
            }
            Source::Issue { number } => self.start_of_issue(*number).await,
            Source::Branch { name } => self.start_of_branch(name, words, tip).await,
            Source::Revert { run } => self.start_of_reversal(run, &words, tip).await,
        }
    }

    async fn start_of_issue(&self, number: u32) -> Result<Start, DaemonError> {
        let issue = self.store.issue(&self.config.project.id, number).await?;
        let issue =
            issue.ok_or_else(|| DaemonError::refused(format!("the project's list has no issue {number}")))?;
        match (issue.run_id, issue.state.as_deref()) {
            (Some(run), Some(state)) if !["failed", "cancelled"].contains(&state) => {
                Err(DaemonError::refused(format!(
                    "issue {number} already has run {run} ({})",
                    state.replace('_', " ")
                )))
            }
            _ => Ok(Start { task: issue.text, ..Start::default() }),
        }
    }

    async fn start_of_branch(
        &self,
        name: &Branch,
        words: String,
        tip: &CommitId,
    ) -> Result<Start, DaemonError> {
        let (repository, mirror) = self.repositories()?;
        let (local, tracking) = (name.full_ref(), format!("refs/remotes/{name}"));
        let head = match tokio::try_join!(repository.resolve(&local), repository.resolve(&tracking))? {
            (Some(_), _) => self.import(&local).await?,
            (None, Some(_)) => self.import(&tracking).await?,
            (None, None) => return Err(DaemonError::UnknownBranch(name.clone())),
        };
        if let Some(obstacle) = repository.obstacle(&head).await? {
            return Err(DaemonError::Unsupported(obstacle));
        }
        let fork = mirror.fork_point(&head, tip).await?;
        let fork =
            fork.ok_or_else(|| DaemonError::refused(format!("{name} shares no history with the target")))?;
        let commits = mirror.commits(&head, tip).await?;
        let Some(first) = commits.first() else {
            return Err(DaemonError::refused(format!("{name} has no commit that the target lacks")));
        };
        let message = squashed(&words, &commits);
        let task = message.lines().next().unwrap_or_default().to_owned();
        let work = Some((mirror.tree_of(&head).await?, fork));
        Ok(Start { task, work, message: Some(message), author: Some(first.author.clone()) })
    }

    /// The reversal is the way from the run's commit to its parent, which the line then applies to the tip.
    async fn start_of_reversal(&self, id: &RunId, why: &str, tip: &CommitId) -> Result<Start, DaemonError> {
        let (_, mirror) = self.repositories()?;
        let is_ours = |run: &Run| ProjectId::of(&run.spec.root) == self.config.project.id;
        let run = Run::load(&self.store, id).await?.filter(is_ours);
        let Some(Run { stage: Stage::Shipped { commit }, candidate: Some(landed), .. }) = run else {
            return Err(DaemonError::refused(format!("run {id} has landed nothing in this project")));
        };
        if mirror.fork_point(tip, &commit).await?.as_ref() != Some(&commit) {
            return Err(DaemonError::refused(format!("the target does not hold {}", commit.short())));
        }
        let task = format!("Revert \"{}\"", landed.message.lines().next().unwrap_or_default());
        let message = format!("{task}\n\nThis reverts commit {commit}.\n\n{why}");
        let work = Some((mirror.tree_of(&landed.base).await?, commit));
        Ok(Start { task, work, message: Some(message), author: None })
    }
}

/// The message of the one commit that the branch becomes. Its first commit's author is the author, and the others
/// are named.
fn squashed(words: &str, commits: &[Commit]) -> String {
    let subject = |commit: &Commit| commit.message.lines().next().unwrap_or_default().to_owned();
    let [first, rest @ ..] = commits else { return words.to_owned() };
    if rest.is_empty() && words.is_empty() {
        return first.message.clone();
    }
    let mut paragraphs = vec![if words.is_empty() { subject(first) } else { words.to_owned() }];
    paragraphs.extend(commits.iter().map(|commit| format!("* {}", commit.message.trim())));
    let others = rest.iter().map(|commit| &commit.author).filter(|author| author.email != first.author.email);
    let mut credits: Vec<String> =
        others.map(|Identity { name, email }| format!("Co-authored-by: {name} <{email}>")).collect();
    credits.sort();
    credits.dedup();
    paragraphs.push(credits.join("\n"));
    paragraphs.join("\n\n")
}
