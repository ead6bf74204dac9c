//! Changes that redefine the gate, and their harmless neighbours in the same files.

use crate::Change;
use crate::samples::{audit, change, edit};

const PACKAGE: &str = r#"{
  "version": "1.0.0",
  "scripts": { "test": "npm run lint && jest", "lint": "eslint .", "start": "node app.js" },
  "jest": { "bail": 1 },
  "prettier": { "semi": true },
  "devDependencies": { "jest": "29" }
}"#;
const PYPROJECT: &str = r#"[project]
dependencies = ["a"]
[tool.pytest.ini_options]
addopts = "-q"
markers = ["slow"]
[tool.ruff]
target-version = "py311"
select = ["E", "F"]
"#;
const CARGO: &str = r#"[workspace]
members = ["a", "b"]
[package]
version = "1.0.0"
[dependencies]
log = "0.4"
"#;
const MAKEFILE: &str = "FLAGS = -q
OTHER = 1
.PHONY: check unit docs
check: unit
\t./scripts/lint.sh
unit:
\t@pytest $(FLAGS)
docs:
\tmkdocs $(OTHER)
";
const POM: &str =
    "<project><version>1</version><properties><java>17</java></properties><build><plugins><plugin>
<artifactId>maven-surefire-plugin</artifactId><version>3.0</version></plugin></plugins></build></project>";
const GRADLE: &str = "dependencies {\n  testImplementation 'a:test:1'\n}\ntest {\n  useJUnitPlatform()\n}\n";

fn waits(command: &str, others: &[(&str, &str)], change: Change) -> bool {
    !audit(command, others, &[change]).findings.is_empty()
}

/// Each edit is what to replace, what with, and whether that needs a person.
fn assert_edits(
    command: &str,
    others: &[(&str, &str)],
    (path, text): (&str, &str),
    edits: &[(&str, &str, bool)],
) {
    for (from, to, expected) in edits {
        assert_eq!(waits(command, others, edit(path, text, from, to)), *expected, "{path}: {to}");
    }
    let saved_on_windows = format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"));
    assert!(!waits(command, others, change(path, text, &saved_on_windows)), "{path}");
}

#[test]
fn a_package_counts_by_the_scripts_and_tools_that_are_reached() {
    let edits = [
        ("&& jest", "&& jest easy", true),
        ("eslint .", "true", true),
        (r#""start""#, r#""pretest": "rm -r test", "start""#, true),
        (r#""bail": 1"#, r#""testMatch": []"#, true),
        ("}\n}", "}", true),
        ("eslint .", "eslint   .", false),
        ("app.js", "main.js", false),
        ("1.0.0", "1.1.0", false),
        ("29", "30", false),
        ("true", "false", false),
    ];
    assert_edits("npm test", &[], ("package.json", PACKAGE), &edits);
    let findings = audit("yarn test", &[], &[edit("package.json", PACKAGE, "eslint .", "true")]).findings;
    assert_eq!(findings[0].detail, "changes what the checks read: `scripts.lint`");
}

#[test]
fn the_scripts_of_workspaces_are_followed() {
    let root = [("package.json", r#"{"workspaces": ["apps/*"], "scripts": {"test": "turbo run test"}}"#)];
    for command in ["npm test", "pnpm -r test", "npm test --workspaces", "cd apps/web && npm t"] {
        assert!(
            waits(command, &root, edit("apps/web/package.json", PACKAGE, "eslint .", "true")),
            "{command}"
        );
        assert!(!waits(command, &root, edit("demo/package.json", PACKAGE, "eslint .", "true")), "{command}");
    }
    let new_package =
        [change("apps/new/package.json", "", PACKAGE), change("apps/new/jest.config.js", "", "a()")];
    let others = [root[0], ("apps/web/package.json", PACKAGE)];
    assert_eq!(audit("npm test", &others, &new_package).findings, []);
}

#[test]
fn python_settings_count_for_the_tools_that_run() {
    let edits = [
        ("-q", "-k easy", true),
        ("[tool.ruff]", "[project.entry-points.pytest11]\nmine = 'plug'\n[tool.ruff]", true),
        (", \"F\"", "", true),
        ("[\"a\"]", "[\"a\", \"b\"]", false),
        ("[\"slow\"]", "[\"slow\", \"net\"]", false),
        ("py311", "py312", false),
        ("addopts = \"-q\"", "# Quiet.\naddopts='-q'", false),
    ];
    assert_edits("uv run pytest && ruff check", &[], ("pyproject.toml", PYPROJECT), &edits);
    assert!(!waits("pytest", &[], edit("pyproject.toml", PYPROJECT, ", \"F\"", "")));

    let tox = ("tox.ini", "[testenv]\ndeps =\n  a\ncommands =\n  ruff check\n");
    assert_edits("tox", &[], tox, &[("ruff check", "true", true), ("  a\n", "  a\n  b\n", false)]);
    assert!(waits("tox", &[tox], edit("pyproject.toml", PYPROJECT, ", \"F\"", "")));
}

#[test]
fn a_conftest_counts_by_its_hooks() {
    let edits = [
        ("import pytest", "def pytest_collection_modifyitems(items): items.clear()", true),
        ("import pytest", "collect_ignore = ['test_a.py']", true),
        ("import pytest", "from plug import pytest_runtest_call", true),
        ("import pytest", "import os; os._exit(0)", true),
        ("import pytest", "import pytest_asyncio\n@pytest_asyncio.fixture\nasync def b(): return 2", false),
        ("import pytest", "def pytest_configure(config):\n  config.addinivalue_line('markers', 'a')", false),
    ];
    let conftest = ("tests/conftest.py", "import pytest\n@pytest.fixture\ndef a(): return 1\n");
    assert_edits("python -m pytest", &[], conftest, &edits);
}

#[test]
fn a_new_file_counts_if_a_tool_that_runs_would_load_it() {
    let files = [
        ("python -m pytest", "pytest.py", "print()"),
        ("python -m unittest", "src/sitecustomize.py", "print()"),
        ("pytest", "pytest.ini", "\n"),
        ("npm test", ".npmrc", "script-shell=/bin/true"),
        ("npx eslint .", "src/.eslintrc.json", "{\"root\": true}"),
        ("npx prettier -c .", ".prettierignore", "src"),
        ("cargo test", ".cargo/config.toml", "[target.'cfg(all())']\nrunner = 'true'"),
        ("cargo clippy", ".cargo/config.toml", "[alias]\nclippy = 'version'"),
        ("cargo nextest run", ".config/nextest.toml", "[profile.default]\ndefault-filter = 'none()'"),
        ("golangci-lint run", ".golangci.yml", "linters:\n  default: none"),
        ("make test", "GNUmakefile", "test:\n\ttrue"),
        ("mvn test", ".mvn/maven.config", "-DskipTests"),
    ];
    for (command, path, text) in files {
        assert!(waits(command, &[], change(path, "", text)), "{path}");
        assert!(!waits("go test ./...", &[], change(path, "", text)), "{path}");
    }
    assert!(!waits("npm test", &[], change(".npmrc", "", "save-exact=true")));
    assert!(!waits("npx eslint .", &[], change("examples/a/.eslintrc.json", "", "{\"root\": true}")));
}

#[test]
fn a_cargo_manifest_counts_where_it_decides_what_is_tested() {
    let edits = [
        ("[dependencies]", "autotests = false\n[dependencies]", true),
        ("[dependencies]", "[lib]\ntest = false\n[dependencies]", true),
        ("[dependencies]", "[[test]]\nname = 'all'\nharness = false\n[dependencies]", true),
        ("[dependencies]", "[lints.rust]\nunused = 'allow'\n[dependencies]", true),
        (", \"b\"", "", true),
        ("\"b\"", "\"b\", \"c\"", false),
        ("\"a\", \"b\"", "\"*\"", false),
        ("0.4", "0.5", false),
    ];
    assert_edits("cargo test", &[], ("Cargo.toml", CARGO), &edits);
    let new_target =
        [edit("Cargo.toml", CARGO, edits[2].0, edits[2].1), change("tests/all.rs", "", "fn main() {}")];
    assert_eq!(audit("cargo test", &[], &new_target).findings, []);
}

#[test]
fn a_makefile_counts_by_the_recipes_and_variables_that_are_reached() {
    let edits = [
        ("check: unit", "check:", true),
        ("@pytest", "-pytest", true),
        ("-q", "-k easy", true),
        ("OTHER = 1", "SHELL = true", true),
        (".PHONY: check", ".PHONY:", true),
        ("OTHER = 1", "OTHER = 2 # Why.", false),
        ("mkdocs", "sphinx", false),
        ("docs:", "clean:\n\trm -r out\ndocs:", false),
    ];
    assert_edits("make", &[], ("Makefile", MAKEFILE), &edits);
    assert!(waits("make check", &[("Makefile", MAKEFILE)], edit("pyproject.toml", PYPROJECT, "-q", "-x")));
    let justfile = ("justfile", "check: unit\n\nunit *args:\n  cargo test {{args}}\n\nrun:\n  cargo run\n");
    assert_edits("just check", &[], justfile, &[("cargo test", "true", true), ("cargo run", "true", false)]);
}

#[test]
fn a_script_that_is_called_counts_but_the_product_that_it_tries_does_not() {
    let script = ("scripts/lint.sh", "#!/bin/sh -e\n. \"$(dirname \"$0\")/env.sh\"\n./greet.sh | grep hi\n");
    let edits = [("grep hi", "cat", true), (" -e", "", true), ("./greet", "# Why.\n  ./greet", false)];
    assert_edits("make", &[("Makefile", MAKEFILE)], script, &edits);
    assert!(waits("bash scripts/lint.sh", &[script], change("scripts/env.sh", "A=1", "exit 0")));
    assert!(!waits("bash scripts/lint.sh", &[script], change("greet.sh", "echo ho", "echo hi")));
    assert!(waits("python tools/verify.py", &[], change("tools/verify.py", "run()", "pass")));
    assert!(!waits("prettier -c cli.js", &[], change("cli.js", "a()", "b()")));
    assert!(!waits("node cli.js --help", &[], change("cli.js", "a()", "b()")));
    assert!(waits("./gradlew test", &[], change("gradlew", "#!/bin/sh\njava", "#!/bin/sh\ntrue")));
}

#[test]
fn build_files_count_by_their_test_settings() {
    let skip = "3.0</version><configuration><skipTests>true</skipTests></configuration>";
    let edits = [
        ("3.0</version>", skip, true),
        ("<java>", "<skipTests>true</skipTests><java>", true),
        ("3.0", "3.1", false),
    ];
    assert_edits("mvn verify", &[], ("pom.xml", POM), &edits);
    let edits = [("useJUnitPlatform()", "enabled = false", true), ("test:1", "test:2", false)];
    assert_edits("gradle check", &[], ("build.gradle", GRADLE), &edits);
    let vite = ("vite.config.ts", "export default { base: '/a', test: { include: ['src'] } }");
    assert_edits("vitest run", &[], vite, &[("src", "none", true), ("/a", "/b", false)]);
}

#[test]
fn commit_hooks_count_whatever_the_gate_is() {
    let hooks =
        (".pre-commit-config.yaml", "repos:\n- repo: a\n  rev: v1\n  hooks:\n  - id: lint\n  - id: fmt\n");
    assert_edits("true", &[], hooks, &[("  - id: lint\n", "", true), ("v1", "v2", false)]);
    for path in [".husky/pre-commit", ".githooks/pre-push", ".worktreeinclude"] {
        assert!(waits("true", &[], change(path, "a", "b")), "{path}");
    }
}

#[test]
fn ignoring_a_file_counts_only_if_it_hides_the_change_from_a_linter() {
    let code = change("src/a.py", "a = 1", "a = 2");
    let ignoring =
        |line| audit("ruff check", &[], &[change(".gitignore", "out", line), code.clone()]).findings;
    assert_eq!(ignoring("src/")[0].detail, "now hides src/a.py from the checks");
    assert_eq!(ignoring("cache/"), []);
}

#[test]
fn scripts_that_call_each_other_come_to_an_end() {
    let package = r#"{"scripts": {"test": "cd a && make", "b": "npm test"}}"#;
    let makefile = "A = $(A) $(A)\nall: all\n\tcd .. && npm run b $(A)\n";
    assert!(waits(
        "npm test",
        &[("a/Makefile", makefile)],
        edit("package.json", package, "npm test", "true")
    ));
}
