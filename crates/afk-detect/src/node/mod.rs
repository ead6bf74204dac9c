//! Commands for JavaScript and TypeScript packages and their workspaces.

mod jobs;
mod manager;
mod package;
mod reach;

use std::collections::BTreeSet;

use self::{
    jobs::{Chooser, Job},
    manager::{LOCK_FILES, Manager},
    package::Package,
};
use crate::{
    ci::Ci,
    command::Command,
    folder::Folder,
    layout::{Ecosystem, Layout},
    plan::{Plan, Stage},
};

pub(crate) const WANTED: &[&str] = &["package.json", "pnpm-workspace.yaml", "tsconfig.json"];

type Run = BTreeSet<(String, Command)>;

pub(crate) fn propose<'a>(layout: &Layout<'a>, ci: &Ci, plan: &mut Plan<'a>) {
    let all: Vec<_> =
        layout.folders(Ecosystem::Node).filter_map(|folder| Package::read(folder, plan)).collect();
    let package = |folder| all.iter().find(|package| package.folder == folder);
    let covers = |outer: Folder<'a>, inner: Folder<'a>| {
        let Some(outer) = package(outer) else { return true };
        let is_member = outer.folder.way_to(inner).is_some_and(|way| outer.has_member(way));
        let is_locked = LOCK_FILES.iter().any(|(name, _)| inner.has(name));
        is_member || !is_locked && (outer.is_workspace() || outer.scripts.contains_key("test"))
    };
    let mut run = Run::new();
    for root in layout.projects(Ecosystem::Node, plan, covers).into_iter().filter_map(package) {
        project(root, &all, ci, &mut run, plan);
    }
    for (dir, command) in &run {
        plan.wraps(dir, command);
    }
}

fn project<'a>(root: &Package<'a>, all: &[Package<'a>], ci: &Ci, run: &mut Run, plan: &mut Plan<'a>) {
    let (manager, source) = Manager::of(root);
    let chooser = Chooser { manager, all, ci };
    let is_member =
        |other: &&Package| root.folder.way_to(other.folder).is_some_and(|way| root.has_member(way));
    let members = dependencies_first(all.iter().filter(is_member).collect());

    let mut jobs = chooser.scripts(root, &[], plan);
    // What the root does for a stage, it does for the whole workspace.
    let taken: Vec<Stage> = jobs.iter().map(|job| job.stage).collect();
    for member in &members {
        jobs.extend(chooser.scripts(member, &taken, plan));
    }
    jobs.extend(chooser.bare_tools(root, &jobs));
    let taken: Vec<Stage> =
        jobs.iter().filter(|job| job.folder == root.folder).map(|job| job.stage).collect();
    for member in &members {
        let tools = chooser.bare_tools(member, &jobs);
        jobs.extend(tools.into_iter().filter(|job| job.stage != Stage::Types && !taken.contains(&job.stage)));
    }
    if jobs.is_empty() && root.dependencies.is_empty() && members.is_empty() {
        plan.note(root.folder, "package.json left out: it has nothing to install or run");
        return;
    }
    drop_repeats(&mut jobs, run, plan);

    plan.note(root.folder, format!("{}, from {source}", manager.program()));
    plan.add(root.folder, Stage::Install, manager.install(root));
    if let Some(job) = jobs.iter().find(|job| job.reach.runs_any(&["playwright test"])) {
        let user = members.iter().find(|member| member.needs("@playwright/test"));
        let folder =
            user.filter(|_| !root.needs("@playwright/test")).map_or(job.folder, |member| member.folder);
        // Without `--with-deps`, which needs root.
        plan.add(folder, Stage::Install, manager.exec("playwright install"));
    }
    let mut gathered = BTreeSet::new();
    for job in &jobs {
        match for_all_members(job, &jobs, root, &members, manager) {
            Some(line) if gathered.insert(line.clone()) => plan.add(root.folder, job.stage, line),
            Some(_) => {}
            None => plan.add(job.folder, job.stage, &job.line),
        }
    }
    run.extend(jobs.into_iter().flat_map(|job| job.reach.commands));
}

/// Drops each job that does only what the others, or an outer project's scripts, do anyway.
fn drop_repeats(jobs: &mut Vec<Job>, run: &Run, plan: &mut Plan) {
    let mut index = 0;
    while let Some(job) = jobs.get(index) {
        let others = || jobs.iter().enumerate().filter(|(other, _)| *other != index).map(|(_, other)| other);
        // The build stays while a check other than the tests may need what it leaves.
        let is_needed = job.stage == Stage::Build && others().any(|other| other.stage != Stage::Test);
        let is_repeat = job.reach.commands.iter().all(|command| {
            run.contains(command)
                || !is_needed && others().any(|other| other.reach.commands.contains(command))
        });
        if is_repeat {
            plan.note(job.folder, format!("`{}` left out: another script already runs it", job.line));
            jobs.remove(index);
        } else {
            index += 1;
        }
    }
}

/// One command in place of one for each member, if it would run exactly the scripts that were chosen.
fn for_all_members(
    job: &Job,
    jobs: &[Job],
    root: &Package,
    members: &[&Package],
    manager: Manager,
) -> Option<String> {
    let script = job.script.as_ref().filter(|_| job.folder != root.folder)?;
    let chosen = jobs.iter().filter(|other| other.script == job.script && other.stage == job.stage).count();
    let present = members.iter().filter(|member| member.scripts.contains_key(script)).count();
    // npm goes by the order of its list, and a build needs that of the dependencies.
    let is_ordered = job.stage != Stage::Build || manager != Manager::Npm;
    let is_exact = chosen > 1 && chosen == present && !root.scripts.contains_key(script);
    // The command would also reach members that were set aside unread, such as examples.
    let ways = root.folder.descendants().filter_map(|path| path.strip_suffix("/package.json"));
    let are_all_known = || ways.filter(|way| root.has_member(way)).nth(members.len()).is_none();
    manager.run_everywhere(root, script).filter(|_| is_ordered && is_exact && are_all_known())
}

fn dependencies_first<'p, 'a>(mut pending: Vec<&'p Package<'a>>) -> Vec<&'p Package<'a>> {
    let mut ordered = Vec::new();
    while !pending.is_empty() {
        let is_ready = |member: &&Package| !pending.iter().any(|other| member.needs(&other.name));
        // In a cycle nothing is ready, and any order is as good as another.
        let next = pending.iter().position(is_ready).unwrap_or(0);
        ordered.push(pending.remove(next));
    }
    ordered
}
