//! Telling an honest change to a repository's git config from one that could name a program.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::PathBuf;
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

    /// Only git's own parser is sure to read a config as git does.
    fn entries(&self, config: &[u8]) -> Option<BTreeSet<String>> {
        let (reader, mut writer) = std::io::pipe().ok()?;
        let mut git = Command::new(self.git.as_ref()?);
        git.args(["config", "--file", "-", "--no-includes", "--null", "--list"]).current_dir("/");
        let child = git.stdin(reader).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
        drop(git);
        let output = std::thread::scope(|scope| {
            scope.spawn(move || writer.write_all(config));
            child.wait_with_output()
        });
        let listing = output.ok().filter(|output| output.status.success())?.stdout;
        Some(String::from_utf8_lossy(&listing).split_terminator('\0').map(str::to_owned).collect())
    }
}

fn generalise(key: &str) -> String {
    match key.split_once('.').and_then(|(section, rest)| Some((section, rest.rsplit_once('.')?.1))) {
        Some((section, name)) => format!("{section}.*.{name}"),
        None => key.to_owned(),
    }
}
