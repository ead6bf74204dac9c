//! Commands for Xcode projects and workspaces.

use crate::{
    ci::Ci,
    folder::{Folder, file_name, parent},
    layout::{Ecosystem, Layout},
    plan::{Plan, Stage, quote, quote_path},
    swift,
};

const MAX_SCHEMES: usize = 12;
/// Tests need one concrete simulator, and the names on offer change with every Xcode.
const FIRST_IPHONE: &str =
    "\"id=$(xcrun simctl list devices available | grep -m1 iPhone | grep -oE '[0-9A-F-]{36}')\"";

pub(crate) fn wanted(folder: Folder<'_>) -> Vec<&str> {
    let mut names = schemes(folder);
    names.extend(bundled(folder, ".xcodeproj", "project.pbxproj"));
    names
}

pub(crate) fn propose<'a>(layout: &Layout<'a>, ci: &Ci, plan: &mut Plan<'a>) {
    for folder in layout.projects(Ecosystem::Xcode, plan, |_, _| true) {
        if layout.folders(Ecosystem::Swift).any(|package| package.holds(folder)) {
            plan.note(folder, "Xcode left out: SwiftPM builds this project");
        } else if let Some(settings) = bundled(folder, ".xcodeproj", "project.pbxproj") {
            project(folder, settings, plan);
            swift::linters(folder, ci, plan);
        }
    }
}

fn project<'a>(folder: Folder<'a>, settings: &str, plan: &mut Plan<'a>) {
    let name = parent(settings).trim_end_matches(".xcodeproj");
    let (flag, container) = match bundled(folder, ".xcworkspace", "contents.xcworkspacedata") {
        Some(contents) => ("-workspace", parent(contents).to_owned()),
        None if folder.has("Podfile") => ("-workspace", format!("{name}.xcworkspace")),
        None => ("-project", parent(settings).to_owned()),
    };
    plan.note(folder, format!("Xcode, from {container}"));
    if folder.has("Podfile") {
        let locked = if folder.has("Podfile.lock") { " --deployment" } else { "" };
        plan.add(folder, Stage::Install, format!("pod install{locked}"));
    }

    let lists_tests = |path: &str| {
        ["<TestableReference", "<TestPlanReference"].iter().any(|tag| folder.mentions(path, tag))
    };
    let shared =
        schemes(folder).into_iter().min_by_key(|path| (!lists_tests(path), scheme_name(path) != name));
    // Without a shared scheme, Xcode makes one for each target and gives it that target's tests.
    let has_test_target = folder.mentions(settings, "product-type.bundle.unit-test");
    let is_automatic = shared.is_some_and(|path| folder.mentions(path, "shouldAutocreateTestPlan = \"YES\""));
    let has_tests = shared.is_some_and(lists_tests) || has_test_target && (shared.is_none() || is_automatic);
    let scheme = shared.map_or(name, scheme_name);

    let is_for_mac = folder.mentions(settings, "SDKROOT = macosx") && !scheme.contains("iOS");
    let destination = match (is_for_mac, has_tests) {
        (true, _) => "platform=macOS",
        (false, true) => FIRST_IPHONE,
        (false, false) => "'generic/platform=iOS Simulator'",
    };
    let (container, scheme) = (quote_path(&container), quote(scheme));
    let options =
        format!("{flag} {container} -scheme {scheme} -destination {destination} CODE_SIGNING_ALLOWED=NO");
    if has_tests {
        plan.add(folder, Stage::Test, format!("xcodebuild test {options}"));
    } else {
        plan.add(folder, Stage::Build, format!("xcodebuild build {options}"));
        plan.note(folder, "`xcodebuild test` left out: no scheme with tests found");
    }
}

/// The path of `file` in the first bundle with this extension that lies directly in the folder.
fn bundled<'a>(folder: Folder<'a>, extension: &str, file: &str) -> Option<&'a str> {
    let is_inside = |(bundle, rest): (&str, &str)| rest == file && bundle.ends_with(extension);
    folder.descendants().find(|path| path.ends_with(file) && path.split_once('/').is_some_and(is_inside))
}

fn schemes(folder: Folder<'_>) -> Vec<&str> {
    let is_shared = |(_, rest): (&str, &str)| rest.starts_with("xcshareddata/xcschemes/");
    let schemes = folder.descendants().filter(|path| path.ends_with(".xcscheme"));
    schemes.filter(|path| path.split_once('/').is_some_and(is_shared)).take(MAX_SCHEMES).collect()
}

fn scheme_name(path: &str) -> &str {
    file_name(path).trim_end_matches(".xcscheme")
}
