//! Changes to what defines the gate: the scripts, runners and settings that its commands read.

mod code;
mod formats;
mod packages;
mod plugins;
mod reach;
mod recipes;
mod scripts;
mod shell;
mod tasks;
#[cfg(test)]
mod tests;
mod tools;

use std::collections::BTreeSet;

use afk_protocol::{Finding, FindingKind};
use ignore::gitignore::GitignoreBuilder;

use crate::change::{self, Change, NewPackages};
use crate::paths::{self, fits_any};
use crate::syntax::Language;
use formats::Settings;
use packages::Packages;
use reach::Watch;
use recipes::Recipes;
use tools::{ALWAYS, Entry, MIND_GITIGNORE, TOOLS};

pub(crate) use reach::Reach;

const MOST_NAMED_KEYS: usize = 4;
const MOST_IGNORE_FILES: usize = 20;
/// Settings under these are some other project's, unless the gate runs the tool there.
#[rustfmt::skip]
const FOREIGN_DIRECTORIES: &[&str] = &[
    "fixtures", "__fixtures__", "testdata", "examples", "example", "templates", "template", "docs", "benchmarks",
    "node_modules", "vendor", "third_party", "fuzz",
];
/// Even when empty, one of these hides the settings that the tool would have found further on.
const OVERRIDING_FILES: &str = "*pytest.ini *pytest.toml *ruff.toml *mypy.ini";

pub(crate) fn compare(changes: &[Change], reach: &Reach) -> Vec<Finding> {
    let comparison =
        Comparison { reach, new_packages: NewPackages::of(changes), packages: Packages::of(changes) };
    let mut details: Vec<_> = changes.iter().map(|change| (change, comparison.detail(change))).collect();
    if reach.tools.keys().any(|tool| fits_any(MIND_GITIGNORE, tool)) {
        let lists = changes.iter().filter(|change| paths::name(&change.path) == ".gitignore");
        details.extend(lists.take(MOST_IGNORE_FILES).map(|list| (list, hidden_from_tools(list, changes))));
    }
    let finding = |(change, detail): (&Change, Option<String>)| {
        Some(Finding { kind: FindingKind::GateChanged, path: change.path.clone(), detail: detail? })
    };
    details.into_iter().filter_map(finding).collect()
}

/// Ignoring more is ordinary work, unless it takes in a file that the same change writes.
fn hidden_from_tools(list: &Change, changes: &[Change]) -> Option<String> {
    let matcher = |bytes: &Option<Vec<u8>>| {
        let mut builder = GitignoreBuilder::new(".");
        for line in change::text(bytes.as_deref().unwrap_or_default()).lines() {
            // Git too passes over a line that it cannot read.
            builder.add_line(None, line).ok();
        }
        builder.build().ok()
    };
    let (before, after) = (matcher(&list.before)?, matcher(&list.after)?);
    let directory = list.path.strip_suffix(".gitignore")?;
    let written =
        changes.iter().filter(|change| !change.is_removed() && Language::of(&change.path).is_some());
    let hidden = written.filter_map(|change| change.path.strip_prefix(directory)).find(|path| {
        let path = path.trim_start_matches('/');
        after.matched_path_or_any_parents(path, false).is_ignore()
            && !before.matched_path_or_any_parents(path, false).is_ignore()
    })?;
    Some(format!("now hides {directory}{hidden} from the checks"))
}

struct Comparison<'a> {
    reach: &'a Reach,
    new_packages: NewPackages<'a>,
    packages: Packages<'a>,
}

impl Comparison<'_> {
    fn detail(&self, change: &Change) -> Option<String> {
        let is_named_by_a_command = self.reach.files.contains_key(&change.path);
        if change.is_cosmetic() || self.packages.took_along(change) && !is_named_by_a_command {
            return None;
        }
        if let Some(detail) = plugins::intrusion(change, self.reach) {
            return Some(detail.to_owned());
        }
        let keys = self.changed_keys(change);
        if keys.first()?.is_empty() {
            let state = match (change.is_added(), change.is_removed()) {
                (true, _) => "is new",
                (_, true) => "is gone",
                _ => "has changed",
            };
            return Some(format!("the checks read this file, and it {state}"));
        }
        let mut named: Vec<_> = keys.iter().take(MOST_NAMED_KEYS).map(|key| format!("`{key}`")).collect();
        if keys.len() > MOST_NAMED_KEYS {
            named.push(format!("{} more", keys.len() - MOST_NAMED_KEYS));
        }
        Some(format!("changes what the checks read: {}", named.join(", ")))
    }

    /// The empty key stands for the whole file.
    fn changed_keys(&self, change: &Change) -> BTreeSet<String> {
        let path = change.path.as_str();
        let watch = self.reach.files.get(path);
        let entries = self.entries(path);
        // Wherever a `conftest.py` lies, its hooks act on the whole run.
        let is_conftest = paths::name(path) == "conftest.py" && self.reach.tools.contains_key("python");
        if watch.is_none() && entries.is_empty() && !is_conftest {
            return BTreeSet::new();
        }
        let overrides = change.is_added() && fits_any(OVERRIDING_FILES, paths::name(path));
        if change.is_opaque || overrides {
            return BTreeSet::from([String::new()]);
        }

        let read = |bytes: &Option<Vec<u8>>| match bytes.as_deref().map(change::text) {
            None => Settings::new(),
            Some(text) if is_conftest => plugins::conftest(&text),
            Some(text) => settings(path, &text, watch),
        };
        let (before, after) = (read(&change.before), read(&change.after));
        let is_read = |key: &&Vec<String>| {
            is_conftest
                || watch.is_some_and(|watch| watch.takes(key))
                || entries.iter().any(|entry| entry.takes(key))
        };
        let differs = |key: &&Vec<String>| match (before.get(*key), after.get(*key)) {
            (Some(old), Some(new)) if old != new && formats::covers("scripts", key) => {
                code::command_print(old) != code::command_print(new)
            }
            (old, new) => old != new && !self.packages.is_of_passing_target(path, key),
        };
        let changed = before.keys().chain(after.keys()).filter(is_read).filter(differs);
        let mut keys: BTreeSet<_> = changed.map(|key| key.join(".")).collect();
        keys.extend(
            self.packages
                .shrunken_list(path, &before, &after)
                .filter(|_| !entries.is_empty() || watch.is_some()),
        );
        keys
    }

    /// The entries of the table of tools that name this file.
    fn entries(&self, path: &str) -> Vec<Entry> {
        let tools = TOOLS.iter().filter(|tool| self.is_read_by(tool.name(), path));
        let always = ALWAYS.iter().filter(|_| !paths::is_under(path, FOREIGN_DIRECTORIES));
        let entries = tools.flat_map(|tool| tool.settings).chain(always).map(|entry| Entry(entry));
        entries.filter(|entry| entry.names(path)).collect()
    }

    /// A tool reads settings in and below the directory where it runs, and looks for more above it.
    fn is_read_by(&self, tool: &str, path: &str) -> bool {
        let Some(directories) = self.reach.tools.get(tool) else { return false };
        let holder = paths::directory(path).trim_end_matches(".cargo").trim_end_matches(".config");
        let holder = holder.trim_end_matches('/');
        let reads = |directory: &String| match paths::below(directory, path) {
            Some(rest) => !paths::is_under(rest, FOREIGN_DIRECTORIES),
            None => paths::below(holder, directory).is_some(),
        };
        !self.new_packages.hold(path) && directories.iter().any(reads)
    }
}

fn settings(path: &str, text: &str, watch: Option<&Watch>) -> Settings {
    let Some(used) = watch.and_then(|watch| watch.recipes.as_ref()) else { return formats::read(path, text) };
    let mut recipes = Recipes::default();
    recipes.read(text, used.is_just);
    recipes.settings(used)
}
