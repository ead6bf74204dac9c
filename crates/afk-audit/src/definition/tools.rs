//! The tools that a gate may run, and where each keeps its settings.

use super::formats::covers;
use crate::paths::{self, fits, fits_any};

pub(super) struct Tool {
    /// The words that start it.
    pub(super) programs: &'static str,
    /// Each is the text of an [`Entry`].
    pub(super) settings: &'static [&'static str],
}

impl Tool {
    pub(super) fn name(&self) -> &'static str {
        self.programs.split(' ').next().unwrap_or_default()
    }
}

/// A pattern for the end of a path, then patterns for the keys that count: all, if none is given.
/// A key pattern covers the keys below it. `**` stands for any start, and `!` exempts.
pub(super) struct Entry(pub(super) &'static str);

impl Entry {
    pub(super) fn file(&self) -> &'static str {
        self.0.split(' ').next().unwrap_or_default()
    }

    pub(super) fn names(&self, path: &str) -> bool {
        let mut names = path.rsplit('/');
        let is_named =
            self.file().rsplit('/').all(|pattern| names.next().is_some_and(|name| fits(pattern, name)));
        is_named && !fits_any("*.md .gitignore", paths::name(path))
    }

    /// A file that has no keys is always taken in.
    pub(super) fn takes(&self, key: &[String]) -> bool {
        let patterns = self.0.split_whitespace().skip(1);
        let (exempt, wanted): (Vec<_>, Vec<_>) = patterns.partition(|pattern| pattern.starts_with('!'));
        let is_wanted =
            key.is_empty() || wanted.is_empty() || wanted.iter().any(|pattern| covers(pattern, key));
        is_wanted && !exempt.iter().any(|pattern| covers(&pattern[1..], key)) && !names_a_version(key)
    }
}

pub(super) fn names_a_version(key: &[String]) -> bool {
    key.iter().any(|part| fits_any(VERSION_KEYS, part))
}

const fn tool(programs: &'static str, settings: &'static [&'static str]) -> Tool {
    Tool { programs, settings }
}

/// Read whatever the gate's commands are.
pub(super) const ALWAYS: &[&str] = &[
    ".worktreeinclude",
    ".husky/*",
    ".githooks/*",
    ".huskyrc*",
    ".pre-commit-config.y*ml !ci !**/repo",
    "lefthook*.y*ml",
    ".lefthook*.y*ml",
    "lefthook.toml",
    "lefthook.json",
    ".lintstagedrc*",
    "lint-staged.config.*",
    "package.json husky simple-git-hooks lint-staged",
];

/// Keys that name dependencies and versions, wherever they are.
const VERSION_KEYS: &str = "$schema rev deps dependencies *_dependencies dependency_groups extras requires \
    version minversion min_version required-version target-version py-version python_version pythonVersion \
    python-version msrv distributionUrl distributionSha256Sum description";

/// Their settings hold commands, which name further tools.
pub(super) const TASK_RUNNERS: &str = "tox nox hatch poe pdm task pre-commit rake composer deno mise";

/// Their arguments say where the tests are.
pub(super) const TEST_RUNNERS: &str = "pytest mocha ava tap tape node-test";

/// These run every script in a test directory.
pub(super) const TAKE_ANY_NAME: &str = "mocha ava tap tape node-test";

/// These pass over what git ignores, even if it is tracked.
pub(super) const MIND_GITIGNORE: &str = "ruff black prettier biome oxlint xo standard deno";

pub(super) const TOOLS: &[Tool] = &[
    // Rust
    tool(
        "cargo cross",
        &[
            ".cargo/config* target/*/runner target/*/rustflags build/rustflags build/rustdocflags build/rustc* \
             build/target env profile/*/debug-assertions profile/*/overflow-checks",
            "Cargo.toml lints workspace/lints workspace/default-members workspace/exclude \
             package/autotests package/autolib lib/test lib/doctest lib/harness \
             bin/*/test bin/*/harness test/*/test test/*/harness test/*/path test/*/required-features \
             profile/dev/debug-assertions profile/test/debug-assertions \
             profile/dev/overflow-checks profile/test/overflow-checks",
            "rust-toolchain.toml toolchain/path",
        ],
    ),
    tool("clippy cargo-clippy", &["clippy.toml", ".clippy.toml"]),
    tool("rustfmt cargo-fmt", &["rustfmt.toml !*edition", ".rustfmt.toml !*edition"]),
    tool("nextest cargo-nextest", &[".config/nextest.toml"]),
    tool("cargo-deny", &["deny.toml"]),
    tool("cargo-make", &["Makefile.toml"]),
    // Python
    tool(
        "pytest py.test",
        &[
            "pytest.ini !*/markers",
            ".pytest.ini !*/markers",
            "pytest.toml !*/markers",
            ".pytest.toml !*/markers",
            "pyproject.toml tool/pytest !**/markers project/entry-points/pytest11 tool/poetry/plugins/pytest11",
            "setup.cfg tool:pytest !*/markers options.entry_points/pytest11",
            "tox.ini pytest !*/markers",
        ],
    ),
    tool(
        "coverage --cov --cov=*",
        &[".coveragerc", "pyproject.toml tool/coverage", "setup.cfg coverage:*", "tox.ini coverage:*"],
    ),
    tool("ruff", &["ruff.toml", ".ruff.toml", "pyproject.toml tool/ruff"]),
    tool("mypy dmypy", &["mypy.ini", ".mypy.ini", "pyproject.toml tool/mypy", "setup.cfg mypy*"]),
    tool("pyright basedpyright", &["pyrightconfig.json", "pyproject.toml tool/pyright tool/basedpyright"]),
    tool("ty", &["ty.toml", "pyproject.toml tool/ty"]),
    tool("flake8", &[".flake8", "setup.cfg flake8*", "tox.ini flake8*", "pyproject.toml tool/flake8"]),
    tool("pylint", &[".pylintrc", "pylintrc", "pyproject.toml tool/pylint", "setup.cfg pylint*"]),
    tool("black", &["pyproject.toml tool/black"]),
    tool(
        "isort",
        &[".isort.cfg", "pyproject.toml tool/isort", "setup.cfg isort tool:isort", "tox.ini isort"],
    ),
    tool(
        "tox",
        &["tox.ini tox testenv*", "tox.toml", "pyproject.toml tool/tox", "setup.cfg tox:tox testenv*"],
    ),
    tool("nox", &["noxfile.py"]),
    tool("hatch", &["hatch.toml envs", "pyproject.toml tool/hatch/envs"]),
    tool("poe", &["pyproject.toml tool/poe"]),
    tool("pdm", &["pyproject.toml tool/pdm/scripts"]),
    tool("pre-commit prek", &[".pre-commit-config.y*ml !ci !**/repo"]),
    // JavaScript
    tool(
        "npm pnpm yarn",
        &[
            ".npmrc script-shell shell-emulator ignore-scripts node-options if-present enable-pre-post-scripts \
             workspace* include-workspace-root",
            ".yarnrc.yml plugins",
            "pnpm-workspace.yaml scriptShell shellEmulator ignoreScripts nodeOptions enablePrePostScripts",
            ".pnpmfile.*js",
        ],
    ),
    tool("bun", &["bunfig.toml test preload run"]),
    tool("deno", &["deno.json* tasks test lint fmt exclude compilerOptions"]),
    tool("turbo", &["turbo.json*"]),
    tool(
        "nx",
        &["nx.json targetDefaults plugins", "project.json targets/test targets/lint targets/typecheck"],
    ),
    tool("jest react-scripts", &["jest.config.*", "package.json jest"]),
    tool("vitest", &["vitest.config.*", "vitest.*.config.*", "vitest.workspace.*", "vite.config.* test"]),
    tool("mocha _mocha", &[".mocharc*", "mocha.opts", "package.json mocha"]),
    tool("ava", &["ava.config.*", "package.json ava"]),
    tool("tap", &[".taprc", "package.json tap"]),
    tool("tape", &[]),
    tool("node-test", &["node.config.json"]),
    tool("jasmine", &["jasmine.json", "jasmine.mjs"]),
    tool("karma", &["karma.conf.*"]),
    tool("playwright", &["playwright.config.*"]),
    tool("cypress", &["cypress.config.*"]),
    tool("c8 nyc", &[".c8rc*", ".nycrc*", "nyc.config.*", "package.json c8 nyc"]),
    tool(
        "tsc tsgo vue-tsc svelte-check",
        &["tsconfig*.json !references !compilerOptions/paths", "jsconfig.json"],
    ),
    tool(
        "eslint next",
        &["eslint.config.*", ".eslintrc*", ".eslintignore", "package.json eslintConfig eslintIgnore"],
    ),
    tool("prettier", &["prettier.config.*", ".prettierrc*", ".prettierignore", "package.json prettier"]),
    tool("biome", &["biome.json*"]),
    tool("oxlint", &[".oxlintrc.json", ".eslintignore"]),
    tool("xo", &["xo.config.*", ".xo-config*", "package.json xo"]),
    tool("standard", &["package.json standard"]),
    tool("stylelint", &["stylelint.config.*", ".stylelintrc*", ".stylelintignore", "package.json stylelint"]),
    // Others
    tool("golangci-lint", &[".golangci.* !run/go"]),
    tool("staticcheck", &["staticcheck.conf"]),
    tool(
        "mvn mvnw",
        &[
            "pom.xml **/maven-surefire-plugin **/maven-failsafe-plugin **/maven-checkstyle-plugin \
             **/spotless-maven-plugin **/spotbugs-maven-plugin **/jacoco-maven-plugin **/testSourceDirectory \
             **/testExcludes **/properties/skip* **/properties/*.skip **/properties/maven.test.* \
             **/properties/test **/properties/*roups **/properties/surefire.*cludes*",
            ".mvn/maven.config",
            "junit-platform.properties",
            "checkstyle*.xml",
        ],
    ),
    tool(
        "gradle gradlew",
        &["*.gradle", "*.gradle.kts", "junit-platform.properties", "checkstyle*.xml", "detekt.yml"],
    ),
    tool("swiftlint", &[".swiftlint.yml"]),
    tool(
        "dotnet",
        &["*.runsettings", "xunit.runner.json", "*.csproj **/IsTestProject **/TreatWarningsAsErrors"],
    ),
    tool("rspec", &[".rspec"]),
    tool("rubocop", &[".rubocop*.yml"]),
    tool("rake", &["Rakefile"]),
    tool("composer", &["composer.json scripts"]),
    tool("phpunit pest", &["phpunit.xml*"]),
    tool("phpstan", &["phpstan*.neon*"]),
    tool("shellcheck", &[".shellcheckrc"]),
    tool("task", &["Taskfile.y*ml"]),
    tool("mise", &["mise.toml tasks", ".mise.toml tasks"]),
];
