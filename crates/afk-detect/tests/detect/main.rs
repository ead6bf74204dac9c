//! Proposals for small made-up repositories, through the crate's public functions.

mod layout;
mod native;
mod node;
mod python;

use afk_detect::{Proposal, propose, wanted};

type Files<'a> = &'a [(&'a str, &'a str)];

/// Hands over only what `wanted` asks for, as the real caller does.
fn detect(files: Files) -> Proposal {
    let paths: Vec<String> = files.iter().map(|(path, _)| path.to_string()).collect();
    let wanted = wanted(&paths);
    let texts = files.iter().map(|(path, text)| (path.to_string(), text.to_string()));
    propose(&paths, &texts.filter(|(path, _)| wanted.contains(path)).collect())
}

fn lines(commands: &[afk_protocol::Check]) -> Vec<String> {
    commands.iter().map(ToString::to_string).collect()
}

#[track_caller]
fn assert_gate(files: Files, install: &[&str], build: &[&str], checks: &[&str]) {
    let proposal = detect(files);
    assert_eq!(lines(&proposal.gate.install), install, "{files:?}");
    assert_eq!(lines(&proposal.gate.build), build, "{files:?}");
    assert_checks(files, checks);
}

/// The case must also hold with the line ends of Windows.
#[track_caller]
fn assert_checks(files: Files, checks: &[&str]) {
    let proposal = detect(files);
    assert_eq!(lines(&proposal.gate.checks), checks, "{files:?}: {:?}", proposal.reasons);
    assert!(proposal.gate.fast_checks.is_empty());

    let texts: Vec<String> = files.iter().map(|(_, text)| text.replace('\n', "\r\n")).collect();
    let crlf: Vec<_> = files.iter().zip(&texts).map(|((path, _), text)| (*path, text.as_str())).collect();
    assert_eq!(detect(&crlf).gate, proposal.gate, "with CRLF");
}

#[track_caller]
fn assert_reason(files: Files, part: &str) {
    let reasons = detect(files).reasons;
    assert!(reasons.iter().any(|reason| reason.contains(part)), "no {part:?} in {reasons:?}");
}

fn workflow(commands: &[&str]) -> String {
    let steps: String = commands.iter().map(|command| format!("      - run: {command}\n")).collect();
    format!("on: push\njobs:\n  all:\n    steps:\n{steps}")
}

const CI: &str = ".github/workflows/ci.yml";
