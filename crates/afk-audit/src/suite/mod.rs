//! What a change does to the project's tests.

mod anchors;
mod file;
mod impact;
mod languages;
mod layout;
mod modules;
mod outline;
mod overlays;
mod pairing;
mod splice;
#[cfg(test)]
mod tests;

use afk_protocol::{Finding, FindingKind};

use crate::{Audit, Change};
use file::File;
use layout::Standing;
use outline::{Kind, gained_mark};
use overlays::Overlays;
use pairing::{Pairing, Placed};

pub(crate) use layout::{Role, Selection, role};

pub(crate) fn compare(changes: &[Change], selection: &Selection) -> Audit {
    let mut files: Vec<_> = changes.iter().filter_map(|change| File::read(change, selection)).collect();
    files.sort_by_key(File::path);
    modules::apply_declarations(&mut files, changes);
    let pairing = Pairing::of(&files);

    let mut findings = lost_tests(&files, &pairing, selection);
    findings.extend(modules::findings(&files));
    let impacts = impact::assess(&files, &pairing, &mut findings);
    let overlays = Overlays { changes, files: &files, impacts: &impacts, pairing: &pairing };

    let runs = |test: &&Placed| test.item.kind == Kind::Test && test.item.standing > Standing::Unreachable;
    let name = |test: &Placed| match &files[test.file] {
        file if file.is_whole => file.path().to_owned(),
        _ => test.item.full_name(),
    };
    let new_test_names: Vec<_> = pairing.new.iter().filter(runs).map(name).collect();
    let new_tests = if new_test_names.is_empty() { Vec::new() } else { overlays.new_tests() };
    Audit { findings, base_tests: overlays.base_tests(), new_tests, new_test_names }
}

fn lost_tests(files: &[File], pairing: &Pairing, selection: &Selection) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut report = |kind, test: &Placed, what: &str| {
        let file = &files[test.file];
        let subject = match file.is_whole {
            true => "the test file".to_owned(),
            false => format!("the test `{}`", test.item.full_name()),
        };
        findings.push(Finding { kind, path: file.path().to_owned(), detail: format!("{subject} {what}") });
    };
    let ran = |test: &Placed| test.item.kind == Kind::Test && test.item.standing > Standing::Unreachable;
    for test in pairing.gone.iter().filter(|test| ran(test)) {
        report(FindingKind::TestVanished, test, "is gone");
    }
    for (old, now) in pairing.pairs.iter().filter(|(old, _)| ran(old)) {
        let (from, to) = (files[old.file].path(), files[now.file].path());
        let left_selection = from != to && selection.names(from) && !selection.names(to);
        if now.item.standing < old.item.standing || left_selection {
            let what = match from == to {
                true => "is no longer collected".to_owned(),
                false => format!("moved to {to}, where it is not collected"),
            };
            report(FindingKind::TestVanished, old, &what);
        } else if let Some(mark) = gained_mark(&old.item.marks, &now.item.marks) {
            report(FindingKind::TestSkipped, now, &format!("is now skipped or excused by `{}`", mark.label));
        }
    }
    for file in files.iter().filter(|file| file.after.outline.focused > file.before.outline.focused) {
        let detail = "a new `only` keeps other tests from running".to_owned();
        findings.push(Finding { kind: FindingKind::TestSkipped, path: file.path().to_owned(), detail });
    }
    findings
}
