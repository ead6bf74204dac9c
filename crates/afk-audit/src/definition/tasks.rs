//! Following a command into the scripts of a `package.json`, or the recipes of a Makefile or a justfile.

use std::collections::BTreeSet;

use super::formats;
use super::reach::Tracer;
use super::recipes::{Recipes, Used};
use crate::paths::{self, fits, fits_any};
use crate::suite::{self, Role};

const MOST_INCLUDES: usize = 50;
const INSTALL_SCRIPTS: &[&str] = &["install", "prepare"];
const DIRECTORY_FLAGS: &str = "--prefix -C --dir --cwd --directory";
const WORKSPACE_FLAGS: &str =
    "-r --recursive -ws --ws --workspaces --workspace* -w --filter* -F workspace workspaces";
/// These are followed by a value, which is not the script's name.
const VALUE_FLAGS: &str = "--workspace --filter -F workspace --loglevel --reporter";

impl Tracer<'_> {
    pub(super) fn package_manager(&mut self, manager: &str, arguments: &[String], directory: &str) {
        let mut directory = directory.to_owned();
        let mut spans_workspaces = false;
        let mut plain = Vec::new();
        let mut words = arguments.iter().take_while(|word| *word != "--");
        while let Some(word) = words.next() {
            let (flag, value) =
                word.split_once('=').map_or((word.as_str(), None), |(flag, value)| (flag, Some(value)));
            // For pnpm, `-w` means the root.
            spans_workspaces |= fits_any(WORKSPACE_FLAGS, flag) && (flag != "-w" || manager == "npm");
            if fits_any(DIRECTORY_FLAGS, flag) {
                directory = paths::join(
                    &directory,
                    value.or_else(|| words.next().map(String::as_str)).unwrap_or_default(),
                );
            } else if fits_any(VALUE_FLAGS, word) || word == "-w" && manager == "npm" {
                words.next();
            } else if !word.starts_with('-') && !fits_any("workspaces foreach", word) {
                plain.push(word.as_str());
            }
        }
        let names = match plain[..] {
            [] | ["ci" | "install" | "i", ..] => INSTALL_SCRIPTS.to_vec(),
            ["test", ..] if manager == "bun" => return,
            ["exec" | "dlx" | "x", ..] => return,
            ["t" | "tst", ..] => vec!["test"],
            ["run" | "run-script", name, ..] | [name, ..] => vec![name],
        };
        let names: Vec<_> = names.into_iter().map(str::to_owned).collect();
        match spans_workspaces {
            true => self.workspace_scripts(&names, &directory),
            false => self.scripts(&names, &directory),
        }
    }

    /// A name may hold a `*`, as for `npm-run-all`.
    pub(super) fn scripts(&mut self, names: &[String], directory: &str) {
        let path = paths::join(directory, "package.json");
        let manifest = self.text(&path).and_then(|text| formats::json(&text)).unwrap_or_default();
        for name in names.iter().filter(|name| !name.starts_with('-')) {
            let name = name.split(' ').next().unwrap_or_default();
            // pnpm takes a regular expression between slashes.
            let name = match name.strip_prefix('/') {
                Some(pattern) => format!("{}*", pattern.trim_matches(['^', '$', '/', '.', '*'])),
                None => name.to_owned(),
            };
            for pattern in [format!("pre{name}"), format!("post{name}"), name] {
                let scripts = manifest["scripts"].as_object().into_iter().flatten();
                for (_, line) in scripts.filter(|(name, _)| fits(&pattern, name)) {
                    self.push(line.as_str().unwrap_or_default(), directory, None);
                }
                self.watch(&path).keys.extend([format!("scripts/{pattern}"), format!("wireit/{pattern}")]);
            }
        }
    }

    /// Filters are not read: every package of the workspace is taken to be meant.
    pub(super) fn workspace_scripts(&mut self, arguments: &[String], directory: &str) {
        let words = arguments.iter().map(|word| word.rsplit('=').next().unwrap_or_default());
        let names: Vec<_> = words.flat_map(|word| word.split(',')).map(str::to_owned).collect();
        if !self.is_first(&format!("workspaces {names:?}"), directory) {
            return;
        }
        let mut members = Vec::new();
        for name in ["package.json", "pnpm-workspace.yaml", "lerna.json"] {
            let path = paths::join(directory, name);
            let settings = self.text(&path).map(|text| formats::read(&path, &text)).unwrap_or_default();
            let lists = settings
                .iter()
                .filter(|(key, _)| key.first().is_some_and(|key| fits_any("workspaces packages", key)));
            members.extend(
                lists.flat_map(|(_, list)| list.lines()).map(|member| paths::join(directory, member)),
            );
        }
        for path in self.paths.iter().filter(|path| paths::name(path) == "package.json") {
            let package = paths::directory(path);
            let is_ours = suite::role(path) == Role::Product && !paths::is_under(path, &["node_modules"]);
            if is_ours && members.iter().any(|member| fits(member, package)) {
                self.scripts(&names, package);
            }
        }
    }

    pub(super) fn concurrently(&mut self, arguments: &[String], directory: &str) {
        for word in arguments.iter().filter(|word| !word.starts_with('-')) {
            match word.split_once(':') {
                Some(("npm" | "pnpm" | "yarn" | "bun", name)) => self.scripts(&[name.to_owned()], directory),
                _ => self.push(word, directory, None),
            }
        }
    }

    pub(super) fn recipes(&mut self, is_just: bool, arguments: &[String], directory: &str) {
        let mut directory = directory.to_owned();
        let mut names = match is_just {
            true => vec!["justfile", "Justfile", ".justfile"],
            false => vec!["GNUmakefile", "makefile", "Makefile"],
        };
        let mut goals = Vec::new();
        let mut words = arguments.iter();
        while let Some(word) = words.next() {
            match word.as_str() {
                "-C" | "--directory" => {
                    directory = paths::join(&directory, words.next().map_or("", String::as_str))
                }
                "-f" | "--file" | "--justfile" => names = Vec::from_iter(words.next().map(String::as_str)),
                _ if word.starts_with('-') || word.contains('=') || word.parse::<u32>().is_ok() => {}
                _ => goals.push(word.clone()),
            }
        }

        let mut recipes = Recipes::default();
        let mut unread: Vec<_> = names.iter().map(|name| paths::join(&directory, name)).collect();
        let mut files = BTreeSet::new();
        while let Some(path) = unread.pop().filter(|_| files.len() < MOST_INCLUDES) {
            if let (true, Some(text)) = (files.insert(path.clone()), self.text(&path)) {
                recipes.read(&text, is_just);
                unread.extend(recipes.includes.drain(..).map(|include| paths::join(&directory, &include)));
            }
        }

        let mut used = Used { has_default_goal: goals.is_empty(), ..Used::default() };
        goals.extend(recipes.default_goal().filter(|_| used.has_default_goal).map(str::to_owned));
        let mut reached = BTreeSet::new();
        while let Some(goal) = goals.pop() {
            let (true, Some(rule)) = (reached.insert(goal.clone()), recipes.rules.get(&goal)) else {
                continue;
            };
            let prerequisites = recipes.expand(&rule.prerequisites.join(" "), &mut used);
            goals.extend(
                prerequisites.split_whitespace().map(|name| name.trim_matches(['(', ')']).to_owned()),
            );
            for command in &rule.commands {
                self.push(
                    recipes.expand(command, &mut used).trim_start_matches(['-', '+']),
                    &directory,
                    None,
                );
            }
        }
        used.names.extend(reached);
        for path in files {
            let known = self.watch(&path).recipes.get_or_insert_default();
            known.names.extend(used.names.iter().cloned());
            known.has_default_goal |= used.has_default_goal;
            known.is_just = is_just;
        }
    }
}
