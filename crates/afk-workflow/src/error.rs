//! Why a workflow cannot be read or followed.

use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum WorkflowError {
    #[error("cannot read {}: {cause}", path.display())]
    File { path: PathBuf, cause: String },
    #[error("plugin `{name}`: {cause}")]
    Plugin { name: String, cause: String },
    #[error("there is no {kind} `{name}`; {hint}")]
    Unknown { kind: &'static str, name: String, hint: String },
    #[error("workflow `{workflow}`: {cause}")]
    Invalid { workflow: String, cause: String },
    #[error("the program of workflow `{workflow}` {cause}")]
    Program { workflow: String, cause: String },
}

impl WorkflowError {
    pub(crate) fn unknown<'a>(
        kind: &'static str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        Self::Unknown { kind, name: name.to_owned(), hint: hint(name, known) }
    }
}

/// The name that was probably meant, or else those that there are.
pub(crate) fn hint<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let distances = known.iter().map(|other| (strsim::damerau_levenshtein(name, other), other));
    match distances.min() {
        None => "none is defined".to_owned(),
        Some((distance, nearest)) if distance <= 2 && distance * 2 < name.len() => {
            format!("did you mean `{nearest}`?")
        }
        Some(_) => {
            let shown: Vec<String> = known.iter().take(12).map(|name| format!("`{name}`")).collect();
            let more = if known.len() > shown.len() { " and more" } else { "" };
            format!("choose from {}{more}", shown.join(", "))
        }
    }
}
