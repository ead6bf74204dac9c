//! Reading a Python project: its settings, and the lists in which it names dependencies.

use std::collections::BTreeSet;

use toml::{Table, Value};

use crate::{
    folder::{Folder, file_name},
    plan::Plan,
};

const MAX_REQUIREMENT_FILES: usize = 10;

/// Where a list of dependencies stands, in the order of preference.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Source {
    /// Installed without being asked for.
    Main,
    Group(String),
    Extra(String),
    File(String),
}

pub(super) struct List {
    pub(super) source: Source,
    pub(super) names: BTreeSet<String>,
}

pub(super) struct Project<'a> {
    pub(super) folder: Folder<'a>,
    pyproject: Value,
    pub(super) lists: Vec<List>,
}

impl<'a> Project<'a> {
    pub(super) fn read(folder: Folder<'a>, plan: &mut Plan) -> Option<Self> {
        let pyproject = match folder.has("pyproject.toml") {
            true => plan.or_say(folder.toml("pyproject.toml"))?,
            false => Table::new(),
        };
        let mut project = Self { folder, pyproject: Value::Table(pyproject), lists: Vec::new() };
        project.lists = project.read_lists();
        Some(project)
    }

    fn read_lists(&self) -> Vec<List> {
        let mut lists = Vec::new();
        let mut add = |source, value: Option<&Value>| {
            lists.extend(value.map(|value| List { source, names: names(value) }))
        };
        for key in ["project.dependencies", "tool.poetry.dependencies", "tool.poetry.dev-dependencies"] {
            add(Source::Main, self.setting(key));
        }
        add(Source::Group("dev".to_owned()), self.setting("tool.uv.dev-dependencies"));
        for (name, list) in self.entries("dependency-groups") {
            add(Source::Group(name.clone()), Some(list));
        }
        for (name, group) in self.entries("tool.poetry.group") {
            add(Source::Group(name.clone()), group.get("dependencies"));
        }
        for (name, list) in
            self.entries("project.optional-dependencies").chain(self.entries("tool.poetry.extras"))
        {
            add(Source::Extra(name.clone()), Some(list));
        }
        for path in requirement_files(self.folder) {
            let names = self.folder.text(path).unwrap_or_default().lines().filter_map(package_name).collect();
            lists.push(List { source: Source::File(path.to_owned()), names });
        }
        lists
    }

    /// Takes a dotted key of pyproject.toml.
    pub(super) fn setting(&self, key: &str) -> Option<&Value> {
        key.split('.').try_fold(&self.pyproject, |value, name| value.get(name))
    }

    pub(super) fn sets(&self, key: &str) -> bool {
        self.setting(key).is_some()
    }

    fn entries(&self, key: &str) -> impl Iterator<Item = (&String, &Value)> {
        self.setting(key).and_then(Value::as_table).into_iter().flatten()
    }

    pub(super) fn has_section(&self, header: &str) -> bool {
        ["setup.cfg", "tox.ini"].iter().any(|name| self.folder.mentions(name, header))
    }

    pub(super) fn needs(&self, package: &str) -> bool {
        self.lists.iter().any(|list| list.names.contains(package))
    }

    pub(super) fn is_package(&self) -> bool {
        self.folder.has("setup.py") || self.sets("build-system") || self.sets("project")
    }
}

pub(super) fn requirement_files(folder: Folder<'_>) -> Vec<&str> {
    let starts =
        ["requirements", "dev-requirements", "dev_requirements", "test-requirements", "test_requirements"];
    let paths =
        starts.into_iter().chain(["tests/requirements"]).flat_map(|start| folder.starting_with(start));
    paths.filter(|path| file_name(path).ends_with(".txt")).take(MAX_REQUIREMENT_FILES).collect()
}

/// The standard tables list requirements in an array, and Poetry's as keys.
fn names(list: &Value) -> BTreeSet<String> {
    match list {
        Value::Array(items) => items.iter().filter_map(Value::as_str).filter_map(package_name).collect(),
        Value::Table(table) => table.keys().filter_map(|key| package_name(key)).collect(),
        _ => BTreeSet::new(),
    }
}

fn package_name(requirement: &str) -> Option<String> {
    let name = requirement.trim().split(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c)).next()?;
    name.starts_with(char::is_alphanumeric).then(|| name.to_ascii_lowercase().replace(['_', '.'], "-"))
}
