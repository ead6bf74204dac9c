//! Noticing that fewer tests ran than on the base, however that came about.
//!
//! Running the base's tests for every change would double the gate. So afk remembers how many each check last ran, and
//! tries the base only when a change runs fewer than that, or nothing is known.

use std::collections::BTreeMap;

use afk_protocol::{Finding, FindingKind, ProjectId, Proof};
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
    /// `base` runs the tests on the base, and `proof` is the change's.
    pub(crate) async fn missing_tests(
        &self,
        run: &Run,
        proof: &Proof,
        base: &Trial<'_>,
        stop: &CancellationToken,
    ) -> Result<Vec<Finding>, Breakdown> {
        let (project, now) = (ProjectId::of(&run.spec.root), census(proof));
        let (known, mut on_base) = (self.store.test_counts(&project).await?, Census::new());
        if now.iter().any(|(command, count)| known.get(command).is_none_or(|last| last > count)) {
            on_base = census(&self.daemon.run_gate(base, stop).await?);
        }
        if stop.is_cancelled() {
            return Ok(Vec::new());
        }

        let mut findings = Vec::new();
        for (command, count) in now {
            let before = on_base.get(&command).copied().unwrap_or(0);
            if count < before {
                let detail = format!("it runs {count} of the {before} tests that it runs on the base");
                findings.push(Finding { kind: FindingKind::TestVanished, path: command.clone(), detail });
            }
            self.store.set_test_count(&project, &command, count.max(before)).await?;
        }
        Ok(findings)
    }
}
