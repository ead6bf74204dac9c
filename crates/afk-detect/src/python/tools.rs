//! Which formatters, linters, type checkers and test runners a Python project uses.

use super::project::Project;
use crate::{
    ci::Ci,
    folder::{Folder, file_name, parent},
    layout::has_own,
    plan::{Stage, quote, quote_path},
};

pub(super) struct Tool {
    pub(super) stage: Stage,
    /// What must be installed for it.
    pub(super) package: Option<&'static str>,
    pub(super) line: String,
}

pub(super) fn hook_ids(package: &str) -> Vec<&str> {
    match package {
        "ruff" => vec!["ruff", "ruff-check", "ruff-format"],
        _ => vec![package],
    }
}

pub(super) fn linters(project: &Project, ci: &Ci) -> Vec<Tool> {
    let folder = project.folder;
    let is_named = |package| project.needs(package) || ci.runs(package) || ci.has_hook(&[package]);
    let mut tools = Vec::new();
    let mut add = |stage, package, line: &str| {
        tools.push(Tool { stage, package: Some(package), line: line.to_owned() })
    };

    let has_ruff_file = folder.has_any(&["ruff.toml", ".ruff.toml"]);
    let has_ruff =
        has_ruff_file || project.sets("tool.ruff") || is_named("ruff") || ci.has_hook(&["ruff-check"]);
    // Many lint with ruff and format with something else, or with nothing.
    let formats_with_ruff = project.sets("tool.ruff.format")
        || ["ruff.toml", ".ruff.toml"].iter().any(|name| folder.mentions(name, "[format]"))
        || ci.runs("ruff format")
        || ci.has_hook(&["ruff-format"]);
    if formats_with_ruff {
        add(Stage::Format, "ruff", "ruff format --check .");
    } else if is_named("black") {
        add(Stage::Format, "black", "black --check .");
    }
    // Without settings, isort and flake8 get their options from a hook, and their defaults would fail.
    let is_set_up = |package: &str, file| {
        ci.runs(package) || folder.has(file) || project.has_section(&format!("[{package}]"))
    };
    let has_isort_settings = project.sets("tool.isort") || is_set_up("isort", ".isort.cfg");
    let sorts_imports = is_named("isort") && has_isort_settings && !ci.is_plain("pytest");
    if !has_ruff && (ci.runs("isort") || sorts_imports) {
        add(Stage::Format, "isort", "isort --check-only .");
    }
    if has_ruff {
        // `fix = true` in the settings would make a plain `ruff check` write.
        add(Stage::Lint, "ruff", "ruff check --no-fix .");
    } else if is_named("flake8") && is_set_up("flake8", ".flake8") {
        // Unlike the others, flake8 walks into `.venv`.
        add(Stage::Lint, "flake8", "flake8 --extend-exclude .venv");
    }

    // A hook runs mypy without the project's dependencies, which proves little about a run with them.
    let has_mypy_settings = project.sets("tool.mypy") || folder.has_any(&["mypy.ini", ".mypy.ini"]);
    let has_mypy_settings = has_mypy_settings || project.has_section("[mypy]");
    let is_kept_up = |package| project.needs(package) && !ci.is_plain("pytest");
    if ci.runs("mypy") || is_kept_up("mypy") && has_mypy_settings {
        add(Stage::Types, "mypy", &mypy(project, ci));
    }
    let has_pyright_settings = project.sets("tool.pyright") || folder.has("pyrightconfig.json");
    if ci.runs("pyright") || is_kept_up("pyright") && (has_pyright_settings || !project.needs("mypy")) {
        add(Stage::Types, "pyright", "pyright");
    }
    tools
}

fn mypy(project: &Project, ci: &Ci) -> String {
    let folder = project.folder;
    let in_file = |name: &&str| {
        folder.text(name).is_some_and(|text| text.lines().any(|line| line.starts_with("files")))
    };
    let in_pyproject =
        ["files", "packages", "modules"].iter().any(|key| project.sets(&format!("tool.mypy.{key}")));
    if in_pyproject || ["mypy.ini", ".mypy.ini", "setup.cfg"].iter().any(in_file) {
        return "mypy".to_owned();
    }
    let exists = |word: &&String| {
        *word == "." || folder.has(word) || folder.child(word.trim_end_matches('/')).is_some()
    };
    for arguments in ci.calls("mypy").filter_map(|command| command.after("mypy")) {
        let is_plain =
            arguments.iter().all(|word| word == "--strict" || word.starts_with("--ignore") || exists(&word));
        if is_plain && arguments.iter().any(|word| exists(&word)) {
            return format!(
                "mypy {}",
                arguments.iter().map(|word| quote(word)).collect::<Vec<_>>().join(" ")
            );
        }
    }
    format!("mypy {}", quote_path(sources(folder)))
}

/// `mypy .` trips over two files of one name, such as each test folder's conftest.py.
fn sources(folder: Folder<'_>) -> &str {
    if folder.child("src").is_some() {
        return "src";
    }
    let packages = folder.descendants().filter_map(|path| path.strip_suffix("/__init__.py"));
    let is_product =
        |name: &&str| !name.contains('/') && !["test", "tests", "docs", "examples"].contains(name);
    match packages.filter(is_product).take(2).collect::<Vec<_>>()[..] {
        [only] => only,
        _ => ".",
    }
}

pub(super) fn test_runner(project: &Project, ci: &Ci) -> Option<Tool> {
    let folder = project.folder;
    let is_test = |path: &str| {
        let name = path.strip_suffix(".py").map(file_name);
        name.is_some_and(|name| name.starts_with("test") || name.ends_with("_test"))
    };
    if !has_own(folder, is_test) && !project.sets("tool.pytest.ini_options.python_files") {
        return None;
    }
    let has_pytest = project.lists.iter().flat_map(|list| &list.names).any(|name| name.starts_with("pytest"))
        || project.sets("tool.pytest")
        || project.has_section("pytest")
        || folder.has_any(&["pytest.ini", "conftest.py", "tests/conftest.py"])
        || ci.runs("pytest");
    let (package, line) = if !has_pytest && folder.has("manage.py") {
        (None, "python manage.py test".to_owned())
    } else if !has_pytest && ci.runs("unittest") {
        let start = folder.descendants().find(|path| is_test(path)).map_or("", parent);
        let is_found = start.is_empty() || folder.has(&format!("{start}/__init__.py"));
        let place = if is_found { String::new() } else { format!(" -s {}", quote_path(start)) };
        (None, format!("python -m unittest discover{place}"))
    } else {
        // pytest also runs tests written for unittest. As a module, it can import code that is not installed.
        (Some("pytest"), "python -m pytest".to_owned())
    };
    Some(Tool { stage: Stage::Test, package, line })
}
