//! Commands for Swift packages, and the linters that they share with Xcode projects.

use crate::{
    ci::Ci,
    folder::Folder,
    layout::{Ecosystem, Layout},
    plan::{Plan, Stage},
};

pub(crate) fn propose<'a>(layout: &Layout<'a>, ci: &Ci, plan: &mut Plan<'a>) {
    for folder in layout.projects(Ecosystem::Swift, plan, |_, _| true) {
        let is_of_app = |app: Folder| app.holds(folder) && !app.has("Package.swift");
        if layout.folders(Ecosystem::Xcode).any(is_of_app) {
            plan.note(folder, "Package.swift left out: the Xcode project builds it");
            continue;
        }
        plan.note(folder, "SwiftPM, from Package.swift");
        // macOS refuses to start SwiftPM's own sandbox inside afk's.
        let mut flags = "--disable-sandbox".to_owned();
        if folder.has("Package.resolved") {
            flags += " --force-resolved-versions";
        }
        plan.add(folder, Stage::Install, format!("swift package {flags} resolve"));
        plan.add(folder, Stage::Build, format!("swift build {flags}"));
        linters(folder, ci, plan);
        match folder.text("Package.swift").is_none_or(|manifest| manifest.contains(".testTarget")) {
            true => plan.add(folder, Stage::Test, format!("swift test {flags}")),
            false => plan.note(folder, "`swift test` left out: no test target"),
        }
        if folder.mentions("Package.swift", ".iOS(") && !folder.mentions("Package.swift", ".macOS(") {
            plan.note(
                folder,
                "the package names iOS and not macOS: if it needs UIKit, use xcodebuild instead",
            );
        }
    }
}

pub(crate) fn linters<'a>(folder: Folder<'a>, ci: &Ci, plan: &mut Plan<'a>) {
    if folder.has(".swiftformat") {
        plan.add(folder, Stage::Format, "swiftformat --lint .");
        plan.say("swiftformat must be installed on this machine".to_owned());
    } else if folder.has(".swift-format") {
        plan.add(folder, Stage::Format, "git ls-files -z '*.swift' | xargs -0 swift format lint --strict");
    }
    if folder.has(".swiftlint.yml") || ci.runs("swiftlint") || ci.uses_action("swiftlint") {
        let strict = if ci.passes("swiftlint", &["--strict"]) { " --strict" } else { "" };
        plan.add(folder, Stage::Lint, format!("swiftlint lint{strict}"));
        plan.say("swiftlint must be installed on this machine".to_owned());
    }
}
