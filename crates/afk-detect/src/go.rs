//! Commands for Go modules.

use crate::{
    ci::Ci,
    folder::{Folder, is_within},
    layout::{Ecosystem, Layout},
    plan::{Plan, Stage},
};

pub(crate) fn propose<'a>(layout: &Layout<'a>, ci: &Ci, plan: &mut Plan<'a>) {
    // `./...` stops at the edge of a module, even under a go.work.
    for folder in layout.projects(Ecosystem::Go, plan, |_, _| false) {
        let inner: Vec<_> = layout.folders(Ecosystem::Go).filter(|other| *other != folder).collect();
        let inner: Vec<_> = inner.iter().filter_map(|other| folder.way_to(*other)).collect();
        let is_own = |path: &str| path.ends_with(".go") && is_compiled(path, &inner);
        // A module with nothing but tools.go only pins the versions of tools.
        if !folder.descendants().any(|path| path != "tools.go" && is_own(path)) {
            plan.note(folder, "go.mod left out: the module has no code");
            continue;
        }
        module(layout.root, folder, ci, plan);
        match folder.descendants().any(|path| path.ends_with("_test.go") && is_own(path)) {
            true => plan.add(folder, Stage::Test, "go test ./..."),
            false => plan.note(folder, "`go test` left out: no tests found"),
        }
    }
}

fn module<'a>(root: Folder, folder: Folder<'a>, ci: &Ci, plan: &mut Plan<'a>) {
    plan.note(folder, "Go, from go.mod");
    let is_vendored = folder.has("vendor/modules.txt");
    if !is_vendored {
        plan.add(folder, Stage::Install, "go mod download");
    }
    // With a single main package, `go build` would leave its binary in the checkout.
    plan.add(folder, Stage::Build, "go build -o /dev/null ./...");

    if ci.runs("gofmt") || ci.runs("go fmt") {
        // gofmt succeeds whatever it finds, so its list decides.
        let filter = if is_vendored { "grep -v ^vendor/" } else { "grep ." };
        plan.add(folder, Stage::Format, format!("! gofmt -l . 2>&1 | {filter}"));
    }
    let has_settings = [root, folder].iter().any(|place| place.has_stem(&[".golangci."]));
    if has_settings || ci.runs("golangci-lint") || ci.uses_action("golangci-lint") {
        plan.add(folder, Stage::Lint, "golangci-lint run");
        plan.say("golangci-lint must be installed on this machine".to_owned());
    } else if ci.runs("go vet") {
        plan.add(folder, Stage::Lint, "go vet ./...");
    }
}

fn is_compiled(path: &str, inner_modules: &[&str]) -> bool {
    let is_ignored = |name: &str| name.starts_with(['.', '_']) || name == "vendor" || name == "testdata";

    !path.split('/').any(is_ignored) && !inner_modules.iter().any(|module| is_within(path, module))
}
