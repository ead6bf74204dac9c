//! What can go wrong with a process, a sandbox or git.

use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum WorkspaceError {
    #[error("no sandbox is available, so afk will not run commands ({0})")]
    NoSandbox(String),
    #[error("{0} is not installed, or not on PATH")]
    MissingProgram(&'static str),
    #[error("the process that runs this workspace's commands ended{0}")]
    Gone(String),
    /// The request was understood and could not be carried out.
    #[error("{0}")]
    Refused(String),
    #[error("{}: {source}", path.display())]
    Io { path: PathBuf, source: io::Error },
    #[error("git {command} failed: {message}")]
    Git { command: String, message: String },
}

impl WorkspaceError {
    pub(crate) fn io(path: &Path) -> impl Fn(io::Error) -> Self {
        move |source| Self::Io { path: path.to_owned(), source }
    }
}
