//! Fetching from and pushing to a remote, through the user's repository and so with their own credentials.

use std::time::Duration;

use afk_protocol::{Branch, CommitId, RunId};

use super::command::GitCommand;
use super::{Mirror, Repository};
use crate::WorkspaceError;

const PATIENCE: Duration = Duration::from_mins(10);

impl Repository {
    pub async fn remotes(&self) -> Result<Vec<String>, WorkspaceError> {
        Ok(self.command("remote").line().await?.lines().map(str::to_owned).collect())
    }

    /// Brings the remote-tracking branch up to date, and returns its full name.
    pub async fn fetch_remote(&self, remote: &str, branch: &Branch) -> Result<String, WorkspaceError> {
        let tracking = format!("refs/remotes/{remote}/{branch}");
        let flags =
            ["--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-recurse-submodules"];
        let fetch = self.command("fetch").args(flags).args(["--", remote]);
        match within_time(fetch.arg(format!("+{}:{tracking}", branch.full_ref())), remote).await {
            Err(WorkspaceError::Git { message, .. }) if message.starts_with("couldn't find remote ref") => {
                Err(WorkspaceError::Refused(format!("{remote} has no branch {branch}; push it there first")))
            }
            fetched => fetched.map(|()| tracking),
        }
    }

    /// Moves the remote's branch to one of the run's commits, if it is at `from`, or with none if it does not exist.
    pub async fn push(
        &self,
        (mirror, run): (&Mirror, &RunId),
        (remote, branch): (&str, &Branch),
        from: Option<&CommitId>,
        to: &CommitId,
    ) -> Result<(), WorkspaceError> {
        self.fetch(mirror, run, to).await?;
        let (name, expected) = (branch.full_ref(), from.map_or("", CommitId::as_str));
        let flags = ["--quiet", "--no-follow-tags", "--no-recurse-submodules"];
        // `to` descends from `from`, so this forces nothing: it only makes the push a compare-and-swap.
        let push = self.command("push").args(flags).arg(format!("--force-with-lease={name}:{expected}"));
        within_time(push.args(["--", remote, &format!("{to}:{name}")]), remote).await
    }
}

async fn within_time(command: GitCommand, remote: &str) -> Result<(), WorkspaceError> {
    let late = |_| WorkspaceError::Refused(format!("the remote {remote} has not answered in ten minutes"));
    tokio::time::timeout(PATIENCE, command.run()).await.map_err(late)?
}
