//! Packages and build targets that come and go, and take their settings with them.

use std::collections::{BTreeSet, HashSet};

use super::formats::{self, Settings};
use crate::change::Change;
use crate::paths::{self, fits, fits_any};

/// Lists of the packages that a command runs in. They may grow.
const MEMBER_LISTS: &[(&str, &str)] = &[
    ("Cargo.toml", "workspace/members"),
    ("package.json", "workspaces"),
    ("pnpm-workspace.yaml", "packages"),
    ("pom.xml", "project/modules"),
];

pub(super) struct Packages<'a> {
    /// The directories whose manifest is gone.
    removed: HashSet<&'a str>,
    /// The names of the Rust files that come or go, with `_` for `-`.
    passing_targets: HashSet<String>,
}

impl<'a> Packages<'a> {
    pub(super) fn of(changes: &'a [Change]) -> Self {
        let manifests =
            changes.iter().filter(|change| change.is_removed() && paths::is_manifest(&change.path));
        let passing = changes.iter().filter(|change| change.is_added() || change.is_removed());
        let targets = passing
            .filter_map(|Change { path, .. }| path.strip_suffix("/main.rs").or(path.strip_suffix(".rs")));
        Self {
            removed: manifests.map(|change| paths::directory(&change.path)).collect(),
            passing_targets: targets.map(|target| paths::name(target).replace('-', "_")).collect(),
        }
    }

    /// Whether the file went with its package. Any tests that did so are reported by themselves.
    pub(super) fn took_along(&self, change: &Change) -> bool {
        change.is_removed()
            && paths::ancestors(&change.path).any(|directory| self.removed.contains(directory))
    }

    /// Whether the key is in the `[[test]]` or `[[bin]]` entry of a file that comes or goes.
    pub(super) fn is_of_passing_target(&self, path: &str, key: &[String]) -> bool {
        let [table, name, ..] = key else { return false };
        paths::name(path) == "Cargo.toml"
            && fits_any("test bin", table)
            && self.passing_targets.contains(&name.replace('-', "_"))
    }

    /// The key of the file's list of members, if that has dropped a package that is still there.
    pub(super) fn shrunken_list(&self, path: &str, before: &Settings, after: &Settings) -> Option<String> {
        let (_, list) = MEMBER_LISTS.iter().find(|(name, _)| *name == paths::name(path))?;
        let members = |settings: &Settings| -> BTreeSet<String> {
            let lists = settings.iter().filter(|(key, _)| formats::covers(list, key));
            let members = lists.flat_map(|(_, members)| members.lines());
            members.map(|member| paths::join(paths::directory(path), member)).collect()
        };
        let (old, new) = (members(before), members(after));
        let globs: Vec<_> = new.iter().filter(|member| member.contains('*')).collect();
        let is_accounted_for = |member: &String| {
            self.removed.contains(member.as_str())
                || globs.iter().any(|glob| fits(glob, member))
                || member.contains('*') && self.removed.iter().any(|gone| fits(member, gone))
        };
        (!old.difference(&new).all(is_accounted_for)).then(|| list.replace('/', "."))
    }
}
