//! A project's setup: what is detected, what is stored, and trying it on the base.

use afk_audit::{CI_PATHS, PathRules, RISKY_PATHS};
use afk_config::{PROJECT_SETTINGS, Role};
use afk_line::Trial;
use afk_link::{Instructions, ProjectFacts, Proposal};
use afk_protocol::{Branch, CommitId, Gate, ProjectSetup, Proof};
use tokio_util::sync::CancellationToken;

use crate::auditing::risk_rules;
use crate::gate::committed_gate;
use crate::{DaemonError, LocalDaemon};

const INSTRUCTIONS: [&str; 2] = ["AGENTS.md", "CLAUDE.md"];
const LONGEST_ISSUE: usize = 64 << 10;
const MOST_RULES: usize = 1_000;

impl LocalDaemon {
    /// As the branch has it, by default the one that runs land on.
    pub async fn project_facts(&self, branch: Option<Branch>) -> Result<ProjectFacts, DaemonError> {
        let (repository, mirror) = self.repositories()?;
        let (branch, base) = self.base(branch, None).await?;
        let paths = mirror.paths(&base).await?;
        let wanted = afk_detect::wanted(&paths).into_iter().chain(INSTRUCTIONS.map(str::to_owned)).collect();
        let files = mirror.texts(&base, wanted).await?;
        let afk_detect::Proposal { gate, reasons } = afk_detect::propose(&paths, &files);

        let instructions =
            |path: &str| Some(Instructions { path: path.to_owned(), text: files.get(path)?.clone() });
        let sandbox = &self.config.settings.runtime.sandbox;
        let mut variables: Vec<String> =
            Role::ALL.into_iter().flat_map(|role| sandbox.grants(role).env).collect();
        variables.sort();
        variables.dedup();
        let included = repository.included_files().await?;
        let committed = committed_gate(branch.as_str(), mirror.read(&base, PROJECT_SETTINGS).await?)?;
        Ok(ProjectFacts {
            committed,
            branch,
            setup: self.store.setup(&self.config.project.id).await?,
            proposal: Proposal { gate, reasons },
            default_risky_paths: [RISKY_PATHS, CI_PATHS].concat(),
            remotes: repository.remotes().await?,
            has_hooks: repository.commit_hooks().await?.is_some(),
            instructions: INSTRUCTIONS.into_iter().find_map(instructions),
            granted_variables: variables,
            included_files: included.iter().map(|path| path.display().to_string()).collect(),
        })
    }

    pub async fn save_setup(&self, setup: &ProjectSetup) -> Result<(), DaemonError> {
        require_commands(&setup.gate)?;
        if setup.risky_paths.len() + setup.credential_paths.len() > MOST_RULES {
            return Err(DaemonError::refused(format!("a setup can hold {MOST_RULES} patterns")));
        }
        risk_rules(setup, false)?;
        PathRules::new(&setup.credential_paths).map_err(DaemonError::Refused)?;
        self.require_repository()?;
        self.require_remote(setup.remote.as_deref()).await?;
        self.store.add_project(&self.config.project.root).await?;
        Ok(self.store.set_setup(&self.config.project.id, setup).await?)
    }

    /// An issue's text as it may be stored.
    pub fn screen_issue(&self, text: &str) -> Result<String, DaemonError> {
        match text.trim() {
            "" => Err(DaemonError::refused("the issue's text is empty")),
            text if text.len() > LONGEST_ISSUE => Err(DaemonError::refused("an issue's text can be 64 KiB")),
            text => Ok(self.config.secrets().mask(text).replace('\0', "")),
        }
    }

    /// Runs the gate that a run would get if `gate` were stored, on the branch that runs land on.
    pub async fn try_on_base(
        &self,
        gate: Gate,
        stop: &CancellationToken,
    ) -> Result<(CommitId, Proof), DaemonError> {
        require_commands(&gate)?;
        let remote = self.store.setup(&self.config.project.id).await?.and_then(|setup| setup.remote);
        let ((_, mirror), (branch, base)) = (self.repositories()?, self.base(None, remote.as_deref()).await?);
        let committed = committed_gate(branch.as_str(), mirror.read(&base, PROJECT_SETTINGS).await?)?;
        if !self.config.may_run(&committed) {
            return Err(DaemonError::UntrustedGate);
        }
        let gate = committed.or(gate).or(self.config.user_gate.clone());
        let trial = Trial::new(&branch, &base, &gate, self.config.settings.limits.check_time.millis());
        let proof = self.try_gate(&trial, stop).await?;
        Ok((base, proof))
    }
}

pub(crate) fn require_commands(gate: &Gate) -> Result<(), DaemonError> {
    if gate.has_blank() { Err(DaemonError::BlankCommand) } else { Ok(()) }
}
