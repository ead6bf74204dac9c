//! Putting a Python project and its tools into a `.venv` inside the checkout.

use std::collections::BTreeSet;

use super::project::{Project, Source};
use crate::{
    folder::file_name,
    plan::{quote, quote_path},
};

const FOR_DEVELOPMENT: &[&str] = &["dev", "develop", "development", "test", "tests", "testing"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Installer {
    Uv,
    Poetry,
    Pip,
}

impl Installer {
    /// The installer, and a line that says what shows it.
    pub(super) fn of(project: &Project) -> (Self, &'static str) {
        if project.folder.has("uv.lock") {
            (Self::Uv, "uv, from uv.lock")
        } else if project.folder.has("poetry.lock") {
            (Self::Poetry, "Poetry, from poetry.lock")
        } else if project.sets("tool.poetry") {
            (Self::Poetry, "Poetry, from pyproject.toml")
        } else if project.sets("tool.uv") && project.sets("project") {
            (Self::Uv, "uv, from pyproject.toml")
        } else {
            (Self::Pip, "pip, as there is no lock file of uv or Poetry")
        }
    }

    /// The prefix also puts the environment on the PATH, for tests that start the project's own programs.
    pub(super) fn run(self, line: &str) -> String {
        match self {
            Self::Uv => format!("uv run --no-sync {line}"),
            Self::Poetry => format!("poetry run {line}"),
            Self::Pip => format!(". .venv/bin/activate && {line}"),
        }
    }

    /// `declared` are tools that the project lists somewhere; `undeclared` are requirements for the others.
    pub(super) fn install(self, project: &Project, declared: &[&str], undeclared: &[String]) -> Vec<String> {
        let sources = self.sources(project, declared);
        let undeclared: Vec<String> = undeclared.iter().map(|requirement| quote(requirement)).collect();
        let (mut lines, add) = match self {
            Self::Uv => (vec![uv(project, &sources)], "uv pip install"),
            Self::Poetry => (vec![poetry(project, &sources)], "poetry run pip install"),
            Self::Pip => (pip(project, &sources), ".venv/bin/pip install"),
        };
        if !undeclared.is_empty() {
            lines.push(format!("{add} {}", undeclared.join(" ")));
        }
        lines
    }

    pub(super) fn reads(self, source: &Source) -> bool {
        self == Self::Pip || !matches!(source, Source::File(_))
    }

    /// Not every extra: some exclude each other, and some bring gigabytes.
    fn sources<'p>(self, project: &'p Project, tools: &[&str]) -> BTreeSet<&'p Source> {
        let lists = || project.lists.iter().filter(|list| self.reads(&list.source));
        let mut chosen: BTreeSet<_> =
            lists().map(|list| &list.source).filter(|source| is_usual(source)).collect();
        for tool in tools {
            let holders = || lists().filter(|list| list.names.contains(*tool)).map(|list| &list.source);
            if !holders().any(|source| chosen.contains(source)) {
                chosen.extend(holders().min());
            }
        }
        chosen
    }
}

fn is_usual(source: &Source) -> bool {
    match source {
        Source::Main => true,
        Source::Group(name) | Source::Extra(name) => FOR_DEVELOPMENT.contains(&name.as_str()),
        Source::File(path) => {
            let name = file_name(path).trim_end_matches(".txt").replace("requirements", "");
            let name = name.trim_matches(['-', '_', '.']);
            matches!(name, "" | "base" | "local") || FOR_DEVELOPMENT.contains(&name)
        }
    }
}

fn uv(project: &Project, sources: &BTreeSet<&Source>) -> String {
    let mut line = "uv sync".to_owned();
    if project.folder.has("uv.lock") {
        line += " --locked";
    }
    if project.sets("tool.uv.workspace") {
        line += " --all-packages";
    }
    for source in sources {
        match source {
            Source::Group(name) if name == "dev" && !project.sets("tool.uv.default-groups") => {}
            Source::Group(name) => line += &format!(" --group {}", quote(name)),
            Source::Extra(name) => line += &format!(" --extra {}", quote(name)),
            Source::Main | Source::File(_) => {}
        }
    }
    line
}

/// Once `.venv` exists, `poetry run` finds it without the variable.
fn poetry(project: &Project, sources: &BTreeSet<&Source>) -> String {
    let mut line = "POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --no-interaction".to_owned();
    for source in sources {
        match source {
            Source::Group(name) if project.sets(&format!("tool.poetry.group.{name}.optional")) => {
                line += &format!(" --with {}", quote(name));
            }
            Source::Extra(name) => line += &format!(" --extras {}", quote(name)),
            Source::Main | Source::Group(_) | Source::File(_) => {}
        }
    }
    line
}

fn pip(project: &Project, sources: &BTreeSet<&Source>) -> Vec<String> {
    // Before Python 3.13 the environment does not hide itself from git, and would end up in the change.
    let mut lines = vec!["python3 -m venv .venv && echo '*' > .venv/.gitignore".to_owned()];
    let (mut arguments, mut extras) = (Vec::new(), Vec::new());
    for source in sources {
        match source {
            Source::Main => {}
            Source::Group(name) => arguments.push(format!("--group {}", quote(name))),
            Source::Extra(name) => extras.push(name.as_str()),
            Source::File(path) => arguments.push(format!("-r {}", quote_path(path))),
        }
    }
    if sources.iter().any(|source| matches!(source, Source::Group(_))) {
        // `--group` is newer than the pip that most Pythons come with.
        lines.push(".venv/bin/pip install 'pip>=25.1'".to_owned());
    }
    if project.is_package() {
        let target = if extras.is_empty() { ".".to_owned() } else { format!(".[{}]", extras.join(",")) };
        arguments.push(format!("-e {}", quote(&target)));
    }
    if !arguments.is_empty() {
        lines.push(format!(".venv/bin/pip install {}", arguments.join(" ")));
    }
    lines
}
