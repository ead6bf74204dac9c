//! Noticing that fewer tests ran than on the base, however that came about.
//!
//! Running the base's tests for every change would double the gate. So afk remembers how many each check ran on
//! each commit, and tries the base only if it has never been counted.

use std::collections::BTreeMap;

use afk_protocol::{CommitId, Finding, FindingKind, ProjectId, Proof};
use afk_store::StoreError;
use tokio_util::sync::CancellationToken;

use crate::{Breakdown, Coordinator, Run, Trial};

/// The tests that ran, by the command that ran them.
type Census = BTreeMap<String, u64>;

fn census(proof: &Proof) -> Census {
    let counted =
        proof.checks.iter().filter_map(|check| Some((check.command.clone(), check.tests.as_ref()?)));
    counted.map(|(command, tests)| (command, tests.passed + tests.failed)).collect()
}

impl Coordinator {
    /// `base` runs the tests on the base, and `proof` is of the change's `commit`.
    pub(crate) async fn missing_tests(
        &self,
        run: &Run,
        (commit, proof): (&CommitId, &Proof),
        base: &Trial<'_>,
        stop: &CancellationToken,
    ) -> Result<Vec<Finding>, Breakdown> {
        let (project, now) = (ProjectId::of(&run.spec.root), census(proof));
        let mut on_base = self.store.test_counts(&project, base.commit).await?;
        if now.keys().any(|command| !on_base.contains_key(command)) {
            let counted = census(&self.daemon.run_gate(base, stop).await?);
            if stop.is_cancelled() {
                return Ok(Vec::new());
            }
            self.store.set_test_counts(&project, base.commit, &counted).await?;
            on_base.extend(counted);
        }
        self.count_tests(&project, commit, proof).await?;
        let loss = |(command, count): (String, u64)| {
            let before = on_base.get(&command).filter(|before| count < **before)?;
            let detail = format!("it runs {count} of the {before} tests that it runs on the base");
            Some(Finding { kind: FindingKind::TestVanished, path: command, detail })
        };
        Ok(now.into_iter().filter_map(loss).collect())
    }

    /// For when the commit is a base.
    pub(crate) async fn count_tests(
        &self,
        project: &ProjectId,
        commit: &CommitId,
        proof: &Proof,
    ) -> Result<(), StoreError> {
        self.store.set_test_counts(project, commit, &census(proof)).await
    }
}
