//! uv, Poetry and pip, and the tools that they install.

use crate::{CI, assert_checks, assert_gate, assert_reason, workflow};

const TEST: (&str, &str) = ("tests/test_sum.py", "");

#[test]
fn uv_installs_the_lists_that_hold_the_tools() {
    let manifest = r#"
        project = { name = "a", optional-dependencies = { gpu = ["torch"], test = ["pytest>=8"] } }
        dependency-groups = { style = ["Ruff"], docs = ["sphinx"] }
        tool.ruff.format.quote-style = "single"
    "#;
    assert_gate(
        &[("pyproject.toml", manifest), ("uv.lock", ""), TEST],
        &["uv sync --locked --group style --extra test"],
        &[],
        &[
            "uv run --no-sync ruff format --check .",
            "uv run --no-sync ruff check --no-fix .",
            "uv run --no-sync python -m pytest",
        ],
    );
}

#[test]
fn poetry_keeps_its_environment_in_the_checkout() {
    let manifest = r#"
        tool.mypy.strict = true
        tool.poetry.group.types = { optional = true, dependencies = { mypy = "*" } }
    "#;
    assert_gate(
        &[("pyproject.toml", manifest), ("poetry.lock", ""), ("shop/__init__.py", "")],
        &["POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --no-interaction --with types"],
        &[],
        &["poetry run mypy shop"],
    );
}

#[test]
fn pip_takes_a_missing_tool_at_the_version_of_its_hook() {
    let hooks = "repos:\n- repo: a\n  rev: v0.6.1\n  hooks:\n  - id: ruff\n";
    let files =
        [("setup.py", ""), ("requirements-dev.txt", "pytest\n"), (".pre-commit-config.yaml", hooks), TEST];
    assert_gate(
        &files,
        &[
            "python3 -m venv .venv && echo '*' > .venv/.gitignore",
            ".venv/bin/pip install -r requirements-dev.txt -e .",
            ".venv/bin/pip install 'ruff==0.6.1'",
        ],
        &[],
        &[". .venv/bin/activate && ruff check --no-fix .", ". .venv/bin/activate && python -m pytest"],
    );
}

#[test]
fn the_runner_is_the_one_that_the_project_uses() {
    let ci = workflow(&["python -m unittest"]);
    for (file, runner) in [
        (("manage.py", ""), "python manage.py test"),
        ((CI, ci.as_str()), "python -m unittest discover -s tests"),
        (("pytest.ini", ""), "python -m pytest"),
    ] {
        assert_checks(
            &[("requirements.txt", ""), file, TEST],
            &[&format!(". .venv/bin/activate && {runner}")],
        );
    }
}

#[test]
fn what_ci_runs_through_a_script_beats_what_is_only_listed() {
    let ci = workflow(&["scripts/check", "pytest"]);
    let files = [
        ("pyproject.toml", "dependency-groups.dev = ['black', 'isort', 'mypy', 'ruff']\n[tool.mypy]"),
        ("uv.lock", ""),
        ("scripts/check", "#!/bin/sh\n${BIN}ruff format --check app\n"),
        ("app.py", ""),
        (CI, &ci),
    ];
    assert_checks(
        &files,
        &["uv run --no-sync ruff format --check .", "uv run --no-sync ruff check --no-fix ."],
    );
}

#[test]
fn isort_counts_unless_ci_plainly_does_without_it() {
    let manifest = ("pyproject.toml", "dependency-groups.dev = ['isort']\n[tool.isort]");
    let files = [manifest, ("uv.lock", ""), ("app.py", ""), (CI, &workflow(&["pytest"]))];
    assert_checks(&files[..3], &["uv run --no-sync isort --check-only ."]);
    assert_checks(&files, &[]);
}

#[test]
fn pytest_without_tests_is_left_out() {
    let files = [("requirements.txt", "pytest\n"), ("app.py", "")];
    assert_gate(&files, &[], &[], &[]);
    assert_reason(&files, "none found");
}

#[test]
fn a_bare_workspace_root_leaves_the_checks_to_its_members() {
    let files = [
        ("pyproject.toml", "tool.uv.workspace.members = ['api']"),
        ("uv.lock", ""),
        ("api/pyproject.toml", "project.name = 'api'\ndependency-groups.dev = ['pytest']"),
        ("api/test_api.py", ""),
    ];
    assert_gate(
        &files,
        &["uv sync --locked --all-packages"],
        &[],
        &["cd api && uv run --no-sync python -m pytest"],
    );
}
