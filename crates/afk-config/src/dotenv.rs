//! A project's `.env` files. afk takes only providers' keys and base URLs from them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::file;

/// Stands in for `$` while parsing. The parser would expand `${NAME}` from this process's environment, and so let
/// a repository send any of the user's secrets as a key.
const DOLLAR: &str = "\u{e024}";

pub(crate) struct Variable {
    pub value: String,
    pub file: PathBuf,
}

#[derive(Default)]
pub(crate) struct Dotenv {
    pub variables: BTreeMap<String, Variable>,
    pub warnings: Vec<String>,
}

impl Dotenv {
    /// The first folder that sets a variable wins; within one file, the last line does, as in a shell.
    pub(crate) fn read(folders: &[&Path]) -> Self {
        let mut dotenv = Self::default();
        for (place, folder) in folders.iter().enumerate().rev() {
            let path = folder.join(".env");
            // `.env` is also a common name for a Python environment's folder.
            if path.is_file() && !folders[..place].contains(folder) {
                dotenv.add(path);
            }
        }
        dotenv
    }

    fn add(&mut self, path: PathBuf) {
        let text = match file::read(&path) {
            Ok(text) => text.replace('\r', "\n").replace('$', DOLLAR),
            Err(error) => return self.warnings.push(error.to_string()),
        };
        for item in dotenvy::from_read_iter(text.as_bytes()) {
            match item {
                Ok((name, value)) if value.trim().is_empty() => drop(self.variables.remove(&name)),
                Ok((name, value)) if is_ours(&name) && value.contains(DOLLAR) => {
                    self.warnings.push(format!(
                        "{}: {name} was skipped; afk does not expand variables",
                        path.display()
                    ));
                }
                Ok((name, value)) => {
                    self.variables.insert(
                        name,
                        Variable { value: value.trim().replace(DOLLAR, "$"), file: path.clone() },
                    );
                }
                // The file is mostly for other programs, so only a loss that matters to afk is reported.
                // The line itself may hold a key and is not shown.
                Err(dotenvy::Error::LineParse(line, _)) if is_ours(&line) => {
                    let problem =
                        "a key or base URL was skipped; look for an unclosed quote or an unquoted space";
                    self.warnings.push(format!("{}: {problem}", path.display()));
                }
                Err(_) => {}
            }
        }
    }
}

fn is_ours(text: &str) -> bool {
    text.contains("_API_KEY") || text.contains("_BASE_URL")
}
