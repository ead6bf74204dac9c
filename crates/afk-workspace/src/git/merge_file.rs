//! A three-way merge of one file's versions.

use afk_protocol::Version;
use tempfile::NamedTempFile;

use super::command::GitCommand;
use crate::WorkspaceError;

pub(super) struct Merged {
    pub content: Vec<u8>,
    /// `ours` already held all of the change.
    pub is_unchanged: bool,
}

/// `ours` with the change from `base` to `theirs` in it. `None` on a conflict, or if one is not a text file.
pub(super) async fn merge_file(
    git: impl Fn(&'static str) -> GitCommand,
    [ours, base, theirs]: [&Version; 3],
) -> Result<Option<Merged>, WorkspaceError> {
    let mut sides = Vec::new();
    for version in [ours, base, theirs] {
        if !version.mode().starts_with("100") {
            return Ok(None);
        }
        let content = git("cat-file").args(["blob", version.object()]).bytes().await?;
        let file = NamedTempFile::new().and_then(|file| std::fs::write(&file, &content).map(|()| file));
        sides.push((file.map_err(|error| WorkspaceError::Refused(error.to_string()))?, content));
    }
    let merge =
        git("merge-file").arg("--stdout").args(sides.iter().map(|(file, _)| file.path())).output().await?;
    Ok(merge
        .status
        .success()
        .then(|| Merged { is_unchanged: merge.stdout == sides[0].1, content: merge.stdout }))
}
