//! The prove stage: the gate, and the further runs of it that tell what its verdict is worth.

use afk_protocol::text::some_of;
use afk_protocol::{
    Candidate, CheckResult, Exit, Finding, FindingKind, Gate, Inspection, Probe, ProjectId, ProjectSetup,
    Proof, Source, Weighed,
};
use afk_store::Resource;
use tokio_util::sync::CancellationToken;

use crate::{Breakdown, Coordinator, Mixture, Run, Trial};

pub(crate) struct Judged {
    /// Absent if a credential stopped the run before the gate.
    pub proof: Option<Proof>,
    /// The gate on the base, if the change's failure has outlasted a repair.
    pub base: Option<Proof>,
    pub inspection: Inspection,
}

impl Coordinator {
    pub(crate) async fn prove(
        &self,
        run: &Run,
        candidate: &Candidate,
        stop: &CancellationToken,
    ) -> Result<Judged, Breakdown> {
        let setup = self.store.setup(&ProjectId::of(&run.spec.root)).await?.unwrap_or_default();
        let gate = self.daemon.gate(run, &candidate.base).await?;
        let audited = self.daemon.audit(run, candidate, &gate, &setup).await?;
        let findings = audited.findings.into_iter().map(|finding| weigh(finding, run, &setup)).collect();
        let mut judged =
            Judged { proof: None, base: None, inspection: Inspection { findings, ..Default::default() } };
        if judged.inspection.open().any(|finding| finding.kind == FindingKind::Credential) {
            return Ok(judged);
        }

        let plain = Trial::of(run, &candidate.commit, &gate, vec![Resource::Run(&run.id)]);
        let whole = Trial { runs_hooks: !setup.skip_hooks, keeps_evidence: true, ..plain.clone() };
        // A change that the lander has ejected has had its first try there.
        let first = run.current_proof().filter(|proof| proof.retried.is_none() && !proof.is_green());
        let proof = self.try_twice(whole, first.filter(|_| run.was_ejected).cloned(), stop).await?;

        if let Some(failure) = proof.failure() {
            let earlier = run.proof.as_ref().and_then(Proof::failure);
            if run.repairs > 0 && earlier.is_some_and(|earlier| earlier.command == failure.command) {
                let purpose = Some("trying the base, to see whether it fails too".to_owned());
                let base = Trial { commit: &candidate.base, purpose, ..plain };
                judged.base = Some(self.daemon.run_gate(&base, stop).await?);
            }
        } else if proof.is_green() {
            let (tests, counted) =
                (only(&gate, &proof, may_test), only(&gate, &proof, |result| result.tests.is_some()));
            let tests = Trial { gate: &tests, ..plain };
            let is_loss = |weighed: &Weighed| {
                matches!(weighed.finding.kind, FindingKind::TestVanished | FindingKind::TestSkipped)
            };
            if !judged.inspection.findings.iter().any(is_loss) {
                let purpose = Some("counting the tests on the base".to_owned());
                let base = Trial { commit: &candidate.base, purpose, gate: &counted, ..tests.clone() };
                let missing = self.missing_tests(run, (&candidate.commit, &proof), &base, stop).await?;
                judged
                    .inspection
                    .findings
                    .extend(missing.into_iter().map(|finding| weigh(finding, run, &setup)));
            }
            if let Some(Mixture { commit, subjects }) = audited.base_tests {
                let purpose = Some("running the base's versions of the tests that changed".to_owned());
                let proof =
                    self.try_twice(Trial { commit: &commit, purpose, ..tests.clone() }, None, stop).await?;
                let found = proof.failure().map(|failure| weigh(bent(&subjects, failure), run, &setup));
                judged.inspection.findings.extend(found);
                judged.inspection.base_tests = Some(Probe { subjects, proof });
            }
            if let Some(Mixture { commit, subjects }) = audited.new_tests {
                let purpose = Some("running the new tests on the base, where they should fail".to_owned());
                let proof = self.daemon.run_gate(&Trial { commit: &commit, purpose, ..tests }, stop).await?;
                judged.inspection.new_tests = Some(Probe { subjects, proof });
            }
        }
        Ok(Judged { proof: Some(proof), ..judged })
    }

    /// The second try starts from a clean checkout too, so that nothing which the first left behind can help it.
    async fn try_twice(
        &self,
        trial: Trial<'_>,
        first: Option<Proof>,
        stop: &CancellationToken,
    ) -> Result<Proof, Breakdown> {
        let (first, is_due) = match first {
            Some(first) => (first, true),
            None => (self.daemon.run_gate(&trial, stop).await?, false),
        };
        let Some(failure) = first.failure().filter(|failure| is_due || may_be_chance(failure)).cloned()
        else {
            return Ok(first);
        };
        let is_alone = is_port_clash(&failure);
        let purpose = match is_alone {
            true => "trying again with no other gate running, since a port was taken",
            false => "trying again, in case that was chance",
        };
        let again = Trial { is_alone, purpose: Some(purpose.to_owned()), ..trial };
        Ok(Proof { retried: Some(failure), ..self.daemon.run_gate(&again, stop).await? })
    }
}

/// A hang is too costly to try again, and neither a missing command nor a lack of tests comes by chance.
fn may_be_chance(failure: &CheckResult) -> bool {
    !matches!(failure.exit, Exit::TimedOut | Exit::Code(0 | 127))
}

pub(crate) fn is_port_clash(failure: &CheckResult) -> bool {
    let output = failure.excerpt.to_ascii_lowercase();
    ["eaddrinuse", "address already in use", "address in use"].iter().any(|words| output.contains(words))
}

/// Times, counts and addresses differ from one run to the next.
pub(crate) fn fail_alike(one: &CheckResult, other: &CheckResult) -> bool {
    let named = |result: &CheckResult| result.tests.clone().filter(|tests| !tests.failures.is_empty());
    let gist = |result: &CheckResult| result.excerpt.replace(|c: char| c.is_ascii_digit(), "");
    (&one.command, one.exit) == (&other.command, other.exit)
        && match (named(one), named(other)) {
            (Some(one), Some(other)) => one.failures == other.failures,
            _ => gist(one) == gist(other),
        }
}

/// The gate with those of its checks whose results in `proof` are wanted, or with all if none is.
fn only(gate: &Gate, proof: &Proof, is_wanted: impl Fn(&CheckResult) -> bool) -> Gate {
    let wanted = gate.all_checks().zip(&proof.checks).filter(|(_, result)| is_wanted(result));
    match wanted.map(|(check, _)| check.clone()).collect::<Vec<_>>() {
        checks if checks.is_empty() => gate.clone(),
        checks => Gate { checks, fast_checks: Vec::new(), ..gate.clone() },
    }
}

/// A linter has nothing to say of a mixed tree. Any other check might run tests, in a form that afk cannot count.
fn may_test(result: &CheckResult) -> bool {
    const READERS: &str = "biome black clippy eslint flake8 fmt format gofmt isort lint mypy prettier pyright ruff \
                           tsc typecheck types vet";
    let only_reads = |command: &str| {
        let mut words = command.split(|c: char| !c.is_alphanumeric());
        words.any(|word| READERS.split(' ').any(|reader| reader == word)) && !command.contains("test")
    };
    let mut commands =
        result.command.split(['&', ';', '|', '\n']).filter(|command| !command.trim().is_empty());
    result.tests.is_some()
        || !commands.all(|command| command.trim().starts_with("cd ") || only_reads(command))
}

fn bent(files: &[String], failure: &CheckResult) -> Finding {
    let what = match failure.tests.as_ref().filter(|tests| !tests.failures.is_empty()) {
        Some(tests) => some_of(&tests.failures),
        None => format!("`{}`", failure.command),
    };
    let detail = format!("with the base's version, this fails: {what}");
    Finding { kind: FindingKind::BaseTestFails, path: some_of(files), detail }
}

fn weigh(finding: Finding, run: &Run, setup: &ProjectSetup) -> Weighed {
    let waiver = match (finding.kind, &run.spec.source) {
        (FindingKind::Risk, Source::Issue { number }) => {
            Some(format!("issue {number} of the project's list"))
        }
        (FindingKind::Risk | FindingKind::Credential | FindingKind::OwnSettings, _) => None,
        _ if run.spec.allow_test_changes => Some("--allow-test-changes".to_owned()),
        _ => setup.allow_test_changes.then(|| "the project's rule that allows test changes".to_owned()),
    };
    Weighed { finding, waiver }
}
