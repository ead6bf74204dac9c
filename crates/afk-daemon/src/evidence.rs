//! The screenshots, videos and traces that Playwright leaves in a gate's checkout.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use afk_protocol::{CommitId, Evidence};
use afk_store::Blobs;
use afk_workspace::git::Mirror;
use ignore::{DirEntry, WalkBuilder};

use crate::DaemonError;

const FOLDER: &str = "test-results";
/// As deep as `apps/web/test-results`.
const DEEPEST_PARENT: usize = 2;
const MOST_FILES: usize = 100;
const MOST_BYTES: u64 = 200 << 20;
const MEDIA_TYPES: [(&str, &str); 5] = [
    ("png", "image/png"),
    ("jpg", "image/jpeg"),
    ("jpeg", "image/jpeg"),
    ("webm", "video/webm"),
    ("zip", "application/zip"),
];

/// Only those that the gate made, since a committed file could show anything. Nothing may be running in the
/// checkout, and no link is followed.
pub(crate) async fn collect(
    root: &Path,
    (mirror, commit): (&Mirror, &CommitId),
    blobs: &Blobs,
) -> Result<Vec<Evidence>, DaemonError> {
    let (root, blobs) = (root.to_owned(), blobs.clone());
    let found = tokio::task::spawn_blocking({
        let root = root.clone();
        move || find(&root)
    });
    let mut found = found.await.map_err(DaemonError::refused)?;
    if !found.is_empty() {
        let committed: HashSet<PathBuf> =
            mirror.paths(commit).await?.iter().map(|path| root.join(path)).collect();
        found.retain(|(path, ..)| !committed.contains(path));
    }
    let gather = move || {
        let (mut kept, mut room) = (Vec::new(), MOST_BYTES);
        for (path, media_type, bytes) in found {
            if kept.len() < MOST_FILES
                && bytes <= room
                && let Ok(content) = fs::read(&path)
            {
                room -= bytes;
                let path = path.strip_prefix(&root).unwrap_or(&path).to_string_lossy().into_owned();
                kept.push(Evidence {
                    path,
                    media_type: media_type.to_owned(),
                    bytes,
                    blob: blobs.put(&content)?,
                });
            }
        }
        Ok(kept)
    };
    tokio::task::spawn_blocking(gather).await.map_err(DaemonError::refused)?
}

/// Pictures first, since they are small and show the most.
fn find(root: &Path) -> Vec<(PathBuf, &'static str, u64)> {
    let is_passage = |entry: &DirEntry| {
        entry.file_type().is_some_and(|kind| kind.is_dir()) && entry.file_name() != "node_modules"
    };
    let mut passages = WalkBuilder::new(root);
    passages.standard_filters(false).hidden(true).max_depth(Some(DEEPEST_PARENT)).filter_entry(is_passage);
    let folders = passages.build().flatten().map(|above| above.path().join(FOLDER));
    let folders = folders.filter(|folder| folder.symlink_metadata().is_ok_and(|found| found.is_dir()));
    let file = |entry: DirEntry| {
        let (_, media_type) =
            MEDIA_TYPES.iter().find(|(ending, _)| entry.path().extension() == Some(ending.as_ref()))?;

        let bytes = entry.metadata().ok().filter(fs::Metadata::is_file)?.len();
        Some((entry.into_path(), *media_type, bytes))
    };
    let entries =
        folders.flat_map(|folder| WalkBuilder::new(folder).standard_filters(false).hidden(true).build());
    let mut found: Vec<_> = entries.flatten().filter_map(file).collect();
    found.sort_by_key(|(path, media_type, _)| (!media_type.starts_with("image/"), path.clone()));
    found
}
