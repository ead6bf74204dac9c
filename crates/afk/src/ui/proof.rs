//! A run's proof of work, for people.

use afk_line::{ProofOfWork, Run};
use afk_protocol::text::{cost, duration, one_line, plain, size, some_of, usage};
use afk_protocol::{Probe, Proof, RunId};

use super::report::{files, findings, headline, local_time, state, verdict};
use super::{field, out, style};

pub(crate) fn print(run: &Run, work: &ProofOfWork) {
    let mut sections = vec![format!("{} {}", state(run, work.run.active).bold(), headline(run))];
    let mut add = |title: &str, lines: Vec<String>| {
        if !lines.is_empty() {
            sections.push(format!("{}\n{}", style(title).bold(), lines.join("\n")));
        }
    };

    let mut change = vec![field("run", &run.id)];
    change.extend(work.run.reason.as_ref().map(|reason| field("reason", plain(reason))));
    if let Some(candidate) = run.candidate.as_ref().filter(|candidate| !candidate.files.is_empty()) {
        change.push(field(
            "commit",
            format!("{} on {}", style(&candidate.commit).yellow(), candidate.base.short()),
        ));
        change.push(field("message", plain(candidate.message.trim_end())));
        change.push(field("files", files(&candidate.files)));
    }
    add("The change", change);

    let unproven = || vec![field("checks", "they have not run on this change")];
    add("The gate", work.gate.as_ref().map_or_else(unproven, proof));
    let found = (!work.run.findings.is_empty()).then(|| field("found", findings(&work.run.findings)));
    let approved = work.approval.as_ref().map(|approval| {
        let (who, when) = (one_line(&approval.by, 80), local_time(approval.at));
        field("verdict", format!("approved by {who}, {when}, as {}", approval.commit.short()))
    });
    add("For a person", found.into_iter().chain(approved).collect());
    let outcomes = ["they still pass", "they fail with the change"];
    add("The base's versions of changed tests", probe(work.base_tests.as_ref(), outcomes));
    let outcomes = ["they pass there too, so they do not show the change", "they fail there, as they should"];
    add("New tests, on the base", probe(work.new_tests.as_ref(), outcomes));

    if let Some(landing) = &work.landing {
        let moved = format!(
            "{} from {} to {}",
            plain(&run.spec.destination()),
            landing.from.short(),
            landing.to.short()
        );
        let others: Vec<String> =
            landing.batch.iter().filter(|id| **id != run.id).map(RunId::to_string).collect();
        let mut lines = vec![field("moved", moved)];
        lines.extend((!others.is_empty()).then(|| field("with", some_of(&others))));
        let same = || vec![field("tree", "the very one that passed the gate")];
        lines.extend(landing.proof.as_ref().map_or_else(same, proof));
        add("The landing", lines);
    }
    let spent = format!("{}; {}", cost(run.spend.cost_usd), usage(&run.spend));
    let model = run.model.as_ref().filter(|_| run.spend.steps > 0).map(|model| field("model", plain(model)));
    add(
        "The cost",
        model.into_iter().chain([field("cost", spent), field("time", duration(run.time_ms))]).collect(),
    );
    out(sections.join("\n\n"));
}

fn proof(proof: &Proof) -> Vec<String> {
    let mut lines = vec![field("tree", &proof.tree)];
    lines.push(field("checks", proof.results().map(verdict).collect::<Vec<_>>().join("\n")));
    lines.extend(proof.retried.as_ref().map(|first| field("retried", verdict(first))));
    if !proof.evidence.is_empty() {
        let rows = proof
            .evidence
            .iter()
            .map(|file| format!("{} {}", one_line(&file.path, 100), style(size(file.bytes)).dim()));
        let hint = style("`afk proof --save FOLDER` writes them out").dim().to_string();
        lines.push(field("shows", rows.chain([hint]).collect::<Vec<_>>().join("\n")));
    }
    lines
}

fn probe(probe: Option<&Probe>, [green, red]: [&str; 2]) -> Vec<String> {
    let Some(Probe { subjects, proof: seen }) = probe else { return Vec::new() };
    let outcome = if seen.is_green() { green } else { red };
    [vec![field("tests", one_line(&some_of(subjects), 300)), field("outcome", outcome)], proof(seen)].concat()
}
