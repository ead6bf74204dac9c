//! Where a path really leads, and removing what untrusted programs left behind.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::WorkspaceError;

/// Removes a file, link or folder if it exists, even where a build made folders read-only. Follows no link.
pub fn remove_tree(path: &Path) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        Ok(metadata) if metadata.is_dir() => fs::remove_dir_all(path).or_else(|_| {
            unlock_below(path);
            fs::remove_dir_all(path)
        }),
        _ => fs::remove_file(path),
    }
}

/// [`remove_tree`] on a thread of its own. A checkout can take seconds, and other sessions share this one.
pub async fn remove_large_tree(path: PathBuf) -> Result<(), WorkspaceError> {
    let failed = WorkspaceError::io(&path);
    let removal = tokio::task::spawn_blocking({
        let path = path.clone();
        move || remove_tree(&path)
    });
    removal.await.map_err(io::Error::other).flatten().map_err(failed)
}

fn unlock_below(top: &Path) {
    let mut folders = vec![top.to_owned()];
    while let Some(folder) = folders.pop() {
        unlock(&folder);
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        folders.extend(
            entries
                .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
                .map(|entry| entry.path()),
        );
    }
}

/// Gives the owner back full use of a folder.
pub(crate) fn unlock(folder: &Path) {
    if let Ok(metadata) = fs::symlink_metadata(folder)
        && metadata.is_dir()
        && metadata.permissions().mode() & 0o700 != 0o700
    {
        let _ = fs::set_permissions(folder, Permissions::from_mode(metadata.permissions().mode() | 0o700));
    }
}

/// The path with every link followed, or as it is if it leads nowhere.
pub fn real_path(path: PathBuf) -> PathBuf {
    path.canonicalize().unwrap_or(path)
}
