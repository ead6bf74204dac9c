//! Large output, stored once under its hash.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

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
        // One that is there already is made young again, so that it is not collected before an event names it.
        if File::open(&path).and_then(|file| file.set_modified(SystemTime::now())).is_err() {
            write_whole(&path, bytes).map_err(StoreError::io(&path))?;
        }
        Ok(id)
    }

    pub fn get(&self, id: &BlobId) -> Result<Vec<u8>, StoreError> {
        let path = self.path(id);
        fs::read(&path).map_err(StoreError::io(&path))
    }

    /// Every file in the folder, with the id that its name gives.
    pub fn files(&self) -> impl Iterator<Item = (BlobId, PathBuf)> {
        let entries = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten();
        let files = entries(&self.folder).flat_map(move |shard| entries(&shard.path()));
        files.map(|file| (BlobId::new(file.file_name().to_string_lossy()), file.path()))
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
