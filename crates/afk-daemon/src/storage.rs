//! How much room afk's data takes, and removing what nothing refers to any more.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use afk_config::{Config, Dirs};
use afk_protocol::ProjectId;
use afk_store::Store;
use afk_workspace::git::{Git, Snapshots};
use afk_workspace::{Lodging, WorkspaceError, remove_tree};
use serde::Serialize;

use crate::{DaemonError, isolation, pool};

/// While another afk is at work, something that it has just made may not be named by an event yet.
const GRACE: Duration = Duration::from_hours(24);

#[derive(Serialize)]
pub struct Share {
    pub name: &'static str,
    pub bytes: u64,
    pub holds: &'static str,
}

pub fn shares(dirs: &Dirs) -> Vec<Share> {
    let share = |name, paths: &[PathBuf], holds| Share {
        name,
        bytes: paths.iter().map(|path| bytes(path)).sum(),
        holds,
    };
    let in_data = |name| dirs.data.join(name);
    vec![
        share("store", &["store.db", "store.db-wal"].map(in_data), "sessions, runs and the search index"),
        share("blobs", &[in_data("blobs")], "long output and attachments"),
        share("snapshots", &[Snapshots::folder(&dirs.data)], "files to rewind to"),
        share("mirrors", &[in_data("mirrors")], "bases and candidates of runs"),
        share("checkouts", &[in_data("checkouts")], "work under way, and warm build output"),
        share("caches", std::slice::from_ref(&dirs.cache), "the sandboxes' home folders"),
    ]
}

/// What was removed, or with `is_dry_run` would be.
pub async fn collect(store: &Store, config: &Config, is_dry_run: bool) -> Result<Vec<Share>, DaemonError> {
    let (data, grace) =
        (&config.dirs.data, if store.holders().await?.is_empty() { Duration::ZERO } else { GRACE });
    let started = std::time::SystemTime::now();
    let is_old = |path: &Path| {
        path.metadata().and_then(|file| file.modified()).is_ok_and(|time| time + grace <= started)
    };
    let remove = |path: PathBuf| {
        let bytes = bytes(&path);
        if !is_dry_run {
            remove_tree(&path).map_err(|source| WorkspaceError::Io { path, source })?;
        }
        Ok::<_, DaemonError>(bytes)
    };

    let named = store.named_blobs().await?;
    let spare = store.blobs().files().filter(|(id, path)| !named.contains(id) && is_old(path));
    let blobs = spare.map(|(_, path)| remove(path)).sum::<Result<u64, _>>()?;

    let mut snapshots = 0;
    for path in entries(&Snapshots::folder(data))
        .filter(|path| path.extension().is_some_and(|ending| ending == "git"))
    {
        // A process that was killed leaves its scratch index behind.
        let is_scratch = |path: &PathBuf| {
            path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".tmp"))
        };
        snapshots += entries(&path)
            .filter(|path| is_scratch(path) && grace.is_zero())
            .map(remove)
            .sum::<Result<u64, _>>()?;
        let kept = store
            .named_snapshots(&ProjectId::new(path.file_stem().unwrap_or_default().to_string_lossy()))
            .await?;
        snapshots += match kept.is_empty() && grace.is_zero() {
            true => remove(path)?,
            false => {
                Snapshots::collect(Git::new(config)?, path, &kept, (!is_dry_run).then_some(grace.as_secs()))
                    .await?
            }
        };
    }

    let mut checkouts = pool::drain(store, &config.dirs, is_dry_run).await?;
    for path in entries(&isolation::checkouts(&config.dirs)).filter(|path| !pool::is_pooled(path)) {
        if is_old(&path) && isolation::is_deserted(store, &path).await? {
            checkouts += remove(path)?;
        }
    }

    // A runtime's folder outlives only a process that was killed.
    for path in entries(&Lodging::folders(config)).filter(|_| grace.is_zero()) {
        checkouts += remove(path)?;
    }

    let slack = store.slack().await?;
    if !is_dry_run {
        store.shrink().await?;
    }
    Ok(vec![
        Share { name: "store", bytes: slack, holds: "room left by deleted sessions" },
        Share { name: "blobs", bytes: blobs, holds: "named by no session or run" },
        Share { name: "snapshots", bytes: snapshots, holds: "that no session can rewind to" },
        Share {
            name: "checkouts",
            bytes: checkouts,
            holds: "of deleted sessions, and those kept warm for runs",
        },
    ])
}

pub(crate) fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

pub(crate) fn bytes(top: &Path) -> u64 {
    let files = ignore::WalkBuilder::new(top).standard_filters(false).build().flatten();
    files.filter_map(|entry| entry.metadata().ok()).filter(|file| !file.is_dir()).map(|file| file.len()).sum()
}
