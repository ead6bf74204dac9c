//! Reading and writing single files.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::{Component, Path, PathBuf};

use afk_protocol::ContentHash;

const MAX_FILE_BYTES: u64 = 16 << 20;
const MAX_LINKS: usize = 40;

/// Like `canonicalize`, for a path that need not exist and may end in a dangling link.
pub(super) fn resolve(path: &Path) -> io::Result<PathBuf> {
    let mut pending = path.to_owned();
    'links: for _ in 0..MAX_LINKS {
        let mut resolved = PathBuf::new();
        let mut components = pending.components();
        while let Some(component) = components.next() {
            match component {
                Component::ParentDir => drop(resolved.pop()),
                _ => resolved.push(component),
            }
            if let Ok(target) = fs::read_link(&resolved) {
                resolved.pop();
                pending = resolved.join(target).join(components.as_path());
                continue 'links;
            }
        }
        return Ok(resolved);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

/// The path was judged after it was resolved, so a link that has appeared since is not followed. A pipe is
/// opened without waiting, and then refused.
fn open(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    let file = options.read(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK).open(path)?;
    match file.metadata()? {
        metadata if metadata.is_dir() => Err(io::Error::other("it is a folder; list it with glob")),
        metadata if !metadata.is_file() => Err(io::Error::other("it is not a regular file")),
        _ => Ok(file),
    }
}

fn contents(file: &File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if file.metadata()?.len() > MAX_FILE_BYTES
        || file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_FILE_BYTES
    {
        return Err(io::Error::other(
            "it is larger than the limit of 16 MiB; use grep, or head and sed in bash",
        ));
    }
    Ok(bytes)
}

pub(super) fn read(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match open(path, &mut OpenOptions::new()) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        opened => contents(&opened?).map(Some),
    }
}

/// Writes in place, since replacing the file would lose its hard links, mode and attributes.
pub(super) fn write(path: &Path, content: &[u8], expected: Option<ContentHash>) -> io::Result<()> {
    if let (None, Some(folder)) = (&expected, path.parent()) {
        fs::create_dir_all(folder)?;
    }
    let file = open(path, OpenOptions::new().write(true).create_new(expected.is_none()))?;
    let before = contents(&file)?;
    if expected.is_some_and(|hash| hash != ContentHash::of(&before)) {
        return Err(io::Error::other("it changed a moment ago; read it again"));
    }
    // Nothing is truncated first, so on a full disk the old content still has its blocks to go back to.
    let put = |bytes: &[u8]| file.write_all_at(bytes, 0).and_then(|()| file.set_len(bytes.len() as u64));
    put(content).inspect_err(|_| drop(put(&before)))
}
