//! Which of a checkout's files are the agent's change.
//!
//! This is `git add --all` by hand, because that command runs `git status` inside each submodule, with a config
//! that the agent wrote. The agent's own index is read as data, for what only it can tell: a file that was added
//! or removed against the ignore rules, and a submodule that was moved.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use afk_protocol::TreeId;

use super::index::{GitPath, Index, as_path};
use crate::WorkspaceError;

/// A folder with one of these in it is build output or an installed environment.
const GENERATED_MARKERS: [&[u8]; 2] = [b"/CACHEDIR.TAG", b"/pyvenv.cfg"];
const OTHERS: &[&str] = &["--others", "--exclude-standard"];
const SUBMODULE_MODE: &[u8] = b"160000 ";

/// Brings `index` up to date with its files, and returns their tree. `screen` may strike out files that are about
/// to be read, or refuse them all.
pub(super) async fn take(
    index: &Index<'_>,
    agents: Option<&Index<'_>>,
    screen: impl FnOnce(&mut Vec<GitPath>) -> Result<(), WorkspaceError>,
) -> Result<TreeId, WorkspaceError> {
    let root = index.root;
    let (mut removed, mut present, mut submodules) = (Vec::new(), Vec::new(), Vec::new());
    let changes = index.list("diff-files", &["--name-status", "--ignore-submodules=all"]);
    let (changes, others) = tokio::try_join!(changes, index.list("ls-files", OTHERS))?;
    for [status, path] in changes.as_chunks::<2>().0 {
        if status == b"D" { &mut removed } else { &mut present }.push(path.clone());
    }

    // An index that git cannot read alone, such as a split one, tells nothing.
    if let Some(agents) = agents
        && let (ours, Ok(theirs)) = tokio::join!(Exceptions::of(index), Exceptions::of(agents))
    {
        let ours = ours?;
        removed.extend(ours.ignored.difference(&theirs.ignored).cloned());
        present.retain(|path| !ours.ignored.contains(path) || theirs.ignored.contains(path));
        present.extend(
            theirs.ignored.difference(&ours.ignored).filter(|path| is_file_within(root, path)).cloned(),
        );
        submodules = ours.submodule_changes(&theirs, root);
    }
    index.put(&submodules).await?;
    index.remove(&removed).await?;

    // What git lists as untracked depends on the index.
    let others = (submodules.is_empty() && removed.is_empty()).then_some(others);
    present.extend(untracked(index, others).await?);
    screen(&mut present)?;
    index.add(&present).await?;
    index.write_tree().await
}

/// The entries of an index that a walk over the files would not find.
struct Exceptions {
    ignored: HashSet<GitPath>,
    /// As `MODE ID STAGE\tPATH`.
    submodules: HashSet<GitPath>,
}

impl Exceptions {
    async fn of(index: &Index<'_>) -> Result<Self, WorkspaceError> {
        let ignored = index.list("ls-files", &["--cached", "--ignored", "--exclude-standard"]).await?;
        let entries = index.list("ls-files", &["--stage"]).await?.into_iter();
        let submodules = entries.filter(|entry| entry.starts_with(SUBMODULE_MODE)).collect();
        Ok(Self { ignored: ignored.into_iter().collect(), submodules })
    }

    /// `git add` also records any stray repository as a submodule, which nobody could then fetch.
    fn submodule_changes(&self, theirs: &Self, root: &Path) -> Vec<GitPath> {
        let path_of =
            |entry: &GitPath| entry.splitn(2, |byte| *byte == b'\t').last().unwrap_or_default().to_vec();
        let known: HashSet<GitPath> = self.submodules.iter().map(path_of).collect();
        let declared = small_text(&root.join(".gitmodules"));
        let is_declared = |path: &GitPath| {
            declared.lines().any(|line| line.trim().as_bytes() == [b"path = ", &path[..]].concat())
        };

        let gone = self
            .submodules
            .difference(&theirs.submodules)
            .map(|entry| [b"0 ", &entry[SUBMODULE_MODE.len()..]].concat());
        let new = theirs.submodules.difference(&self.submodules);
        gone.chain(
            new.filter(|entry| known.contains(&path_of(entry)) || is_declared(&path_of(entry))).cloned(),
        )
        .collect()
    }
}

/// The new files that are neither ignored nor generated. `listed` is what git has just said of them.
async fn untracked(
    index: &Index<'_>,
    mut listed: Option<Vec<GitPath>>,
) -> Result<Vec<GitPath>, WorkspaceError> {
    let (root, hash_length) = (index.root, index.mirror.hash_length());
    let mut decoys: Vec<GitPath> = Vec::new();
    loop {
        let mut paths = match listed.take() {
            Some(paths) => paths,
            None => index.list("ls-files", OTHERS).await?,
        };
        let folder_of = |path: &GitPath| {
            Some([GENERATED_MARKERS.iter().find_map(|marker| path.strip_suffix(*marker))?, b"/"].concat())
        };
        let generated: Vec<GitPath> = paths.iter().filter_map(folder_of).collect();
        paths.retain(|path| !generated.iter().any(|folder| path.starts_with(folder)));

        // Git lists a nested repository as one folder. One with a remote is a clone, made to be read; any other
        // is a scaffolder's work. Git looks inside a folder once the index has an entry there.
        let (nested, files): (Vec<GitPath>, Vec<GitPath>) =
            paths.into_iter().partition(|path| path.ends_with(b"/"));
        let is_own = |folder: &&GitPath| {
            !small_text(&root.join(as_path(folder)).join(".git/config")).contains("[remote ")
        };
        let decoy = |folder: &GitPath| [&folder[..], b".afk-decoy"].concat();
        let new: Vec<GitPath> =
            nested.iter().filter(is_own).map(decoy).filter(|path| !decoys.contains(path)).collect();
        if new.is_empty() {
            index.remove(&decoys).await?;
            return Ok(files);
        }
        let header = format!("100644 {}\t", "1".repeat(hash_length));
        index.put(&new.iter().map(|path| [header.as_bytes(), path].concat()).collect::<Vec<_>>()).await?;
        decoys.extend(new);
    }
}

/// Whether the path is a file or link that no other link leads to.
pub(super) fn is_file_within(root: &Path, path: &[u8]) -> bool {
    let mut folders = as_path(path).ancestors().skip(1);
    root.join(as_path(path))
        .symlink_metadata()
        .is_ok_and(|metadata| metadata.is_file() || metadata.is_symlink())
        && folders.all(|folder| !root.join(folder).is_symlink())
}

/// Empty for anything that the agent could have made slow to read.
fn small_text(path: &Path) -> String {
    let is_small =
        path.symlink_metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() < 1 << 20);
    is_small.then(|| fs::read_to_string(path).ok()).flatten().unwrap_or_default()
}
