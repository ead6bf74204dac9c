//! Copying a runtime's own record of a session into the store, and back.

use std::io::{self, Read, Seek};

use afk_config::Secrets;
use afk_protocol::{BlobId, SavedFile, SavedSession};
use afk_store::Blobs;
use afk_workspace::{Lodging, WorkspaceError};

use super::link::Link;

const PART_BYTES: usize = 256 << 10;

/// `None` if the runtime keeps no record that afk knows of, or one that holds a secret which cannot be masked.
pub(super) fn save(link: &Link, blobs: &Blobs, secrets: &Secrets) -> io::Result<Option<SavedSession>> {
    let Some((id, folder, endings)) = link.dialect.session() else { return Ok(None) };
    let is_wanted = |name: &str| endings.iter().any(|ending| name.ends_with(ending));
    let mut files = Vec::new();
    for (path, mut file) in link.lodging.files(folder, is_wanted)? {
        let is_clean = !holds_secret(&mut file, secrets)?;
        file.rewind()?;
        let parts = match is_clean {
            true => store(file, blobs)?,
            false if let Ok(text) = io::read_to_string(file) => store(secrets.mask(&text).as_bytes(), blobs)?,
            false => return Ok(None),
        };
        files.push(SavedFile { path, parts });
    }
    let (runtime, workspace) = (link.terms.runtime.clone(), link.workspaces.current().plan().workdir.clone());
    Ok((!files.is_empty()).then(|| SavedSession { runtime, id: id.to_owned(), workspace, files }))
}

fn holds_secret(mut content: impl Read, secrets: &Secrets) -> io::Result<bool> {
    // Two parts at a time, since a secret can lie across their border.
    let mut window = Vec::new();
    while content.by_ref().take(PART_BYTES as u64).read_to_end(&mut window)? > 0 {
        if secrets.occur_in(&window) {
            return Ok(true);
        }
        window.drain(..window.len().saturating_sub(PART_BYTES));
    }
    Ok(false)
}

fn store(mut content: impl Read, blobs: &Blobs) -> io::Result<Vec<BlobId>> {
    let (mut parts, mut part) = (Vec::new(), Vec::new());
    while content.by_ref().take(PART_BYTES as u64).read_to_end(&mut part)? > 0 {
        parts.push(blobs.put(&part).map_err(io::Error::other)?);
        part.clear();
    }
    Ok(parts)
}

pub(super) fn restore(saved: &SavedSession, blobs: &Blobs, lodging: &Lodging) -> Result<(), WorkspaceError> {
    for SavedFile { path, parts } in &saved.files {
        let parts = parts.iter().map(|part| blobs.get(part)).collect::<Result<Vec<_>, _>>();
        lodging.put(path, &parts.map_err(|error| WorkspaceError::Refused(error.to_string()))?.concat())?;
    }
    Ok(())
}
