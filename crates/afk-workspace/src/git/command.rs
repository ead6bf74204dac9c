//! The one place where a git command is built.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Output, Stdio};
use std::sync::Arc;

use afk_config::Config;
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

use crate::programs::host_path;
use crate::sandbox::without_provider_keys;
use crate::{WorkspaceError, host_program};

/// The first version with `merge-tree --write-tree`.
const OLDEST: (u32, u32) = (2, 38);

const SETTINGS: [&str; 8] = [
    // The hooks and the monitor of the user's repository may be files that an agent can edit.
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    // A submodule has a config of its own, which nobody guards.
    "submodule.recurse=false",
    // Checkouts borrow the mirror's objects, and upkeep would outlive afk in the background.
    "gc.auto=0",
    "maintenance.auto=false",
    // The mirror and the user's repository fetch from each other by path.
    "protocol.file.allow=always",
    // Large checkouts are written on every core.
    "checkout.workers=0",
    "checkout.thresholdForParallelism=1000",
];

/// The user's git variables that do not say which repository to use.
const KEPT_VARIABLES: [&str; 7] =
    ["GIT_ASKPASS", "GIT_SSH", "GIT_SSL_", "GIT_AUTHOR_", "GIT_COMMITTER_", "GIT_CONFIG_", "GIT_EXEC_PATH"];

#[derive(Clone)]
pub struct Git {
    program: PathBuf,
    env: Arc<BTreeMap<String, String>>,
    default_excludes: PathBuf,
}

impl Git {
    pub fn new(config: &Config) -> Result<Self, WorkspaceError> {
        let mut env = without_provider_keys(config);
        env.retain(|name, _| {
            !name.starts_with("GIT_") || KEPT_VARIABLES.iter().any(|kept| name.starts_with(kept))
        });
        env.insert("PATH".to_owned(), host_path(config).to_string_lossy().into_owned());
        Ok(Self {
            program: host_program("git", config)?,
            env: Arc::new(env),
            default_excludes: config.dirs.config.with_file_name("git").join("ignore"),
        })
    }

    /// The version, or an error if it is too old.
    pub async fn version(&self) -> Result<String, WorkspaceError> {
        let line = self.at(Path::new("/"), "version").line().await?;
        let version = line.trim_start_matches("git version ");
        let mut numbers = version.split('.').map(|number| number.parse().unwrap_or(0));
        if numbers.next().zip(numbers.next()) < Some(OLDEST) {
            let (major, minor) = OLDEST;
            return Err(WorkspaceError::Refused(format!(
                "git is version {version}, and afk needs {major}.{minor}"
            )));
        }
        Ok(version.to_owned())
    }

    /// Every setting that applies in `folder`, with the last of a key counting most.
    pub(crate) async fn settings(&self, folder: &Path) -> Result<Vec<(String, String)>, WorkspaceError> {
        let entries = self.at(folder, "config").args(["--null", "--list"]).fields().await?;
        let split = |entry: &String| {
            let (key, value) = entry.split_once('\n').unwrap_or((entry, "true"));
            (key.to_owned(), value.to_owned())
        };
        Ok(entries.iter().map(split).collect())
    }

    /// The ignore rules that the user has for all their repositories.
    pub(crate) async fn global_excludes(&self, folder: &Path) -> Result<String, WorkspaceError> {
        let named =
            self.at(folder, "config").args(["--global", "--includes", "--type=path", "core.excludesFile"]);
        let file =
            named.answer().await?.map_or_else(|| self.default_excludes.clone(), |path| text(&path).into());
        Ok(text(&std::fs::read(file).unwrap_or_default()))
    }

    /// A command with the user's own git config.
    pub(super) fn at(&self, folder: &Path, subcommand: &'static str) -> GitCommand {
        self.with(folder, subcommand, &[])
    }

    pub(super) fn with(&self, folder: &Path, subcommand: &'static str, settings: &[String]) -> GitCommand {
        let mut command = Command::new(&self.program);
        command.current_dir(folder).env_clear().envs(self.env.iter());
        // No prompt, no lock taken just to look, no path read as a pattern, and messages in one language.
        command.envs([
            ("GIT_TERMINAL_PROMPT", "0"),
            ("GIT_OPTIONAL_LOCKS", "0"),
            ("GIT_LITERAL_PATHSPECS", "1"),
            ("LC_ALL", "C"),
        ]);
        for setting in settings.iter().map(String::as_str).chain(SETTINGS) {
            command.args(["-c", setting]);
        }
        command.arg(subcommand);
        GitCommand { command, subcommand, input: Vec::new(), dies_with_afk: false }
    }
}

/// These ask nothing of anyone, end by themselves, and write only objects or an index of afk's own.
const HARMLESS: [&str; 10] = [
    "cat-file",
    "config",
    "diff-files",
    "diff-tree",
    "for-each-ref",
    "ls-files",
    "ls-tree",
    "symbolic-ref",
    "update-index",
    "write-tree",
];

pub(super) struct GitCommand {
    command: Command,
    subcommand: &'static str,
    input: Vec<u8>,
    dies_with_afk: bool,
}

impl GitCommand {
    pub(super) fn arg(mut self, argument: impl AsRef<OsStr>) -> Self {
        self.command.arg(argument);
        self
    }

    pub(super) fn args(mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(arguments);
        self
    }

    pub(super) fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub(super) fn input(self, input: impl Into<Vec<u8>>) -> Self {
        Self { input: input.into(), ..self }
    }

    /// Leaves out the user's config, whose filters and drivers an agent's `.gitattributes` could call on.
    pub(super) fn without_user_config(self) -> Self {
        self.env("GIT_CONFIG_GLOBAL", "/dev/null")
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_CONFIG_COUNT", "0")
    }

    /// For work on afk's own files, which a later process may start over. On SIGTERM git removes its locks.
    pub(super) fn dying_with_afk(self) -> Self {
        Self { dies_with_afk: true, ..self }
    }

    /// Takes git off the terminal. Ctrl+C then cannot stop it half way through the user's files, and a program
    /// that would ask for a passphrase fails instead of hanging.
    #[expect(unsafe_code, reason = "there is no safe way to start a session")]
    fn detach(&mut self) {
        // A step between fork and exec takes a real fork, whose cost grows with the memory of a busy hub.
        if HARMLESS.contains(&self.subcommand) && (self.dies_with_afk || self.subcommand != "update-index") {
            self.command.process_group(0);
            return;
        }
        let dies_with_afk = self.dies_with_afk;
        let between_fork_and_exec = move || {
            rustix::process::setsid()?;
            if dies_with_afk {
                #[cfg(target_os = "linux")]
                rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::TERM))?;
            }
            Ok(())
        };
        // SAFETY: the closure only makes system calls, and neither allocates nor locks.
        unsafe { self.command.pre_exec(between_fork_and_exec) };
    }

    /// Whatever the exit code.
    pub(super) async fn output(mut self) -> Result<Output, WorkspaceError> {
        self.detach();
        let failed = |error: std::io::Error| WorkspaceError::Git {
            command: self.subcommand.to_owned(),
            message: error.to_string(),
        };
        let mut child = self
            .command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(failed)?;
        let stdin = child.stdin.take();
        let feed = async {
            if let Some(mut stdin) = stdin {
                let _ = stdin.write_all(&self.input).await;
            }
        };
        tokio::join!(feed, child.wait_with_output()).1.map_err(failed)
    }

    /// The standard output, or `None` for the exit code 1 with which git's queries say no.
    pub(super) async fn answer(self) -> Result<Option<Vec<u8>>, WorkspaceError> {
        let subcommand = self.subcommand;
        let output = self.output().await?;
        match output.status.code() {
            Some(0) => Ok(Some(output.stdout)),
            Some(1) => Ok(None),
            _ => Err(failure(subcommand, &output)),
        }
    }

    pub(super) async fn bytes(self) -> Result<Vec<u8>, WorkspaceError> {
        let subcommand = self.subcommand;
        let output = self.output().await?;
        if output.status.success() { Ok(output.stdout) } else { Err(failure(subcommand, &output)) }
    }

    pub(super) async fn run(self) -> Result<(), WorkspaceError> {
        self.bytes().await.map(drop)
    }

    pub(super) async fn line(self) -> Result<String, WorkspaceError> {
        Ok(text(&self.bytes().await?))
    }

    /// The output of a command that was given `-z`.
    pub(super) async fn fields(self) -> Result<Vec<String>, WorkspaceError> {
        Ok(String::from_utf8_lossy(&self.bytes().await?).split_terminator('\0').map(str::to_owned).collect())
    }
}

pub(super) fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_end().to_owned()
}

pub(super) fn failure(subcommand: &str, output: &Output) -> WorkspaceError {
    let message = text(&output.stderr).trim_start_matches("fatal: ").to_owned();
    let message = if message.is_empty() { output.status.to_string() } else { message };
    WorkspaceError::Git { command: subcommand.to_owned(), message }
}
