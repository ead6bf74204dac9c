//! Reading a change for what a green gate cannot vouch for.
//!
//! Nothing here reads a file or runs a program. The caller brings the bytes, and runs the gate on the overlays.

mod change;
mod counts;
mod credentials;
mod definition;
mod paths;
mod risk;
#[cfg(test)]
mod samples;
mod suite;
mod syntax;

use std::collections::BTreeMap;

use afk_protocol::{Finding, Gate};

pub use change::Change;
pub use counts::count_tests;
pub use credentials::credentials;
pub use risk::{CI_PATHS, PathRules, RISKY_PATHS};

use definition::Reach;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Audit {
    /// Of the kinds `GateChanged`, `TestVanished` and `TestSkipped`.
    pub findings: Vec<Finding>,
    /// Laid over the candidate's tree, these give the base's versions of the tests, snapshots, fixtures and helpers
    /// that it changed or removed. Empty if tests were only added, moved, renamed or reformatted.
    pub base_tests: Vec<Overlay>,
    /// Laid over the base's tree, these add the candidate's new tests and what they need. Empty if there are none.
    pub new_tests: Vec<Overlay>,
    /// A file in a language that is not parsed counts as one test, named by its path.
    pub new_test_names: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Overlay {
    pub path: String,
    pub content: Content,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Content {
    /// The file as the other tree has it.
    Other,
    /// One tree's code with the other tree's tests. The path need not exist in the tree beneath.
    Spliced(Vec<u8>),
    Absent,
}

/// The base's files that [`audit`] needs in order to follow the gate's commands into scripts.
///
/// Call it again with what has been read until it names nothing. Enter a file that cannot be read as empty.
pub fn wanted(gate: &Gate, base_paths: &[String], read: &BTreeMap<String, String>) -> Vec<String> {
    const MOST_FILES: usize = 2_000;
    let paths = base_paths.iter().map(String::as_str).collect();
    let unread = Reach::trace(gate, &paths, read).unread;
    unread.into_iter().take(MOST_FILES.saturating_sub(read.len())).collect()
}

/// `base_files` holds what [`wanted`] named.
pub fn audit(changes: &[Change], gate: &Gate, base_files: &BTreeMap<String, String>) -> Audit {
    let paths = base_files.keys().map(String::as_str).collect();
    let reach = Reach::trace(gate, &paths, base_files);
    let mut audit = suite::compare(changes, &reach.selection());
    audit.findings.extend(definition::compare(changes, &reach));
    audit.findings.sort_by(|a, b| (a.kind, &a.path).cmp(&(b.kind, &b.path)));
    audit.findings.dedup();
    audit
}
