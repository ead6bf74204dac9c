//! Why the daemon could not do what it was asked.

use std::path::PathBuf;

use afk_config::ConfigError;
use afk_llm::ModelError;
use afk_protocol::{Branch, RunId, SessionId};
use afk_store::StoreError;
use afk_workspace::WorkspaceError;

#[derive(Debug, thiserror::Error)]
pub enum DaemonError {
    #[error(transparent)]
    Config(#[from] ConfigError),
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Workspace(#[from] WorkspaceError),

    #[error(transparent)]
    Workflow(#[from] afk_workflow::WorkflowError),
    #[error(transparent)]
    Runtime(afk_session::AccessError),

    #[error("this project has no session to continue")]
    NothingToContinue,
    #[error("there is no session `{0}`")]
    UnknownSession(String),

    #[error("`{0}` could mean more than one session")]
    AmbiguousSession(String),

    #[error("that session is open in another process, and waits for the person there; nothing was sent")]
    SessionInHand,

    /// Something that a person asked for cannot be done. The text says why, and what to do instead.
    #[error("{0}")]
    Refused(String),
    #[error("the session {0} is open, so nothing was deleted")]
    SessionOpen(SessionId),
    #[error("that session belongs to run {0}")]
    SessionOfRun(RunId),
    #[error("that session belongs to another project, at {}", .0.display())]
    SessionElsewhere(PathBuf),

    #[error("{} is not in a git repository", .0.display())]
    NotARepository(PathBuf),
    #[error("this repository has no commit to start from")]
    NoCommits,
    #[error("there is no branch named {0}")]
    UnknownBranch(Branch),
    #[error("afk cannot ship in this repository: {0}")]
    Unsupported(&'static str),
    #[error("there are no checks, so nothing could prove the change")]
    NoChecks { are_uncommitted: bool },
    #[error(
        "there are no checks, so nothing could prove the change; run `afk init`, or name one, as in \
         /ship --check \"npm test\""
    )]
    NoChecksForShip,
    #[error("a check, build or install command is empty")]
    BlankCommand,
    #[error("your git config signs commits, and signing does not work: {0}")]
    CannotSign(WorkspaceError),
    #[error("the sandbox is off, and the repository's commands are not trusted; see `afk trust`")]
    UntrustedGate,
    #[error("the project's settings have changed since you trusted them ({0}); see `afk trust`")]
    TrustLapsed(String),
    #[error("the branch {0} already exists, at another commit")]
    BranchTaken(Branch),
}

impl DaemonError {
    pub(crate) fn refused(reason: impl ToString) -> Self {
        Self::Refused(reason.to_string())
    }
}
