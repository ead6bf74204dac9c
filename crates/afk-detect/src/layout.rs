//! Which folders of a repository hold a project, and which only look as if they did.

use std::collections::BTreeSet;

use crate::{
    folder::{Folder, file_name, is_within, parent},
    plan::Plan,
};

const MAX_DEPTH: usize = 4;
const MAX_MANIFESTS: usize = 200;
/// For each ecosystem. A longer proposal is more than anyone reads before accepting it.
const MAX_PROJECTS: usize = 12;

/// Code that is not the product, also as the last word of a name such as `react-example`.
const ASIDE: &[&str] = &[
    "example",
    "examples",
    "sample",
    "samples",
    "demo",
    "demos",
    "fixture",
    "fixtures",
    "template",
    "templates",
    "docs",
    "playground",
    "playgrounds",
    "bench",
    "benches",
    "benchmark",
    "benchmarks",
    "fuzz",
    "testdata",
    "vendor",
    "vendored",
];
/// The same, but only as a whole name.
const ASIDE_NAMES: &[&str] = &[
    "doc",
    "documentation",
    "website",
    "third_party",
    "third-party",
    "thirdparty",
    "3rdparty",
    "external",
    "extern",
    "deps",
    "pods",
    "carthage",
    "venv",
    "site-packages",
    "node_modules",
    "bower_components",
    "starters",
];
/// Tests count as tests here, but a manifest is a fixture or a maintainer's tool.
const SUPPORT: &[&str] = &["test", "tests", "__tests__", "scripts", "hack", "ci", "buildsrc", "build-logic"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Ecosystem {
    Node,
    Python,
    Cargo,
    Go,
    Gradle,
    Maven,
    Swift,
    Xcode,
    Make,
}

pub(crate) struct Layout<'a> {
    pub(crate) root: Folder<'a>,
    /// Nearest the root first, so a folder comes before those inside it.
    pub(crate) manifests: Vec<(Ecosystem, Folder<'a>)>,
    /// The outermost folders whose manifests were passed over.
    aside: BTreeSet<&'a str>,
    out_of_reach: usize,
}

impl<'a> Layout<'a> {
    pub(crate) fn of(root: Folder<'a>) -> Self {
        let mut found = Vec::new();
        let mut aside = BTreeSet::new();
        let mut last_aside = None;
        for (ecosystem, dir) in root.descendants().filter_map(manifest) {
            if last_aside.is_some_and(|outer| is_within(dir, outer)) {
                continue;
            }
            last_aside = outermost(dir, |name| is_aside(name) || is_listed(SUPPORT, name));
            match last_aside {
                Some(outer) => aside.extend([outer]),
                None => found.push((dir.split_terminator('/').count(), dir, ecosystem)),
            }
        }
        found.sort();
        found.dedup();
        let manifests: Vec<_> = found
            .iter()
            .take_while(|(depth, ..)| *depth <= MAX_DEPTH)
            .filter(|(_, dir, _)| !dir.contains(char::is_control))
            .filter_map(|(_, dir, ecosystem)| Some((*ecosystem, root.child(dir)?)))
            .take(MAX_MANIFESTS)
            .collect();
        Self { root, out_of_reach: found.len() - manifests.len(), manifests, aside }
    }

    pub(crate) fn folders(&self, wanted: Ecosystem) -> impl Iterator<Item = Folder<'a>> {
        self.manifests.iter().filter(move |(ecosystem, _)| *ecosystem == wanted).map(|(_, folder)| *folder)
    }

    /// The folders that need commands of their own. `covers` says whether a project's reach a folder inside it.
    pub(crate) fn projects(
        &self,
        ecosystem: Ecosystem,
        plan: &mut Plan<'a>,
        covers: impl Fn(Folder<'a>, Folder<'a>) -> bool,
    ) -> Vec<Folder<'a>> {
        let mut projects: Vec<Folder> = Vec::new();
        for folder in self.folders(ecosystem) {
            if projects.iter().any(|outer| outer.holds(folder) && covers(*outer, folder)) {
                continue;
            }
            if projects.len() == MAX_PROJECTS {
                plan.say(format!("{ecosystem:?} projects after the first {MAX_PROJECTS} left out"));
                break;
            }
            if self.is_native_shell(folder) {
                plan.note(folder, "left out: it is the native shell of a cross-platform app");
                continue;
            }
            projects.push(folder);
        }
        projects
    }

    /// React Native, Capacitor and Flutter generate these, and only their own tools can build them.
    fn is_native_shell(&self, folder: Folder) -> bool {
        let platform = outermost(folder.dir(), |name| matches!(name, "android" | "ios" | "macos"));
        let app = platform.and_then(|dir| self.root.child(parent(dir)));
        app.is_some_and(|app| {
            let frameworks = ["\"react-native\"", "\"@capacitor/"];
            app.has("pubspec.yaml") || frameworks.iter().any(|name| app.mentions("package.json", name))
        })
    }

    pub(crate) fn explain(&self, plan: &mut Plan) {
        let visible = self.aside.iter().filter(|dir| !file_name(dir).starts_with('.'));
        let mut names: Vec<String> = visible.take(6).map(|dir| format!("{}/", dir.escape_debug())).collect();
        if let Some(sixth) = names.get_mut(5) {
            *sixth = "and more".to_owned();
        }
        if !names.is_empty() {
            plan.say(format!(
                "manifests of examples, fixtures, docs or borrowed code left out: {}",
                names.join(", ")
            ));
        }
        if self.out_of_reach > 0 {
            plan.say(format!("manifests not read, being too deep or too many: {}", self.out_of_reach));
        }
    }
}

/// Whether some file of the project itself, and not of an example or a vendored library, is as `wanted`.
pub(crate) fn has_own(folder: Folder, wanted: impl Fn(&str) -> bool) -> bool {
    let mut last_aside = None;
    folder.descendants().any(|path| {
        if last_aside.is_some_and(|outer| is_within(path, outer)) || !wanted(path) {
            return false;
        }
        last_aside = outermost(parent(path), is_aside);
        last_aside.is_none()
    })
}

fn manifest(path: &str) -> Option<(Ecosystem, &str)> {
    let (dir, name) = path.rsplit_once('/').unwrap_or(("", path));
    let ecosystem = match name {
        "package.json" => Ecosystem::Node,
        "pyproject.toml" | "setup.py" | "requirements.txt" | "manage.py" => Ecosystem::Python,
        "Cargo.toml" => Ecosystem::Cargo,
        "go.mod" => Ecosystem::Go,
        "settings.gradle" | "settings.gradle.kts" | "build.gradle" | "build.gradle.kts" => Ecosystem::Gradle,
        "pom.xml" => Ecosystem::Maven,
        "Package.swift" => Ecosystem::Swift,
        "project.pbxproj" if dir.ends_with(".xcodeproj") => return Some((Ecosystem::Xcode, parent(dir))),
        "GNUmakefile" | "makefile" | "Makefile" => Ecosystem::Make,
        _ => return None,
    };
    Some((ecosystem, dir))
}

/// The start of `dir` up to the first folder whose name matches.
fn outermost(dir: &str, matches: impl Fn(&str) -> bool) -> Option<&str> {
    let mut end = 0;
    for name in dir.split('/') {
        end += name.len();
        if matches(name) {
            return Some(&dir[..end]);
        }
        end += 1;
    }
    None
}

fn is_aside(name: &str) -> bool {
    let last_word = name.trim_end_matches('_').rsplit(['-', '_']).next().unwrap_or(name);
    let is_hidden_or_templated = name.starts_with('.') || name.contains("{{");
    is_hidden_or_templated || is_listed(ASIDE, last_word) || is_listed(ASIDE_NAMES, name)
}

fn is_listed(list: &[&str], name: &str) -> bool {
    list.iter().any(|listed| listed.eq_ignore_ascii_case(name))
}
