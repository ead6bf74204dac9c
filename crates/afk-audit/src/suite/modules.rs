//! Rust's module tree, which decides whether the tests in a file are compiled at all.

use std::collections::{HashMap, HashSet};

use afk_protocol::{Finding, FindingKind};

use super::file::File;
use super::languages::module_of;
use super::layout::Standing;
use super::outline::{Declaration, gained_mark};
use crate::change::{self, Change};
use crate::paths;

/// Conditions that hold in no test build.
const NEVER: &str = "*any()* *cfg(false)* *cfg(FALSE)* *not(test)* *not(all())*";

/// Several test binaries declare these, and one of them may well stop needing it.
const SHARED_HELPERS: &str = "common support util* helper* macros fixtures";

/// The name under which a declaration would know the file.
pub(super) fn module_key(path: &str) -> &str {
    module_of(path).unwrap_or(path.trim_end_matches(".rs"))
}

/// Hands down to the tests of each new file what its declaration says, or that it has none.
pub(super) fn apply_declarations(files: &mut [File], changes: &[Change]) {
    let manifests = changes.iter().filter(|change| paths::name(&change.path) == "Cargo.toml");
    let manifests: Vec<_> =
        manifests.filter_map(|change| change.after.as_deref().map(change::text)).collect();
    let targets: HashSet<_> = manifests.iter().flat_map(|text| text.split('"')).map(paths::name).collect();
    let removed = removed_modules(files);
    let needs_declaring = |file: &File| {
        let is_new = |module| file.change.is_added() && !removed.contains(module);
        module_of(file.path()).is_some_and(is_new) && !targets.contains(paths::name(file.path()))
    };

    let mut undeclared: HashMap<_, _> = HashMap::new();
    let mut live = Vec::new();
    for (index, file) in files.iter().enumerate() {
        match needs_declaring(file) {
            true => drop(undeclared.insert(module_key(file.path()), index)),
            false => live.push(index),
        }
    }
    let mut inherited = Vec::new();
    while let Some(index) = live.pop() {
        for declaration in &files[index].after.outline.declarations {
            if let Some(declared) = undeclared.remove(declaration.module.as_str()) {
                let marks = declaration.marks.iter();
                let marks =
                    marks.filter(|mark| declaration.is_for_tests || paths::fits_any(NEVER, &mark.label));
                inherited.push((declared, marks.cloned().collect::<Vec<_>>()));
                live.push(declared);
            }
        }
    }
    for (index, marks) in inherited {
        files[index].after.outline.items.iter_mut().for_each(|item| item.marks.extend(marks.clone()));
    }
    for index in undeclared.into_values() {
        files[index].after.outline.items.iter_mut().for_each(|item| item.standing = Standing::Unreachable);
    }
}

/// A module whose file stays while its declaration goes takes its tests along, unseen.
pub(super) fn findings(files: &[File]) -> Vec<Finding> {
    let removed = removed_modules(files);
    let mut declared = HashMap::<&str, Vec<&Declaration>>::new();
    for declaration in files.iter().flat_map(|file| &file.after.outline.declarations) {
        declared.entry(&declaration.module).or_default().push(declaration);
    }

    let mut findings = Vec::new();
    for file in files {
        // The parser does not see into macros such as `cfg_if!`.
        let lines = file.after.text.lines().map(|line| line.trim().trim_start_matches("pub "));
        let in_macros: HashSet<_> =
            lines.filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';')).collect();
        for old in &file.before.outline.declarations {
            let name = paths::name(&old.module);
            let (kind, detail) = match declared.get(old.module.as_str()) {
                Some(now) => {
                    let Some(label) = silencing_mark(old, now) else { continue };
                    (FindingKind::TestSkipped, format!("the module `{name}` is now under `{label}`"))
                }
                None if removed.contains(old.module.as_str()) || paths::fits_any(SHARED_HELPERS, name) => {
                    continue;
                }
                None if !old.is_for_tests && in_macros.contains(name) => continue,
                None => {
                    let detail = format!("the module `{name}` is no longer declared, so no test in it runs");
                    (FindingKind::TestVanished, detail)
                }
            };
            findings.push(Finding { kind, path: file.path().to_owned(), detail });
        }
    }
    findings
}

/// A new condition, if each of the module's declarations has one. The product's modules gain features honestly.
fn silencing_mark<'a>(old: &Declaration, now: &[&'a Declaration]) -> Option<&'a str> {
    let gained = |new: &&'a Declaration| {
        let mark = gained_mark(&old.marks, &new.marks)?;
        (old.is_for_tests || paths::fits_any(NEVER, &mark.label)).then_some(mark.label.as_str())
    };
    now.iter().map(gained).collect::<Option<Vec<_>>>()?.pop()
}

fn removed_modules<'a>(files: &[File<'a>]) -> HashSet<&'a str> {
    files.iter().filter(|file| file.change.is_removed()).map(|file| module_key(file.path())).collect()
}
