//! What can go wrong in the store.

use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("cannot open the store at {place}: {source}")]
    Open { place: String, source: sqlx::Error },
    #[error("the store failed: {0}")]
    Database(#[from] sqlx::Error),
    #[error("{}: {source}", path.display())]
    Io { path: PathBuf, source: io::Error },
    #[error("the store has format {found}, and this afk reads up to {known}; upgrade afk")]
    TooNew { found: i64, known: i64 },
    #[error("an entry of {stream} cannot be read or written: {source}")]
    Format { stream: String, source: serde_json::Error },
    #[error("another process has taken over {0}")]
    Fenced(String),
}

impl StoreError {
    pub(crate) fn io(path: &Path) -> impl Fn(io::Error) -> Self {
        move |source| Self::Io { path: path.to_owned(), source }
    }

    pub(crate) fn format(stream: &str) -> impl Fn(serde_json::Error) -> Self {
        move |source| Self::Format { stream: stream.to_owned(), source }
    }
}
