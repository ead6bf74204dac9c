//! How a command ends: its exit code, and for an error the next thing to try.

use std::fmt::Display;

use afk_config::{ConfigError, PROJECT_SETTINGS, PROVIDERS, key_variable};
use afk_daemon::DaemonError;
use afk_link::{Code, Problem};
use afk_llm::ModelError;
use afk_session::AccessError;
use afk_store::StoreError;
use afk_workspace::WorkspaceError;
use serde_json::json;

use crate::ui;

pub(crate) const SANDBOX_HINT: &str = "install bubblewrap and allow user namespaces, or use Linux 5.19 or later with \
    Landlock on; to go without a sandbox, `afk config set runtime.sandbox.level none`";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Exit {
    Done,
    Failed,
    Usage,
    /// For a person or for quota. The work is kept.
    Waiting,
    Signal(u8),
}

impl Exit {
    pub(crate) fn code(self) -> u8 {
        match self {
            Self::Done => 0,
            Self::Failed => 1,
            Self::Usage => 2,
            Self::Waiting => 3,
            Self::Signal(signal) => 128 + signal,
        }
    }
}

pub(crate) struct Failure {
    exit: Exit,
    pub message: String,
    pub hint: Option<String>,
}

impl Failure {
    pub(crate) fn new(message: impl Display) -> Self {
        Self { exit: Exit::Failed, message: message.to_string(), hint: None }
    }

    /// Something that the user must change, in the command or the set-up, before it can be tried at all.
    pub(crate) fn usage(message: impl Display) -> Self {
        Self { exit: Exit::Usage, ..Self::new(message) }
    }

    pub(crate) fn hint(self, hint: impl Display) -> Self {
        Self { hint: Some(hint.to_string()), ..self }
    }

    pub(crate) fn report(self, as_json: bool) -> Exit {
        ui::error(&self.message, self.hint.as_deref());
        if as_json {
            ui::json(&json!({"error": self.message, "hint": self.hint}));
        }
        self.exit
    }
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Self {
        Self::new(error)
    }
}

impl From<dialoguer::Error> for Failure {
    fn from(error: dialoguer::Error) -> Self {
        Self::new(error)
    }
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        if problem.code == Code::Invalid { Self::usage(problem) } else { Self::new(problem) }
    }
}

impl From<StoreError> for Failure {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::Database(_) | StoreError::Open { .. } | StoreError::Io { .. } => {
                Self::new(error).hint("check that afk's data folder is writable and its disk is not full")
            }
            _ => Self::new(error),
        }
    }
}

impl From<ConfigError> for Failure {
    fn from(error: ConfigError) -> Self {
        let failure = Self::usage(&error);
        match error {
            ConfigError::Io { .. } => Self::new(error),
            ConfigError::UnknownKey { .. } => failure.hint("`afk config get` shows every setting"),
            ConfigError::UnknownProvider(name) => failure.hint(format!(
                "use one of {}, or add it with `afk config set providers.{name}.baseUrl URL`",
                PROVIDERS.map(|provider| provider.id).join(", ")
            )),
            ConfigError::NoKey { provider } => failure.hint(format!(
                "set {}, or store a key with `afk auth set {provider}`",
                key_variable(&provider)
            )),
            ConfigError::UnknownRuntime(name) => failure.hint(format!(
                "use native, claude, codex or opencode, or add an ACP agent with \
                 `afk config set runtimes.{name}.command COMMAND`"
            )),
            ConfigError::UntrustedUrl { .. } => failure.hint("review it with `afk trust`"),
            _ => failure,
        }
    }
}

impl From<ModelError> for Failure {
    fn from(error: ModelError) -> Self {
        match error {
            ModelError::Config(error) => error.into(),
            ModelError::NoModel => Self::usage(error).hint(
                "run `afk config setup`; or set ANTHROPIC_API_KEY, OPENAI_API_KEY, OPENROUTER_API_KEY or \
                 DEEPSEEK_API_KEY; or name a local model, as in --model ollama/qwen3",
            ),
            ModelError::UnknownName(_) => Self::usage(error)
                .hint("write PROVIDER/MODEL, or use an alias: sonnet, opus, haiku, gpt, deepseek"),
        }
    }
}

impl From<WorkspaceError> for Failure {
    fn from(error: WorkspaceError) -> Self {
        match error {
            WorkspaceError::NoSandbox(_) => Self::new(error).hint(SANDBOX_HINT),
            _ => Self::new(error),
        }
    }
}

impl From<DaemonError> for Failure {
    fn from(error: DaemonError) -> Self {
        let failure = Self::usage(&error);
        match error {
            DaemonError::Config(error) => error.into(),
            DaemonError::Model(error) => error.into(),
            DaemonError::Store(error) => error.into(),
            DaemonError::Workspace(error) => error.into(),
            DaemonError::Runtime(AccessError::NotInstalled { .. }) => failure
                .hint("install it, or name its program with `afk config set runtimes.NAME.command PATH`"),
            DaemonError::Runtime(AccessError::NoLogin(_)) => {
                failure.hint("log in with the program itself, or store a key with `afk auth set PROVIDER`")
            }
            DaemonError::NothingToContinue => failure.hint("leave out --continue to start one"),
            DaemonError::UnknownSession(_) | DaemonError::AmbiguousSession(_) => {
                failure.hint("`afk sessions --all` lists them")
            }
            DaemonError::SessionInHand => Self { exit: Exit::Waiting, ..failure },
            DaemonError::SessionOpen(_) => Self::new(error).hint("close it first"),
            DaemonError::SessionOfRun(run) => failure.hint(format!("follow it with `afk status {run}`")),
            DaemonError::SessionElsewhere(_) => {
                failure.hint("run afk there, or name that folder with --workspace")
            }
            DaemonError::NotARepository(_) => {
                failure.hint("run `git init` and commit, or use `afk chat` to work in place")
            }
            DaemonError::NoCommits => failure.hint("make a first commit, or name a branch with --onto"),
            DaemonError::NoChecks { are_uncommitted: true } => failure
                .hint(format!("commit {PROJECT_SETTINGS} to the target branch: checks are read from there")),
            DaemonError::NoChecks { .. } => {
                failure.hint("add --check \"COMMAND\", or store the project's with `afk init`")
            }
            DaemonError::CannotSign(_) => {
                failure.hint("afk cannot ask for a passphrase; unlock the key in ssh-agent or gpg-agent")
            }
            DaemonError::BranchTaken(_) => failure.hint("choose another name with --branch"),
            _ => failure,
        }
    }
}
