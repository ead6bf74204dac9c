//! Package managers, scripts and workspaces.

use serde_json::{Value, json};

use crate::{CI, assert_checks, assert_gate, assert_reason, workflow};

const TEST: (&str, &str) = ("src/sum.test.js", "");

fn scripts(scripts: Value) -> String {
    json!({ "scripts": scripts }).to_string()
}

#[test]
fn the_lock_file_picks_the_manager() {
    let manifest = scripts(json!({ "test": "jest" }));
    for (lock, other, install, test) in [
        ("package-lock.json", "a", "npm ci", "npm run test"),
        ("a", "b", "npm install --no-package-lock", "npm run test"),
        ("pnpm-lock.yaml", "a", "pnpm install --frozen-lockfile", "pnpm run test"),
        ("yarn.lock", "a", "yarn install --frozen-lockfile", "yarn run test"),
        ("yarn.lock", ".yarnrc.yml", "yarn install --immutable", "yarn run test"),
        ("bun.lockb", "yarn.lock", "bun install --frozen-lockfile", "bun run test"),
    ] {
        assert_gate(&[("package.json", &manifest), (lock, ""), (other, ""), TEST], &[install], &[], &[test]);
    }
}

#[test]
fn a_declared_manager_beats_a_stray_lock_file() {
    let manifest = r#"{"packageManager": "yarn@4.1.0", "scripts": {"lint": "eslint ."}}"#;
    let files = [("package.json", manifest), ("yarn.lock", ""), ("pnpm-lock.yaml", "")];
    assert_gate(&files, &["yarn install --immutable"], &[], &["yarn run lint"]);
}

#[test]
fn unfit_scripts_are_left_out_with_a_reason() {
    for (all, reason) in [
        (json!({ "test": "echo \"Error: no test specified\" && exit 1" }), "placeholder"),
        (json!({ "test": "npm test" }), "placeholder"),
        (json!({ "test": "jest --watchAll" }), "watches"),
        (json!({ "test": "jest -u" }), "rewrites"),
        (json!({ "test": "jest", "pretest": "prettier -w ." }), "rewrites"),
        (json!({ "lint": "run-s lint:*", "lint:js": "eslint --fix ." }), "rewrites"),
        (json!({ "lint": "npm run es -- --fix", "es": "eslint ." }), "rewrites"),
        (json!({ "format": "node tidy.js" }), "rewrites"),
        (json!({ "build": "concurrently 'tsc -w' 'vite build'" }), "watches"),
        (json!({ "build": "vite build && gh-pages -d dist" }), "deploys"),
    ] {
        let manifest = scripts(all);
        let files = [("package.json", manifest.as_str()), TEST];
        assert_checks(&files, &[]);
        assert_reason(&files, reason);
    }
}

#[test]
fn scripts_run_once_and_cheap_first() {
    let cases: &[(Value, &[&str])] = &[
        (
            json!({ "e2e": "playwright test", "test": "vitest", "typecheck": "tsc", "format": "prettier -c ." }),
            &["npm run format", "npm run typecheck", "npm run test", "npm run e2e"],
        ),
        (json!({ "lint": "eslint .", "test": "npm run lint&&jest" }), &["npm run test"]),
        (json!({ "lint": "eslint .", "pretest": "eslint .", "test": "jest" }), &["npm run test"]),
        (json!({ "check": "npm run lint", "lint": "eslint ." }), &["npm run lint"]),
        (json!({ "test": "jest --watch", "test:ci": "jest" }), &["npm run test:ci"]),
        (json!({ "test": "jest --watchAll=false -w 2" }), &["npm run test"]),
        (json!({ "test": "ng test" }), &["npm run test -- --watch=false"]),
        (json!({ "build": "tsc", "//": ["a comment"] }), &["npm run build"]),
    ];
    for (all, checks) in cases {
        assert_checks(&[("package.json", &scripts(all.clone())), TEST], checks);
    }
}

#[test]
fn a_runner_without_tests_is_left_out() {
    let manifest = scripts(json!({ "test": "vitest" }));
    let files = [("package.json", manifest.as_str()), ("vitest.config.ts", ""), ("examples/a.test.js", "")];
    assert_checks(&files, &[]);
    assert_reason(&files, "no tests found");
}

#[test]
fn a_file_with_test_in_its_name_does_not_call_for_bun_test() {
    for (path, checks) in [("a.test.ts", &["bun test"][..]), ("test_email.tsx", &[])] {
        assert_checks(&[("package.json", "{}"), ("bun.lock", ""), (path, "")], checks);
    }
}

#[test]
fn an_uncommon_script_counts_if_ci_runs_it() {
    let manifest = scripts(json!({ "lint:css": "stylelint .", "lint:md": "remark ." }));
    assert_checks(
        &[("package.json", &manifest), (CI, &workflow(&["npm run lint:css"]))],
        &["npm run lint:css"],
    );
}

#[test]
fn a_script_that_ci_reaches_through_make_is_placed_by_what_it_runs() {
    let manifest = scripts(json!({ "test": "jest", "test:style": "prettier -l ." }));
    let ci = workflow(&["make verify"]);
    let files = [
        ("package.json", manifest.as_str()),
        (CI, &ci),
        ("Makefile", "verify:\n\t(npm run test:style)\n"),
        TEST,
    ];
    assert_checks(&files, &["npm run test:style", "npm run test"]);
}

#[test]
fn settings_that_ci_and_scripts_do_without_are_for_the_editor() {
    let manifest =
        json!({ "scripts": { "test": "jest" }, "devDependencies": { "eslint": "9", "typescript": "5" } });
    let (manifest, ci) = (manifest.to_string(), workflow(&["npm test"]));
    let files =
        [("package.json", manifest.as_str()), (".eslintrc", ""), ("tsconfig.json", "{}"), (CI, &ci), TEST];
    assert_checks(&files, &["npm run test"]);
}

#[test]
fn tools_that_are_set_up_need_no_script() {
    let manifest = json!({
        "scripts": { "lint": "eslint --fix ." },
        "devDependencies": { "eslint": "9", "typescript": "5", "prettier": "3", "@playwright/test": "1" },
    });
    let manifest = manifest.to_string();
    let settings = [("eslint.config.js", ""), ("tsconfig.json", "{}"), ("playwright.config.ts", "")];
    assert_gate(
        &[&[("package.json", manifest.as_str()), ("pnpm-lock.yaml", "")][..], &settings].concat(),
        &["pnpm install --frozen-lockfile", "pnpm exec playwright install"],
        &[],
        &["pnpm exec eslint .", "pnpm exec tsc --noEmit", "pnpm exec playwright test"],
    );
}

#[test]
fn members_fill_what_the_root_leaves_open() {
    let member = scripts(json!({ "test": "jest", "lint": "eslint ." }));
    let mut files = vec![
        ("package.json", r#"{"scripts": {"lint": "eslint ."}}"#),
        ("pnpm-workspace.yaml", "packages:\n  - 'libs/*'\n"),
        ("libs/a/package.json", &member),
        ("libs/a/a.test.js", ""),
        ("libs/b/package.json", &member),
        ("libs/b/b.test.js", ""),
    ];
    assert_checks(&files, &["pnpm run lint", "pnpm -r run test"]);

    files.push(("libs/example/package.json", &member));
    assert_checks(&files, &["pnpm run lint", "cd libs/a && pnpm run test", "cd libs/b && pnpm run test"]);
}

#[test]
fn members_build_after_their_dependencies() {
    let files = [
        ("package.json", r#"{"workspaces": {"packages": ["*"]}, "scripts": {"lint": "eslint ."}}"#),
        ("yarn.lock", ""),
        ("app/package.json", r#"{"dependencies": {"ui": "*"}, "scripts": {"build": "tsc"}}"#),
        ("ui/package.json", r#"{"name": "ui", "scripts": {"build": "tsc"}}"#),
    ];
    let build = ["cd ui && yarn run build", "cd app && yarn run build"];
    assert_gate(&files, &["yarn install --frozen-lockfile"], &build, &["yarn run lint"]);
}

#[test]
fn a_task_runner_is_followed_into_the_members() {
    let root = ("package.json", r#"{"workspaces": ["api"], "scripts": {"lint": "turbo run lint"}}"#);
    assert_checks(&[root, ("api/package.json", &scripts(json!({ "lint": "eslint ." })))], &["npm run lint"]);
    assert_checks(&[root, ("api/package.json", &scripts(json!({ "lint": "eslint --fix" })))], &[]);
}

#[test]
fn what_a_root_script_runs_in_a_folder_is_not_repeated() {
    let root = scripts(json!({ "test": "cd web && npm test && cd ../api && go test ./..." }));
    let web = scripts(json!({ "test": "jest" }));
    let files = [
        ("package.json", root.as_str()),
        ("web/package.json", &web),
        ("web/package-lock.json", ""),
        ("web/a.test.js", ""),
        ("api/go.mod", ""),
        ("api/a_test.go", ""),
    ];
    assert_checks(&files, &["npm run test"]);
}
