//! Telling git's own work on the project's settings, such as a stash or a change of branch, from an edit.

use std::path::PathBuf;

use afk_config::PROJECT_SETTINGS;

use super::git_config::run_git;

/// The versions of the settings file that were at the tip of a branch before any command ran.
pub(super) struct Committed {
    git: Option<PathBuf>,
    root: PathBuf,
    tips: Vec<String>,
}

impl Committed {
    pub(super) fn new(git: Option<PathBuf>, root: PathBuf) -> Self {
        let mut committed = Self { git, root, tips: Vec::new() };
        committed.tips = committed.ask(&["rev-parse", "--branches", "--remotes", "--tags"], b"");
        committed
    }

    /// Whether the file went from `before` to `after` by being checked out: it is now as HEAD has it, and that is
    /// a version that the agent did not make. It may only vanish if git can bring it back.
    pub(super) fn explains(&self, before: Option<&[u8]>, after: Option<&[u8]>) -> bool {
        let names = ["HEAD"].into_iter().chain(self.tips.iter().map(String::as_str));
        let requests: String = names.map(|name| format!("{name}:./{PROJECT_SETTINGS}\n")).collect();
        let versions = self.ask(&["cat-file", "--batch-check=%(objectname)"], requests.as_bytes());
        let Some((at_head, at_tips)) = versions.split_first() else { return false };

        let id = |bytes: &[u8]| self.ask(&["hash-object", "--stdin", "--no-filters"], bytes).concat();
        match (before, after) {
            (_, Some(after)) => id(after) == *at_head && at_tips.contains(at_head),
            (Some(before), None) => at_head.ends_with("missing") && at_tips.contains(&id(before)),
            (None, None) => false,
        }
    }

    /// None of these commands runs a program that the repository names.
    fn ask(&self, arguments: &[&str], input: &[u8]) -> Vec<String> {
        let output = self.git.as_ref().and_then(|git| run_git(git, &self.root, arguments, input));
        output.unwrap_or_default().lines().map(str::to_owned).collect()
    }
}
