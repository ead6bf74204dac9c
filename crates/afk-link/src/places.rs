//! The projects on a machine, and what starting work in one would mean.

use std::path::{Path, PathBuf};

use afk_protocol::{Branch, Gate, Observer, ProjectId, ProjectSetup, Proof};
use afk_store::{KnownProject, Outlay};
use async_trait::async_trait;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{AgentDefaults, Outcome};

#[async_trait]
pub trait Places {
    fn home(&self) -> PathBuf;

    async fn projects(&self) -> Outcome<Vec<KnownProject>>;

    async fn forget_project(&self, id: &ProjectId) -> Outcome<()>;

    async fn spending(&self, since: Timestamp) -> Outcome<Vec<Outlay>>;

    /// A relative path starts at the folder that the daemon was started for.
    async fn folders(&self, path: &Path) -> Outcome<Folders>;

    /// Changes nothing.
    async fn setup(&self, path: &Path) -> Outcome<Setup>;

    /// What the line knows of a repository.
    async fn project_facts(&self, path: &Path) -> Outcome<ProjectFacts>;

    async fn save_setup(&self, path: &Path, setup: &ProjectSetup) -> Outcome<()>;

    /// Runs the gate that a run would get with these commands stored, on the base.
    async fn try_on_base(&self, path: &Path, gate: Gate, observer: Observer) -> Outcome<Proof>;

    /// Refused unless `seen` is exactly what waits for trust.
    async fn trust(&self, path: &Path, seen: Vec<Untrusted>) -> Outcome<()>;
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Folders {
    pub path: String,
    pub parent: Option<String>,
    pub folders: Vec<Folder>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Folder {
    pub name: String,
    pub path: String,
    pub is_repository: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Setup {
    pub project_id: ProjectId,
    pub root: String,
    pub workdir: String,
    pub name: String,
    pub is_repository: bool,
    /// Where a run lands unless it is told otherwise.
    pub branch: Option<Branch>,
    pub branches: Vec<Branch>,
    /// Such as `origin/fix`, as they were last fetched. Finished work can be shipped from these too.
    pub remote_branches: Vec<Branch>,
    /// The gate, as that branch, the project's setup or the user's settings have it.
    pub install: Vec<String>,
    pub checks: Vec<String>,
    #[serde(flatten)]
    pub agent: AgentDefaults,
    /// The project's own comes first.
    pub workflows: Vec<WorkflowOffer>,
    pub untrusted: Vec<Untrusted>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct WorkflowOffer {
    pub name: String,
    pub description: String,
}

/// A setting that the project asks for, and does not get until it is trusted.
#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Untrusted {
    pub key: String,
    pub value: Value,
    /// The different value that was trusted before.
    pub was: Option<Value>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProjectFacts {
    /// Where a run lands unless it is told otherwise. The files below are read from there.
    pub branch: Branch,
    /// Absent until a person has confirmed one.
    pub setup: Option<ProjectSetup>,
    pub proposal: Proposal,
    /// The commands in the repository's own settings, which overrule the stored ones part by part.
    pub committed: Gate,
    pub default_risky_paths: Vec<&'static str>,
    pub remotes: Vec<String>,
    pub has_hooks: bool,
    pub instructions: Option<Instructions>,
    /// The names of the variables that the sandbox settings hand to commands.
    pub granted_variables: Vec<String>,
    /// The ignored files that `.worktreeinclude` copies into each checkout.
    pub included_files: Vec<String>,
}

impl ProjectFacts {
    /// The stored setup, with the proposal for what that lacks. `None` if it would still have no checks.
    pub fn proposed_setup(&self) -> Option<ProjectSetup> {
        let stored = self.setup.clone().unwrap_or_default();
        let gate = stored.gate.clone().or(self.proposal.gate.clone());
        gate.has_checks().then_some(ProjectSetup { gate, ..stored })
    }
}

/// Commands that the repository's files suggest.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Proposal {
    pub gate: Gate,
    pub reasons: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Instructions {
    pub path: String,
    pub text: String,
}
