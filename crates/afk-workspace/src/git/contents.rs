//! Reading many of the mirror's files at once, and making a tree from another.

use std::collections::BTreeMap;

use afk_protocol::{CommitId, FileEdit, TreeId, Version};

use super::Mirror;
use super::command::text;
use super::index::Index;
use crate::WorkspaceError;

const LARGEST_FILE: usize = 2 << 20;
const MOST_BYTES: usize = 256 << 20;

impl Mirror {
    pub async fn paths(&self, commit: &CommitId) -> Result<Vec<String>, WorkspaceError> {
        self.command("ls-tree").args(["-r", "-z", "--name-only", commit.as_str()]).fields().await
    }

    /// The text of those of the commit's files that exist and are not too large.
    pub async fn texts(
        &self,
        commit: &CommitId,
        paths: Vec<String>,
    ) -> Result<BTreeMap<String, String>, WorkspaceError> {
        let contents = self.blobs(paths.iter().map(|path| format!("{commit}:{path}")).collect()).await?;
        let decode = |bytes: Vec<u8>| encoding_rs::UTF_8.decode(&bytes).0.into_owned();
        Ok(paths.into_iter().zip(contents).filter_map(|(path, bytes)| Some((path, decode(bytes?)))).collect())
    }

    /// What each edit's file held before and after it. `None` where there was none, or it is too large.
    pub async fn contents(&self, edits: &[FileEdit]) -> Result<Vec<[Option<Vec<u8>>; 2]>, WorkspaceError> {
        let id = |version: &Option<Version>| {
            version.iter().flat_map(|Version(version)| version.split(' ').nth(1)).collect::<String>()
        };
        let names = edits.iter().flat_map(|edit| [id(&edit.before), id(&edit.after)]).collect();
        let mut blobs = self.blobs(names).await?.into_iter();
        Ok(edits.iter().map(|_| [blobs.next().flatten(), blobs.next().flatten()]).collect())
    }

    async fn blobs(&self, names: Vec<String>) -> Result<Vec<Option<Vec<u8>>>, WorkspaceError> {
        if names.is_empty() {
            return Ok(Vec::new());
        }
        let questions: String = names.iter().map(|name| name.replace('\n', " ") + "\n").collect();
        let ask = self.command("cat-file").arg("--batch-check=%(objecttype) %(objectname) %(objectsize)");
        let answers = text(&ask.input(questions).bytes().await?);
        let blob = |answer| {
            let (id, size) = str::strip_prefix(answer, "blob ")?.split_once(' ')?;
            Some((id, size.parse().ok().filter(|size| *size <= LARGEST_FILE)?))
        };
        let blobs: Vec<Option<(&str, usize)>> = answers.split('\n').map(blob).collect();
        if blobs.iter().flatten().map(|(_, size)| size).sum::<usize>() > MOST_BYTES {
            return Err(WorkspaceError::Refused(
                "the change's files hold more than afk reads, 256 MiB".to_owned(),
            ));
        }

        let ids: String = blobs.iter().flatten().map(|(id, _)| format!("{id}\n")).collect();
        let all = self.command("cat-file").arg("--batch=").input(ids).bytes().await?;
        // Each comes between an empty heading and a line break.
        let mut rest = &all[..];
        let next = |blob: Option<(&str, usize)>| {
            let (framed, later) = rest.split_at_checked(blob?.1 + 2)?;
            rest = later;
            Some(framed[1..framed.len() - 1].to_vec())
        };
        Ok(blobs.into_iter().map(next).collect())
    }

    /// Stores an ordinary file.
    pub async fn store(&self, bytes: Vec<u8>) -> Result<Version, WorkspaceError> {
        let id = self.command("hash-object").args(["-w", "--stdin"]).input(bytes).line().await?;
        Ok(Version(format!("100644 {id}")))
    }

    /// The tree with each path at that version, or with none removed.
    pub async fn overlay(
        &self,
        tree: &TreeId,
        versions: &[(String, Option<Version>)],
    ) -> Result<TreeId, WorkspaceError> {
        let index = Index::of(Some(tree), self, &self.path).await?;
        index.set(versions.iter().map(|(path, version)| (path.as_str(), version.as_ref()))).await?;
        index.write_tree().await
    }

    /// The path and commit of each.
    pub(super) async fn submodules(&self, tree: &str) -> Result<Vec<(String, CommitId)>, WorkspaceError> {
        let entries = self.command("ls-tree").args(["-r", "-d", "-z", tree]).fields().await?;
        let submodule = |entry: &String| {
            let (commit, path) = entry.strip_prefix("160000 commit ")?.split_once('\t')?;
            Some((path.to_owned(), CommitId::new(commit)))
        };
        Ok(entries.iter().filter_map(submodule).collect())
    }
}
