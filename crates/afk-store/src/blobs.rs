//! Large output, stored once under its hash.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use afk_protocol::BlobId;

use crate::StoreError;

#[derive(Clone)]
pub struct Blobs {
    folder: PathBuf,
}

impl Blobs {
    pub(crate) fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    pub fn put(&self, bytes: &[u8]) -> Result<BlobId, StoreError> {
        let id = BlobId::new(blake3::hash(bytes).to_hex().as_str());
        let path = self.path(&id);
        if !path.exists() {
            write_whole(&path, bytes).map_err(StoreError::io(&path))?;
        }
        Ok(id)
    }

    pub fn get(&self, id: &BlobId) -> Result<Vec<u8>, StoreError> {
        let path = self.path(id);
        fs::read(&path).map_err(StoreError::io(&path))
    }

    fn path(&self, id: &BlobId) -> PathBuf {
        let name: String = id.as_str().chars().filter(char::is_ascii_hexdigit).collect();
        self.folder.join(name.get(..2).unwrap_or_default()).join(&name)
    }
}

fn write_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    file.persist(path)?;
    Ok(())
}
