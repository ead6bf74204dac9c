//! Commands from a Makefile, where it does more than wrap the tools already proposed.

use std::collections::BTreeSet;

use crate::{
    ci::Ci,
    command::Command,
    folder::Folder,
    layout::{Ecosystem, Layout},
    makefile::{Makefile, NAMES},
    plan::{Plan, Stage},
};

const TARGETS: &[(Stage, &[&str])] = &[
    (Stage::Test, &["test", "tests", "check"]),
    (Stage::Types, &["typecheck", "type-check"]),
    (Stage::Lint, &["lint"]),
    (Stage::Format, &["format-check", "fmt-check", "check-format", "check-fmt"]),
    (Stage::Build, &["build", "all"]),
];

pub(crate) fn propose<'a>(layout: &Layout<'a>, ci: &Ci, plan: &mut Plan<'a>) {
    for folder in layout.folders(Ecosystem::Make) {
        // Further down, a Makefile is a detail of the project around it.
        let is_inner = layout.manifests.iter().any(|(_, outer)| *outer != folder && outer.holds(folder));
        let Some(name) = NAMES.iter().find(|name| folder.has(name)).filter(|_| !is_inner) else { continue };
        match folder.text(name) {
            Some(text) => project(layout, folder, &Makefile::read(text), ci, plan),
            None => plan.say(format!("{} left out: it was not read", folder.path(name))),
        }
    }
}

fn project<'a>(layout: &Layout<'a>, folder: Folder<'a>, makefile: &Makefile, ci: &Ci, plan: &mut Plan<'a>) {
    let natives =
        layout.manifests.iter().filter(|(kind, inner)| *kind != Ecosystem::Make && folder.holds(*inner));
    let natives: Vec<_> = natives.collect();
    let is_native = |command: &Command| {
        natives.iter().any(|(ecosystem, inner)| {
            let enters =
                folder.way_to(*inner).is_some_and(|way| command.has(&[way]) && command.has(&["-C", "cd"]));
            enters || command.runs_any(programs(*ecosystem))
        })
    };
    let mut reached = BTreeSet::new();
    for (stage, names) in TARGETS {
        let present = names.iter().filter(|name| makefile.has(name));
        let Some(target) = present.min_by_key(|name| !ci.passes("make", &[name])) else { continue };
        // The build stays even if the tests depend on it: make does nothing twice.
        if *stage != Stage::Build && reached.contains(target) {
            plan.note(folder, format!("`make {target}` left out: another target runs it"));
            continue;
        }
        let (targets, commands) = makefile.reach(target);
        if let Some(hazard) = commands.iter().find_map(Command::hazard) {
            plan.note(folder, format!("`make {target}` left out: {hazard}"));
        } else if commands.iter().any(is_native) || plan.has(folder, *stage) {
            plan.note(folder, "Makefile targets left out where the project's own tools do the same job");
        } else if *stage != Stage::Build && targets.len() == 1 && commands.iter().all(Command::is_idle) {
            plan.note(folder, format!("`make {target}` left out: it runs nothing"));
        } else {
            plan.note(folder, "Make, from its Makefile");
            plan.add(folder, *stage, format!("make {target}"));
            reached.extend(targets);
        }
    }
}

fn programs(ecosystem: Ecosystem) -> &'static [&'static str] {
    match ecosystem {
        Ecosystem::Node => &["npm", "npx", "pnpm", "yarn", "bun", "node"],
        Ecosystem::Python => &[
            "python",
            "python3",
            "uv",
            "poetry",
            "pip",
            "pytest",
            "tox",
            "ruff",
            "mypy",
            "flake8",
            "pre-commit",
        ],
        Ecosystem::Cargo => &["cargo"],
        Ecosystem::Go => &["go", "gofmt", "golangci-lint"],
        Ecosystem::Gradle => &["gradle", "gradlew"],
        Ecosystem::Maven => &["mvn", "mvnw"],
        Ecosystem::Swift | Ecosystem::Xcode => &["swift", "xcodebuild", "swiftlint"],
        Ecosystem::Make => &[],
    }
}
