//! Reading a project's files. The project is untrusted and the text goes to a model, so links are no way out of it.

use std::cell::Cell;
use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use crate::WorkflowError;

const MAX_BYTES: u64 = 256 * 1024;
/// A small file can name a large one thousands of times.
const MAX_TOTAL_BYTES: u64 = 16 * 1024 * 1024;

pub(super) struct Files {
    pub root: PathBuf,
    outside: Vec<PathBuf>,
    bytes_read: Cell<u64>,
}

impl Files {
    pub(super) fn new(root: &Path, outside: &[PathBuf]) -> Self {
        // A relative path would be taken from the current directory, which is no business of this crate.
        let real = |path: PathBuf| fs::canonicalize(&path).unwrap_or(path);
        let root = real(root.to_owned());
        let outside = outside.iter().map(|folder| real(root.join(folder))).collect();
        Self { root, outside, bytes_read: Cell::new(0) }
    }

    /// Where the path leads, if it is allowed to lead there.
    pub(super) fn resolve(&self, path: &Path) -> Result<PathBuf, WorkflowError> {
        let real = fs::canonicalize(path).map_err(|error| match error.kind() {
            ErrorKind::NotFound => self.refusal(path, "it does not exist"),
            _ => self.refusal(path, error),
        })?;
        let mut allowed = std::iter::once(&self.root).chain(&self.outside);
        let Some(inner) = allowed.find_map(|folder| real.strip_prefix(folder).ok()) else {
            return Err(
                self.refusal(path, "it lies outside the project and the folders that you have allowed")
            );
        };
        // Some file systems ignore case.
        if inner.iter().any(|part| part.eq_ignore_ascii_case(".git")) {
            return Err(self.refusal(path, "it lies in `.git`"));
        }
        if is_env_file(path) || is_env_file(&real) {
            return Err(self.refusal(path, "a `.env` file may hold secrets"));
        }
        Ok(real)
    }

    pub(super) fn read(&self, path: &Path) -> Result<String, WorkflowError> {
        let real = self.resolve(path)?;
        // Opening a pipe would wait for a writer.
        if !real.is_file() {
            return Err(self.refusal(path, "it is not a regular file"));
        }
        let mut bytes = Vec::new();
        let size = File::open(&real).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes));
        let size = size.map_err(|error| self.refusal(path, error))? as u64;
        if size > MAX_BYTES {
            return Err(self.refusal(path, "it is larger than 256 KiB"));
        }
        self.bytes_read.update(|total| total + size);
        if self.bytes_read.get() > MAX_TOTAL_BYTES {
            return Err(self.refusal(path, "plugins, prompts and skills come to more than 16 MiB"));
        }
        Ok(decode(&bytes))
    }

    /// Relative to the project if it is inside, since an agent works in a copy of the project.
    pub(super) fn shown<'a>(&self, path: &'a Path) -> &'a Path {
        match path.strip_prefix(&self.root) {
            Ok(inner) if inner.as_os_str().is_empty() => Path::new("."),
            Ok(inner) => inner,
            Err(_) => path,
        }
    }

    fn refusal(&self, path: &Path, cause: impl ToString) -> WorkflowError {
        WorkflowError::File { path: self.shown(path).to_owned(), cause: cause.to_string() }
    }
}

fn is_env_file(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().to_ascii_lowercase().starts_with(".env"))
}

/// A byte order mark overrules UTF-8.
pub(super) fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n")
}

/// A broken link counts, so that it is reported rather than passed over.
pub(super) fn is_present(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}
