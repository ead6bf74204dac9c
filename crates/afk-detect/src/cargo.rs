//! Commands for Cargo packages and workspaces.

use toml::Table;

use crate::{
    ci::Ci,
    folder::Folder,
    layout::{Ecosystem, Layout},
    plan::{Plan, Stage},
};

/// Rust keeps tests inside its sources, so only reading them shows that there are none. A larger package is
/// taken to have some.
const MAX_SOURCES: usize = 12;

pub(crate) fn wanted(folder: Folder<'_>) -> Vec<&str> {
    let mut names = vec!["Cargo.toml"];
    if folder.is_root() || folder.has("Cargo.lock") {
        names.extend(few_sources(folder).unwrap_or_default());
    }
    names
}

pub(crate) fn propose<'a>(layout: &Layout<'a>, ci: &Ci, plan: &mut Plan<'a>) {
    for folder in layout.projects(Ecosystem::Cargo, plan, |_, inner| !inner.has("Cargo.lock")) {
        if let Some(manifest) = plan.or_say(folder.toml::<Table>("Cargo.toml")) {
            project(folder, &manifest, ci, plan);
        }
    }
}

fn project<'a>(folder: Folder<'a>, manifest: &Table, ci: &Ci, plan: &mut Plan<'a>) {
    let (locked, source) =
        if folder.has("Cargo.lock") { (" --locked", "Cargo.lock") } else { ("", "Cargo.toml") };
    let workspace = manifest.get("workspace");
    let scope = format!("{}{locked}", if workspace.is_some() { " --workspace" } else { "" });
    let as_in_ci = |tool, flag| if ci.passes(tool, &[flag]) { format!(" {flag}") } else { String::new() };

    plan.note(folder, format!("Cargo, from {source}"));
    plan.add(folder, Stage::Install, format!("cargo fetch{locked}"));
    plan.add(folder, Stage::Build, format!("cargo build{scope}"));

    if folder.has_any(&["rustfmt.toml", ".rustfmt.toml"]) || ci.runs("cargo fmt") {
        match ci.passes("cargo fmt", &["+nightly"]) {
            true => plan.add(folder, Stage::Format, "cargo +nightly fmt --all --check"),
            false => plan.add(folder, Stage::Format, "cargo fmt --all --check"),
        }
    }

    let lints = [manifest.get("lints"), workspace.and_then(|workspace| workspace.get("lints"))];
    let has_lints = lints.iter().flatten().any(|lints| lints.get("clippy").is_some());
    let in_ci = ci.runs("cargo clippy") || ci.uses_action("clippy");
    if has_lints || in_ci || folder.has_any(&["clippy.toml", ".clippy.toml"]) {
        let flags = as_in_ci("cargo clippy", "--all-targets") + &as_in_ci("cargo clippy", "--all-features");
        // A project that lives with warnings would fail from the start.
        let is_strict = ci.passes("cargo clippy", &["warnings", "-Dwarnings", "--deny=warnings"]);
        let deny = if is_strict { " -- -D warnings" } else { "" };
        plan.add(folder, Stage::Lint, format!("cargo clippy{scope}{flags}{deny}"));
    }

    if may_have_tests(folder) {
        let features = as_in_ci("cargo test", "--all-features");
        plan.add(folder, Stage::Test, format!("cargo test{scope}{features}"));
    } else {
        plan.note(folder, "`cargo test` left out: no tests found");
    }
}

fn few_sources(folder: Folder<'_>) -> Option<Vec<&str>> {
    let sources: Vec<_> =
        folder.descendants().filter(|path| path.ends_with(".rs")).take(MAX_SOURCES + 1).collect();
    (sources.len() <= MAX_SOURCES).then_some(sources)
}

fn may_have_tests(folder: Folder) -> bool {
    let marks = ["test]", "::test(", "(test)", "```", "#[doc = include_str!", "#![doc = include_str!"];
    let may_hold_tests = |path: &&str| {
        path.starts_with("tests/")
            || folder.text(path).is_none_or(|text| marks.iter().any(|mark| text.contains(mark)))
    };
    few_sources(folder).is_none_or(|sources| sources.iter().any(may_hold_tests))
}
