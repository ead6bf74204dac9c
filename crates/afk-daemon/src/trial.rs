//! One run of a gate, on a clean checkout.

use std::path::Path;
use std::time::Duration;

use afk_config::Role;
use afk_line::{MESSAGE_HOOK, Trial};
use afk_protocol::{CheckResult, Delta, Gate, Proof};
use afk_workspace::git::{Checkout, Drift};
use afk_workspace::shell;
use tokio_util::sync::CancellationToken;

use crate::gate::{Stint, argv};
use crate::{DaemonError, LocalDaemon, evidence};

/// Stages the commit again, on a branch of its own: hooks often refuse any commit to the main one.
const STAGE: &str = "set -e; git update-ref refs/heads/afk-change refs/afk/base^
git symbolic-ref HEAD refs/heads/afk-change";
/// A hook that would have changed the commit has not accepted it.
const PRE_COMMIT: &str = r#"
git -c core.hooksPath="$0" hook run --ignore-missing pre-commit
git diff --cached --exit-code refs/afk/base || { echo "The pre-commit hook wants the changes above."; exit 1; }"#;
const COMMIT_MSG: &str = r#"
git log -1 --format=%B refs/afk/base > .git/COMMIT_EDITMSG
git -c core.hooksPath="$0" hook run --ignore-missing commit-msg -- .git/COMMIT_EDITMSG"#;
/// Each one's file, its name in the proof, and the script that runs it.
const HOOKS: [(&str, &str, &str); 2] =
    [("pre-commit", "your pre-commit hook", PRE_COMMIT), ("commit-msg", MESSAGE_HOOK, COMMIT_MSG)];

impl LocalDaemon {
    /// If `stop` is cancelled, the proof is of no use.
    pub(crate) async fn try_gate(
        &self,
        trial: &Trial<'_>,
        stop: &CancellationToken,
    ) -> Result<Proof, DaemonError> {
        self.require_current_trust()?;
        let (repository, mirror) = self.repositories()?;
        let mut proof = Proof::of(mirror.tree_of(trial.commit).await?);
        let Some(taken) = stop.run_until_cancelled(self.take_gates_berth(trial.is_alone)).await else {
            return Ok(proof);
        };
        let (berth, leases) = taken?;
        let (checkout, time) = (self.checkout(&mirror, &berth), Duration::from_millis(trial.time_ms));
        let [installing, checking] = [Role::Install, Role::Gate].map(|role| Stint {
            daemon: self,
            workspace: self.workspace(&checkout, &berth, role),
            time,
            audience: &trial.audience,
        });
        if let Some(purpose) = &trial.purpose {
            checking.show(Delta::GateStarted { purpose });
        }
        checkout.fill(trial.branch, trial.commit, None, &recipe(trial.gate)).await?;
        checkout.furnish(&repository, trial.commit.as_str()).await?;
        let hooks = if trial.runs_hooks { repository.commit_hooks().await? } else { None };
        let hooks = hooks.map(|folder| checkout.add_hooks(&repository, &folder)).transpose()?;

        let run_all = async {
            proof.preparation = installing.prepare(&trial.gate.install).await?;
            if proof.failure().is_none() {
                checkout.mark_installed(&recipe(trial.gate))?;
                proof.preparation.extend(checking.prepare(&trial.gate.build).await?);
            }
            if proof.failure().is_none() {
                proof.checks = check(&checking, &checkout, trial.gate, hooks.as_deref()).await?;
            }
            Ok::<(), DaemonError>(())
        };
        let outcome = stop.run_until_cancelled(run_all).await;
        tokio::join!(installing.workspace.close(), checking.workspace.close());
        outcome.transpose()?;

        if trial.keeps_evidence {
            proof.evidence =
                evidence::collect(checkout.root(), (&mirror, trial.commit), self.store.blobs()).await?;
        }
        for lease in leases {
            lease.release().await?;
        }
        Ok(proof)
    }
}

pub(crate) fn recipe(gate: &Gate) -> String {
    gate.install.iter().map(|command| format!("{command}\n")).collect()
}

/// Runs the checks until one fails, and last the commit hooks in the folder `hooks`.
async fn check(
    stint: &Stint<'_>,
    checkout: &Checkout<'_>,
    gate: &Gate,
    hooks: Option<&Path>,
) -> Result<Vec<CheckResult>, DaemonError> {
    let mut commands: Vec<_> =
        gate.all_checks().map(|check| (check.to_string(), argv(check), true)).collect();
    if let Some(folder) = hooks.filter(|_| gate.has_checks()) {
        for (_, name, script) in
            HOOKS.iter().filter(|(file, ..)| checkout.root().join(folder).join(file).exists())
        {
            let argv =
                [shell(&format!("{STAGE}{script}")), vec![folder.to_string_lossy().into_owned()]].concat();
            commands.push(((*name).to_owned(), argv, false));
        }
    }

    // A check such as `eslint --fix` must not mend the tree for the next one: it is the commit that lands.
    let is_prepared = commands.len() > 1 && !(gate.install.is_empty() && gate.build.is_empty());
    let prepared = if is_prepared { checkout.drift().await? } else { Drift::default() };
    let mut results: Vec<CheckResult> = Vec::new();
    for (name, argv, is_check) in commands {
        match results.last() {
            Some(last) if !last.has_passed() => break,
            Some(_) => {
                if let Some(drift) = checkout.drift().await?.since(&prepared) {
                    stint.workspace.close().await;
                    checkout.revert(drift).await?;
                }
            }
            None => {}
        }
        results.push(stint.run(&name, argv, is_check).await?);
    }
    Ok(results)
}
