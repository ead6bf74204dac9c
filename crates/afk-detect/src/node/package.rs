//! Reading a package.json, and which folders belong to its workspace.

use std::{
    cell::OnceCell,
    collections::{BTreeMap, BTreeSet},
};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use serde::Deserialize;
use serde_json::Value;

use crate::{
    folder::{Folder, file_name},
    layout::has_own,
    plan::Plan,
};

const MAX_PATTERNS: usize = 200;

pub(super) struct Package<'a> {
    pub(super) folder: Folder<'a>,
    pub(super) name: String,
    pub(super) manager: Option<String>,
    pub(super) scripts: BTreeMap<String, String>,
    pub(super) dependencies: BTreeSet<String>,
    members: GlobSet,
    excluded: GlobSet,
    has_tests: OnceCell<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Manifest {
    name: Option<String>,
    package_manager: Option<String>,
    /// People put comments here, as arrays.
    scripts: Option<BTreeMap<String, Value>>,
    dependencies: Value,
    dev_dependencies: Value,
    workspaces: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PnpmWorkspace {
    packages: Option<Vec<String>>,
}

impl<'a> Package<'a> {
    pub(super) fn read(folder: Folder<'a>, plan: &mut Plan) -> Option<Self> {
        let manifest: Manifest = plan.or_say(folder.json("package.json"))?;
        let patterns = if folder.has("pnpm-workspace.yaml") {
            let workspace: Option<PnpmWorkspace> = plan.or_say(folder.yaml("pnpm-workspace.yaml")).flatten();
            workspace.and_then(|workspace| workspace.packages).unwrap_or_default()
        } else {
            let list = manifest.workspaces.get("packages").unwrap_or(&manifest.workspaces);
            Vec::deserialize(list).unwrap_or_default()
        };
        let scripts = manifest.scripts.into_iter().flatten();
        let tables =
            [&manifest.dependencies, &manifest.dev_dependencies].into_iter().filter_map(Value::as_object);
        Some(Self {
            folder,
            name: manifest.name.unwrap_or_default(),
            manager: manifest.package_manager,
            scripts: scripts.filter_map(|(name, line)| Some((name, line.as_str()?.to_owned()))).collect(),
            dependencies: tables.flat_map(|table| table.keys().cloned()).collect(),
            members: globs(patterns.iter().map(String::as_str).filter(|pattern| !pattern.starts_with('!'))),
            excluded: globs(patterns.iter().filter_map(|pattern| pattern.strip_prefix('!'))),
            has_tests: OnceCell::new(),
        })
    }

    pub(super) fn is_workspace(&self) -> bool {
        !self.members.is_empty()
    }

    /// `way` leads from this package to the folder in question.
    pub(super) fn has_member(&self, way: &str) -> bool {
        !way.is_empty() && self.members.is_match(way) && !self.excluded.is_match(way)
    }

    pub(super) fn needs(&self, dependency: &str) -> bool {
        self.dependencies.contains(dependency)
    }

    pub(super) fn has_tests(&self) -> bool {
        *self.has_tests.get_or_init(|| self.find_tests())
    }

    /// Stricter, for a runner that is started with no script to say where the tests are.
    pub(super) fn has_usual_tests(&self) -> bool {
        has_own(self.folder, |path| [".test.", ".spec.", "__tests__/"].iter().any(|mark| path.contains(mark)))
    }

    fn find_tests(&self) -> bool {
        let endings = [".js", ".ts", ".jsx", ".tsx", ".mjs", ".cjs", ".mts", ".cts", ".coffee"];
        has_own(self.folder, |path| {
            // Settings and set-up files for a runner do not mean that it has anything to run.
            let is_settings =
                || [".config.", "setup", "Setup"].iter().any(|mark| file_name(path).contains(mark));
            let is_marked = ["test", "Test", "spec", "Spec", ".cy."].iter().any(|mark| path.contains(mark));
            is_marked && endings.iter().any(|ending| path.ends_with(ending)) && !is_settings()
        })
    }
}

/// A pattern that is not a glob matches nothing, as it does for the package managers.
fn globs<'a>(patterns: impl Iterator<Item = &'a str>) -> GlobSet {
    let mut set = GlobSetBuilder::new();
    for pattern in patterns.take(MAX_PATTERNS) {
        let pattern = pattern.trim_start_matches("./").trim_end_matches('/');
        if !matches!(pattern, "" | ".")
            && let Ok(glob) = GlobBuilder::new(pattern).literal_separator(true).build()
        {
            set.add(glob);
        }
    }
    set.build().unwrap_or_default()
}
