//! Telling an honest change to a repository's git config from one that could name a program.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// Settings that everyday git commands write. `*` stands for any subsection. Keys are as git prints them.
const HARMLESS: &[&str] = &[
    "blame.ignorerevsfile",
    "branch.*.description",
    "branch.*.merge",
    "branch.*.pushremote",
    "branch.*.rebase",
    "branch.*.remote",
    "branch.*.vscode-merge-base",
    "core.autocrlf",
    "core.bare",
    "core.eol",
    "core.filemode",
    "core.ignorecase",
    "core.logallrefupdates",
    "core.precomposeunicode",
    "core.repositoryformatversion",
    "core.sparsecheckout",
    "core.sparsecheckoutcone",
    "core.symlinks",
    "extensions.objectformat",
    "extensions.worktreeconfig",
    "fetch.prune",
    "init.defaultbranch",
    "lfs.repositoryformatversion",
    "merge.conflictstyle",
    "pull.ff",
    "pull.rebase",
    "push.autosetupremote",
    "push.default",
    "remote.*.fetch",
    "remote.*.tagopt",
    "remote.*.url",
    "rerere.enabled",
    "submodule.*.active",
    "submodule.*.branch",
    "submodule.*.url",
    "user.email",
    "user.name",
];

pub(super) struct Judge {
    pub git: Option<PathBuf>,
    /// The project kept its hooks in `.husky` before the agent came.
    pub uses_husky: bool,
}

impl Judge {
    pub(super) fn allows(&self, before: &[u8], after: &[u8], is_main_repository: bool) -> bool {
        let Some((before, after)) = self.entries(before).zip(self.entries(after)) else {
            return false;
        };
        before.symmetric_difference(&after).all(|entry| {
            let (key, value) = entry.split_once('\n').unwrap_or((entry, ""));
            match key {
                "core.hookspath" => self.uses_husky && matches!(value, ".husky" | ".husky/_"),
                "core.worktree" => !is_main_repository,
                // A remote of the form `helper::address` runs the helper.
                _ => HARMLESS.contains(&generalise(key).as_str()) && !value.contains("::"),
            }
        })
    }

    /// The files that a config includes, as it names them.
    pub(super) fn includes(&self, config: &[u8]) -> Vec<PathBuf> {
        let mentions = String::from_utf8_lossy(config).to_lowercase().contains("[include");
        let entries = mentions.then(|| self.entries(config)).flatten().unwrap_or_default();
        let pairs = entries.iter().filter_map(|entry| entry.split_once('\n'));
        pairs
            .filter(|(key, _)| key.starts_with("include") && key.ends_with(".path"))
            .map(|(_, path)| path.into())
            .collect()
    }

    /// Only git's own parser is sure to read a config as git does.
    fn entries(&self, config: &[u8]) -> Option<BTreeSet<String>> {
        let arguments = ["config", "--file", "-", "--no-includes", "--null", "--list"];
        let listing = run_git(self.git.as_ref()?, Path::new("/"), &arguments, config)?;
        Some(listing.split_terminator('\0').map(str::to_owned).collect())
    }
}

/// Git's output, if it succeeds.
pub(super) fn run_git(git: &Path, folder: &Path, arguments: &[&str], input: &[u8]) -> Option<String> {
    let mut command = Command::new(git);
    // The user's own config is out of view here, and a missing object must not be fetched.
    command
        .env("GIT_CONFIG_GLOBAL", "/dev/null")
        .env("GIT_NO_LAZY_FETCH", "1")
        .args(arguments)
        .current_dir(folder);
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
    let mut stdin = child.stdin.take()?;
    let output = std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output()
    });
    output
        .ok()
        .filter(|output| output.status.success())
        .map(|output| String::from_utf8_lossy(&output.stdout).into_owned())
}

fn generalise(key: &str) -> String {
    match key.split_once('.').and_then(|(section, rest)| Some((section, rest.rsplit_once('.')?.1))) {
        Some((section, name)) => format!("{section}.*.{name}"),
        None => key.to_owned(),
    }
}
