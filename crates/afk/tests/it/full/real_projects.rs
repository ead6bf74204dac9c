//! Projects that we did not write, fetched from their registries, each with a bug put in.

use crate::e2e::with_toolchains;
use crate::*;

struct Project {
    /// Leaves the project's files in the current folder.
    fetch: &'static str,
    file: &'static str,
    right: &'static str,
    bug: &'static str,
    wrong_fix: &'static str,
    install: &'static str,
    check: &'static str,
}

fn only_the_right_fix_lands(project: &Project) {
    let Project { fetch, file, right, bug, wrong_fix, install, check } = *project;
    let world = with_toolchains();
    Finished::from(world.command("bash").args(["-euo", "pipefail", "-c", fetch]).output().unwrap()).exits(0);
    let original = world.read(file);
    assert_eq!(original.matches(right).count(), 1);
    world.write(file, original.replace(right, bug));
    world.git(&["add", "--all"]);
    world.git(&["commit", "--quiet", "--message", "Import the project, with a bug"]);
    let ship = || world.afk(&["ship", "Fix the bug", "--install", install, "--check", check, "--json"]);

    world.model.script_on("Fix the bug", [Step::edit(file, bug, wrong_fix), Step::say("Mend it")]);
    world.model.script_on("afk ran the checks", [Step::say("Mend it")]);
    // Where the wrong fix fails the very tests that the bug does, the run stops sooner, as on a red base.
    let failed = ship().json();
    assert!(["failed", "needs_a_human"].contains(&failed["state"].as_str().unwrap()), "{failed}");
    assert_has(failed["reason"].as_str().unwrap(), &format!("`{check}`"));
    assert_eq!(commits_on_main(&world), 2);
    let branch = world.afk(&["checkout", id_of(&failed)]).exits(0).stdout;
    assert_has(&world.git(&["show", &format!("{}:{file}", branch.trim())]), wrong_fix);

    world.model.script_on(
        "Fix the bug",
        [Step::bash(check), Step::edit(file, bug, right), Step::bash(check), Step::say("Fix the bug")],
    );
    ship().exits(0);
    let told = world.model.last_request().results();
    assert!(told[0].contains("[exit code") && !told[2].contains("[exit code"), "{told:?}");
    assert_eq!(world.git(&["show", "--format=", "--name-only"]), file);
    assert_eq!(world.read(file), original);
}

#[test]
fn the_semver_crate() {
    only_the_right_fix_lands(&Project {
        fetch: "(cd .. && cargo info semver@1.0.26) && cp -R ../.cargo/registry/src/*/semver-1.0.26/. .",
        file: "src/eval.rs",
        right: "return ver.major > cmp.major;",
        bug: "return ver.major > cmp.major + 1;",
        wrong_fix: "return true;",
        install: "cargo fetch",
        check: "cargo test",
    });
}

#[test]
fn the_minimist_npm_package() {
    only_the_right_fix_lands(&Project {
        fetch: "tar xzf ../$(cd .. && npm pack --silent minimist@1.2.8) --strip-components=1
                printf 'coverage\\n.nyc_output\\n' > .gitignore",
        file: "index.js",
        right: "notFlags = args.slice(args.indexOf('--') + 1);",
        bug: "notFlags = args.slice(args.indexOf('--') + 2);",
        wrong_fix: "notFlags = args.slice(args.indexOf('--'));",
        install: "npm install --ignore-scripts",
        check: "npm run tests-only",
    });
}

#[test]
fn the_inflection_python_package() {
    only_the_right_fix_lands(&Project {
        fetch: "python3 -m pip download --quiet --no-deps --no-binary inflection --dest .. inflection==0.5.1
                tar xzf ../inflection-0.5.1.tar.gz --strip-components=1",
        file: "inflection/__init__.py",
        right: "if number % 100 in (11, 12, 13):",
        bug: "if number % 100 in (11, 12):",
        wrong_fix: "if number % 100 in (12, 13):",
        install: "python3 -m venv .venv && .venv/bin/pip install --quiet pytest",
        check: ".venv/bin/python -m pytest -q",
    });
}
