//! Following a package script through the scripts that it calls, down to the programs that it runs.

use std::collections::BTreeSet;

use super::package::Package;
use crate::{
    command::{Command, Hazard},
    folder::{Folder, is_within},
};

const MAX_DEPTH: usize = 12;
const MANAGERS: &[&str] = &["npm", "pnpm", "yarn", "bun", "nr"];
const SEQUENCERS: &[&str] = &["run-s", "run-p", "npm-run-all", "npm-run-all2"];
const TASK_RUNNERS: &[&str] = &["turbo", "nx", "lerna", "wsrun", "lage"];
const ELSEWHERE: &[&str] = &[
    "-r",
    "--recursive",
    "--filter",
    "-F",
    "--workspaces",
    "-ws",
    "--workspace",
    "workspace",
    "workspaces",
    "--prefix",
    "--cwd",
    "--dir",
    "-C",
];

/// What running a script comes to.
#[derive(Default)]
pub(super) struct Reach {
    /// Each with the folder that it runs in.
    pub(super) commands: BTreeSet<(String, Command)>,
    /// Flags handed on to a script, as in `npm run lint -- --fix`, can change what it does.
    handed_on: Option<Hazard>,
    visited: BTreeSet<(String, String)>,
}

impl Reach {
    pub(super) fn of(package: &Package, script: &str, all: &[Package]) -> Self {
        let mut reach = Self::default();
        reach.script(package, script, all, 0);
        reach
    }

    pub(super) fn of_line(package: &Package, line: &str) -> Self {
        let mut reach = Self::default();
        reach.line(package, line, &[], 0);
        reach
    }

    pub(super) fn hazard(&self) -> Option<Hazard> {
        let found = self.handed_on.or_else(|| self.commands.iter().find_map(|(_, command)| command.hazard()));
        found.or(self.commands.is_empty().then_some(Hazard::Placeholder))
    }

    pub(super) fn runs_any(&self, tools: &[&str]) -> bool {
        self.commands.iter().any(|(_, command)| command.runs_any(tools))
    }

    /// Whether `program` runs in the folder, above it or below it.
    pub(super) fn runs_for(&self, folder: Folder, program: &str) -> bool {
        let is_related = |dir: &str| {
            dir.is_empty() || folder.is_root() || is_within(folder.dir(), dir) || is_within(dir, folder.dir())
        };
        self.commands.iter().any(|(dir, command)| is_related(dir) && command.runs(program))
    }

    fn script(&mut self, package: &Package, name: &str, all: &[Package], depth: usize) {
        if depth > MAX_DEPTH || !self.visited.insert((package.folder.dir().to_owned(), name.to_owned())) {
            return;
        }
        for name in [format!("pre{name}"), name.to_owned(), format!("post{name}")] {
            if let Some(line) = package.scripts.get(&name) {
                self.line(package, line, all, depth + 1);
            }
        }
    }

    fn line(&mut self, package: &Package, line: &str, all: &[Package], depth: usize) {
        let mut dir = package.folder.dir().to_owned();
        for command in Command::split(line) {
            if let [cd, way] = &command.words[..]
                && cd == "cd"
            {
                dir = join(&dir, way);
            } else if let Some(jobs) = command.after("concurrently").filter(|_| depth < MAX_DEPTH) {
                for job in jobs.iter().filter(|job| job.contains([' ', ':'])) {
                    let short = job.split_once(':').filter(|(manager, _)| MANAGERS.contains(manager));
                    let job = short.map_or(job.clone(), |(_, pattern)| format!("run-s {pattern}"));
                    self.line(package, &job, all, depth + 1);
                }
            } else if !command.is_idle() {
                let here = all.iter().find(|other| other.folder.dir() == dir);
                let calls = here.map(|here| calls(here, &command, all)).unwrap_or_default();
                if calls.is_empty() {
                    self.commands.insert((dir.clone(), command));
                    continue;
                }
                let flags = command.words.iter().filter(|word| word.starts_with('-')).cloned().collect();
                self.handed_on = self.handed_on.or(Command { words: flags }.hazard());
                for (callee, name) in calls {
                    self.script(callee, name, all, depth);
                }
            }
        }
    }
}

/// The scripts that a command starts.
fn calls<'p, 'a>(
    here: &'p Package<'a>,
    command: &Command,
    all: &'p [Package<'a>],
) -> Vec<(&'p Package<'a>, &'p str)> {
    let after = |programs: &[&str]| programs.iter().find_map(|program| command.after(program));
    if let Some(patterns) = after(SEQUENCERS) {
        return patterns.iter().flat_map(|pattern| matching(here, pattern)).collect();
    }
    let task_runner = after(TASK_RUNNERS);
    let Some(arguments) = task_runner.or_else(|| after(MANAGERS)) else { return Vec::new() };
    let words: Vec<&str> = arguments.iter().flat_map(|word| word.split(['=', ','])).collect();
    let is_npm_workspace = command.runs("npm") && command.has(&["-w"]);

    if task_runner.is_some() || is_npm_workspace || words.iter().any(|word| ELSEWHERE.contains(word)) {
        let inner =
            || all.iter().filter(|other| other.folder != here.folder && here.folder.holds(other.folder));
        let is_named = |other: &Package| {
            words
                .iter()
                .any(|word| *word == other.name || join(here.folder.dir(), word) == other.folder.dir())
        };
        let is_narrowed = inner().any(is_named);
        let chosen = inner().filter(|other| !is_narrowed || is_named(other));
        return chosen.flat_map(|other| words.iter().flat_map(|word| matching(other, word))).collect();
    }
    let mut operands = words.iter().filter(|word| !word.starts_with('-'));
    match operands.next() {
        Some(&"run" | &"run-script") => operands.next().map(|name| matching(here, name)).unwrap_or_default(),
        // This is bun's own runner.
        Some(&"test") if command.runs("bun") => Vec::new(),
        Some(name) => matching(here, name),
        None => Vec::new(),
    }
}

/// Takes a name, a pattern such as `lint:*`, or the simplest of pnpm's patterns, such as `/^lint:.*/`.
fn matching<'p, 'a>(package: &'p Package<'a>, pattern: &str) -> Vec<(&'p Package<'a>, &'p str)> {
    let start = match pattern.strip_prefix('/') {
        Some(regex) => {
            regex.trim_start_matches('^').split(['.', '/', '(', '[']).next().filter(|start| !start.is_empty())
        }
        None => pattern.split_once('*').map(|(start, _)| start).filter(|start| !start.is_empty()),
    };
    let names =
        package.scripts.keys().filter(|name| start.map_or(*name == pattern, |start| name.starts_with(start)));
    names.map(|name| (package, name.as_str())).collect()
}

fn join(dir: &str, way: &str) -> String {
    let mut names: Vec<&str> = dir.split_terminator('/').collect();
    for name in way.split('/') {
        match name {
            "" | "." => {}
            ".." => names.truncate(names.len().saturating_sub(1)),
            name => names.push(name),
        }
    }
    names.join("/")
}
