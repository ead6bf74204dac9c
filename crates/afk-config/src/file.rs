//! Reading and changing small files that several processes share.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::ConfigError;

const MAX_BYTES: u64 = 1 << 20;

/// The file's text, which is empty if there is no such file.
pub(crate) fn read(path: &Path) -> Result<String, ConfigError> {
    match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(String::new()),
        // A repository can hold a link to a device or a pipe, and reading that would never end.
        Ok(metadata) if !metadata.is_file() => return Err(ConfigError::invalid(path, "not a regular file")),
        _ => {}
    }
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
        .map_err(ConfigError::io(path))?;
    decode(path, &bytes)
}

pub(crate) fn decode(path: &Path, bytes: &[u8]) -> Result<String, ConfigError> {
    if bytes.len() as u64 > MAX_BYTES {
        return Err(ConfigError::invalid(path, "larger than the limit of 1 MiB"));
    }
    Ok(encoding_rs::UTF_8.decode(bytes).0.into_owned())
}

/// Replaces the file's text with `change` of it. Other processes see the old file or the new, and their own
/// changes wait their turn. A new file is readable by its owner only.
pub(crate) fn update(
    path: &Path,
    change: impl FnOnce(&str) -> Result<String, ConfigError>,
) -> Result<(), ConfigError> {
    // Writing through a link keeps it, for people whose settings live in a dotfiles repository.
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let folder = target.parent().unwrap_or(Path::new("/"));
    let failed = ConfigError::io(path);

    DirBuilder::new().recursive(true).mode(0o700).create(folder).map_err(&failed)?;
    // The folder is what is locked, since the file itself is replaced.
    let lock = File::open(folder).map_err(&failed)?;
    lock.lock().map_err(&failed)?;

    let text = change(&read(path)?)?;
    replace(&target, folder, &text).and_then(|()| lock.sync_all()).map_err(failed)
}

fn replace(target: &Path, folder: &Path, text: &str) -> io::Result<()> {
    let mut new = tempfile::NamedTempFile::new_in(folder)?;
    if let Ok(old) = fs::metadata(target) {
        new.as_file().set_permissions(old.permissions())?;
    }
    new.write_all(text.as_bytes())?;
    new.as_file().sync_all()?;
    new.persist(target)?;
    Ok(())
}

/// Reads a JSON file that afk itself writes.
pub(crate) fn read_json<T: DeserializeOwned + Default>(path: &Path) -> Result<T, ConfigError> {
    parse_json(path, &read(path)?)
}

pub(crate) fn update_json<T: DeserializeOwned + Serialize + Default>(
    path: &Path,
    change: impl FnOnce(&mut T),
) -> Result<(), ConfigError> {
    update(path, |text| {
        let mut value = parse_json(path, text)?;
        change(&mut value);
        let text = serde_json::to_string_pretty(&value).map_err(|error| ConfigError::invalid(path, error))?;
        Ok(text + "\n")
    })
}

fn parse_json<T: DeserializeOwned + Default>(path: &Path, text: &str) -> Result<T, ConfigError> {
    if text.trim().is_empty() {
        return Ok(T::default());
    }
    // serde's own message can quote a value, which here may be a key.
    serde_json::from_str(text).map_err(|error| {
        let (line, column) = (error.line(), error.column());
        ConfigError::invalid(
            path,
            format!("not in afk's format at line {line}, column {column}; fix or delete it"),
        )
    })
}
