//! What can be wrong with settings and credentials.

use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error("HOME is not set to an absolute path, so afk cannot find its settings")]
    NoHome,
    #[error("{}: {source}", path.display())]
    Io { path: PathBuf, source: io::Error },
    #[error("{}: {problem}", path.display())]
    Invalid { path: PathBuf, problem: String },
    #[error("`{key}` is not a setting{}", suggest(nearest))]
    UnknownKey { key: String, nearest: Option<String> },
    #[error("{0}")]
    BadValue(String),
    #[error("there is no provider named `{0}`")]
    UnknownProvider(String),
    #[error("there is no runtime named `{0}`")]
    UnknownRuntime(String),
    #[error("no API key for {provider}")]
    NoKey { provider: String },
    #[error("this project sends {provider} requests to {url}, and you have not trusted that")]
    UntrustedUrl { provider: String, url: String },
}

fn suggest(nearest: &Option<String>) -> String {
    nearest.as_ref().map(|key| format!("; did you mean `{key}`?")).unwrap_or_default()
}

impl ConfigError {
    pub(crate) fn io(path: &Path) -> impl Fn(io::Error) -> Self {
        move |source| Self::Io { path: path.to_owned(), source }
    }

    pub(crate) fn invalid(path: &Path, problem: impl ToString) -> Self {
        Self::Invalid { path: path.to_owned(), problem: problem.to_string() }
    }
}
