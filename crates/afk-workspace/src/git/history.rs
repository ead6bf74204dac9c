//! Questions about the commits in the mirror.

use afk_protocol::{CommitId, Identity};

use super::Mirror;
use super::command::text;
use crate::WorkspaceError;

pub struct Commit {
    pub author: Identity,
    pub message: String,
}

impl Mirror {
    pub async fn has(&self, commit: &CommitId) -> Result<bool, WorkspaceError> {
        Ok(self.command("cat-file").args(["-e", commit.as_str()]).answer().await?.is_some())
    }

    /// `None` if the two share no history.
    pub async fn fork_point(
        &self,
        one: &CommitId,
        other: &CommitId,
    ) -> Result<Option<CommitId>, WorkspaceError> {
        let found = self.command("merge-base").args([one.as_str(), other.as_str()]).answer().await?;
        Ok(found.map(|commit| CommitId::new(text(&commit))))
    }

    /// Those that `tip` has and `other` lacks, oldest first, leaving out merges.
    pub async fn commits(&self, tip: &CommitId, other: &CommitId) -> Result<Vec<Commit>, WorkspaceError> {
        let flags = ["-z", "--reverse", "--no-merges", "--format=%an%n%ae%n%B", &format!("{other}..{tip}")];
        let commit = |entry: &String| {
            let mut lines = entry.splitn(3, '\n').map(str::to_owned);
            Some(Commit {
                author: Identity { name: lines.next()?, email: lines.next()? },
                message: lines.next()?,
            })
        };
        Ok(self.command("log").args(flags).fields().await?.iter().filter_map(commit).collect())
    }
}
