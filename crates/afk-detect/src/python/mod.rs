//! Commands for Python projects, installed with uv, Poetry or pip.

mod install;
mod project;
mod tools;

use self::{install::Installer, project::Project};
use crate::{
    ci::Ci,
    folder::Folder,
    layout::{Ecosystem, Layout, has_own},
    plan::{Plan, Stage},
};

const SETTINGS: &[&str] =
    &["pyproject.toml", "setup.cfg", "tox.ini", "mypy.ini", ".mypy.ini", "ruff.toml", ".ruff.toml"];

pub(crate) fn wanted(folder: Folder<'_>) -> Vec<&str> {
    [SETTINGS, &project::requirement_files(folder)].concat()
}

pub(crate) fn propose<'a>(layout: &Layout<'a>, ci: &Ci, plan: &mut Plan<'a>) {
    let all: Vec<_> =
        layout.folders(Ecosystem::Python).filter_map(|folder| Project::read(folder, plan)).collect();
    let find = |folder| all.iter().find(|project| project.folder == folder);
    let is_workspace = |project: &Project| project.sets("tool.uv.workspace");
    let covers = |outer, inner: Folder| {
        let is_real = |outer: &Project| outer.is_package() || is_workspace(outer) || !outer.lists.is_empty();
        find(outer).is_none_or(is_real) && !inner.has_any(&["uv.lock", "poetry.lock"])
    };
    let roots = layout.projects(Ecosystem::Python, plan, covers);
    for root in roots.iter().filter_map(|folder| find(*folder)) {
        let is_inner = |other: &Folder| *other != root.folder && root.folder.holds(*other);
        let is_only_settings = !root.is_package() && !is_workspace(root) && root.lists.is_empty();
        if is_only_settings && roots.iter().any(is_inner) {
            continue;
        }
        // A root that is no package itself leaves the checks to its members, which hold the settings.
        let is_virtual = is_workspace(root) && !root.sets("project") && !root.sets("tool.pytest");
        let is_member = |other: &&Project| {
            is_inner(&other.folder) && other.sets("project") && !roots.contains(&other.folder)
        };
        let members: Vec<_> = all.iter().filter(|other| is_virtual && is_member(other)).collect();
        project(root, &members, ci, plan);
    }
}

fn project<'a>(root: &Project<'a>, members: &[&Project<'a>], ci: &Ci, plan: &mut Plan<'a>) {
    let (installer, reason) = Installer::of(root);
    let mut chosen = Vec::new();
    let parts = if members.is_empty() { vec![root] } else { members.to_vec() };
    for part in parts {
        if !has_own(part.folder, |path| path.ends_with(".py") || path.ends_with(".pyi")) {
            continue;
        }
        let runner = tools::test_runner(part, ci);
        if runner.is_none() {
            plan.note(part.folder, "Python tests left out: none found");
        }
        chosen.extend(tools::linters(part, ci).into_iter().chain(runner).map(|tool| (part.folder, tool)));
    }
    if chosen.is_empty() && !root.is_package() {
        plan.note(root.folder, "Python left out: no package and nothing to check");
        return;
    }

    let lists = || members.iter().chain([&root]).flat_map(|part| &part.lists);
    let is_listed =
        |package: &&str| lists().any(|list| installer.reads(&list.source) && list.names.contains(*package));
    let mut packages: Vec<&str> = chosen.iter().filter_map(|(_, tool)| tool.package).collect();
    packages.sort_unstable();
    packages.dedup();
    let (declared, undeclared): (Vec<_>, Vec<_>) = packages.into_iter().partition(is_listed);
    let requirement = |package: &str| match ci.hook_version(&tools::hook_ids(package)) {
        Some(version) => format!("{package}=={version}"),
        None => package.to_owned(),
    };
    let undeclared: Vec<String> = undeclared.into_iter().map(requirement).collect();

    plan.note(root.folder, reason);
    if !undeclared.is_empty() {
        plan.note(
            root.folder,
            format!("added to .venv, as no dependency list names it: {}", undeclared.join(", ")),
        );
    }
    for line in installer.install(root, &declared, &undeclared) {
        plan.add(root.folder, Stage::Install, line);
    }
    for (folder, tool) in chosen {
        plan.add(folder, tool.stage, installer.run(&tool.line));
    }
}
