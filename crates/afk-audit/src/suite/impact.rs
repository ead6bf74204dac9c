//! Whether a change to a file could alter what the base's tests prove, and what ties the file to others.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use afk_protocol::{Finding, FindingKind};

use super::file::File;
use super::layout::Role;
use super::outline::{Item, Kind, gained_mark};
use super::pairing::Pairing;
use crate::paths;
use crate::syntax::hash;

/// How many of the files that a file's tests came from are searched for its helpers.
const MOST_ORIGINS: usize = 8;

#[derive(Clone, Default)]
pub(super) struct Impact {
    /// A test of the base, or something that it leans on, is changed or gone.
    pub(super) is_disturbed: bool,
    /// Code moved in or out, or another file uses a helper that is new here. Alone, either version may not compile.
    pub(super) is_entangled: bool,
    pub(super) has_new_tests: bool,
    /// The other files that its tests came from.
    pub(super) origins: Vec<usize>,
    /// Where the candidate's file has gained a hook, or a definition that shadows what earlier tests use.
    pub(super) intrusions: Vec<Range<usize>>,
}

/// The helpers, hooks and imports on one side of a file.
struct Support<'a> {
    prints: HashSet<u64>,
    names: HashMap<&'a str, &'a Item>,
}

impl<'a> Support<'a> {
    fn of(items: &'a [Item]) -> Self {
        let support = || items.iter().filter(|item| !item.is_test());
        Self {
            prints: support().map(|item| item.code.print).collect(),
            names: support().map(|item| (item.name.as_str(), item)).collect(),
        }
    }

    fn lacks(&self, item: &Item) -> bool {
        !item.is_test() && !self.prints.contains(&item.code.print)
    }
}

/// What the whole change does to helpers and hooks.
struct Survey<'a> {
    before: Vec<Support<'a>>,
    after: Vec<Support<'a>>,
    /// The prints and the names of those that left one file and came to another.
    moved: HashSet<u64>,
    moved_names: HashSet<&'a str>,
    /// For each word in the candidate's test code, the one file that has it, or `None` if several do.
    users: HashMap<u64, Option<usize>>,
}

/// Also finds the helpers and hooks that have begun to skip the tests that use them.
pub(super) fn assess(files: &[File], pairing: &Pairing, findings: &mut Vec<Finding>) -> Vec<Impact> {
    let mut impacts = by_tests(files.len(), pairing);
    let survey = Survey::of(files);
    let mut old_tests = vec![Vec::new(); files.len()];
    for (_, now) in &pairing.pairs {
        old_tests[now.file].push(now.item);
    }
    for (index, (file, impact)) in files.iter().zip(&mut impacts).enumerate() {
        let surroundings = Surroundings::of(file, index, &old_tests[index]);
        survey.weigh_losses(&surroundings, impact);
        findings.extend(survey.weigh_gains(&surroundings, impact));
        impact.is_disturbed |= survey.may_replace_a_module(file, index);
    }
    impacts
}

impl<'a> Survey<'a> {
    fn of(files: &'a [File]) -> Self {
        let before: Vec<_> = files.iter().map(|file| Support::of(file.before.items())).collect();
        let after: Vec<_> = files.iter().map(|file| Support::of(file.after.items())).collect();
        let (mut lost, mut gained) = (HashSet::new(), Vec::new());
        let mut users = HashMap::new();
        for (index, file) in files.iter().enumerate() {
            let missing = file.before.items().iter().filter(|item| after[index].lacks(item));
            lost.extend(missing.map(|item| item.code.print));
            gained.extend(file.after.items().iter().filter(|item| before[index].lacks(item)));
            for word in file.after.items().iter().flat_map(|item| &item.code.words) {
                let user = users.entry(*word).or_insert(Some(index));
                *user = user.filter(|user| *user == index);
            }
        }
        gained.retain(|item| item.kind != Kind::Import && lost.contains(&item.code.print));
        let moved = gained.iter().map(|item| item.code.print).collect();
        let moved_names = gained.iter().map(|item| item.name.as_str()).collect();
        Self { before, after, moved, moved_names, users }
    }

    fn weigh_losses(&self, place: &Surroundings, impact: &mut Impact) {
        let after = &self.after[place.index];
        for item in
            place.file.before.items().iter().filter(|item| item.kind != Kind::Import && after.lacks(item))
        {
            // What takes its place is what the tests now use, even if the old code is kept somewhere.
            let is_replaced = after.names.get(item.name.as_str()).is_some_and(|now| now.kind == Kind::Helper);
            let has_moved = self.moved.contains(&item.code.print) && !is_replaced;
            impact.is_entangled |= has_moved;
            impact.is_disturbed |= !has_moved || item.kind == Kind::Hook && !place.scopes.is_empty();
        }
    }

    fn weigh_gains(&self, place: &Surroundings, impact: &mut Impact) -> Option<Finding> {
        let sources: Vec<_> =
            [&place.index].into_iter().chain(&impact.origins).map(|file| &self.before[*file]).collect();
        let took_in_tests = !impact.origins.is_empty();
        let mut skip = None;
        for item in place.file.after.items().iter().filter(|item| sources[0].lacks(item)) {
            let earlier = sources.iter().find_map(|source| source.names.get(item.name.as_str()));
            let has_moved = self.moved.contains(&item.code.print);
            let is_harmless = match item.kind {
                _ if sources.iter().any(|source| !source.lacks(item)) => true,
                Kind::Hook => !place.is_hooked_by(item) || has_moved && place.file.change.is_added(),
                Kind::Import if self.moved_names.contains(item.name.as_str()) => true,
                Kind::Import if took_in_tests && earlier.is_none_or(|earlier| earlier.gist == item.gist) => {
                    true
                }
                _ => has_moved && earlier.is_none() || !place.words.contains(&hash(&item.name)),
            };
            impact.is_disturbed |= !is_harmless;
            if !is_harmless
                && item.kind != Kind::Import
                && earlier.is_none_or(|earlier| earlier.kind == Kind::Import)
            {
                impact.intrusions.push(item.range.clone());
            }
            impact.is_entangled |=
                has_moved || item.kind == Kind::Helper && self.is_used_elsewhere(&item.name, place.index);

            let replaces_a_helper =
                item.kind == Kind::Helper && sources[0].names.contains_key(item.name.as_str());
            if !is_harmless || replaces_a_helper {
                skip = skip.or(gained_mark(earlier.map_or(&[], |earlier| &earlier.marks), &item.marks));
            }
        }
        skip.map(|mark| Finding {
            kind: FindingKind::TestSkipped,
            path: place.file.path().to_owned(),
            detail: format!("code that earlier tests run now calls `{}`", mark.label),
        })
    }

    /// Jest takes a file under `__mocks__` in place of a package, and pytest looks for modules beside the test.
    fn may_replace_a_module(&self, file: &File, index: usize) -> bool {
        let (path, stem) = (file.path(), paths::stem(file.path()));
        let is_python_module =
            path.ends_with(".py") && !file.has_tests() && !matches!(stem, "conftest" | "__init__");
        let is_stray =
            is_python_module && file.role == Role::TestCode && !self.is_used_elsewhere(stem, index);
        let is_new = file.change.is_added()
            && !file.after.items().iter().any(|item| self.moved.contains(&item.code.print));
        is_new && (is_stray || paths::is_under(path, &["__mocks__"]))
    }

    fn is_used_elsewhere(&self, name: &str, index: usize) -> bool {
        self.users.get(&hash(name)).is_some_and(|user| *user != Some(index))
    }
}

fn by_tests(count: usize, pairing: &Pairing) -> Vec<Impact> {
    let mut impacts = vec![Impact::default(); count];
    for (old, now) in &pairing.pairs {
        let is_changed = old.item.code.print != now.item.code.print
            || now.item.standing < old.item.standing
            || gained_mark(&old.item.marks, &now.item.marks).is_some();
        for file in [old.file, now.file] {
            impacts[file].is_disturbed |= is_changed && old.item.kind == Kind::Test;
            impacts[file].is_entangled |= old.file != now.file;
        }
        let origins = &mut impacts[now.file].origins;
        if old.file != now.file && origins.len() < MOST_ORIGINS && !origins.contains(&old.file) {
            origins.push(old.file);
        }
    }
    for test in &pairing.gone {
        impacts[test.file].is_disturbed |= test.item.kind == Kind::Test;
    }
    for test in &pairing.new {
        impacts[test.file].has_new_tests = true;
    }
    impacts
}

/// What was there before, in the file that an item is added to.
struct Surroundings<'a> {
    file: &'a File<'a>,
    index: usize,
    /// A new definition of one of these shadows what the earlier code meant by it.
    words: HashSet<u64>,
    /// Those that hold earlier tests, sorted.
    scopes: Vec<&'a str>,
    serves_other_files: bool,
}

impl<'a> Surroundings<'a> {
    fn of(file: &'a File, index: usize, old_tests: &[&'a Item]) -> Self {
        let moved_in = old_tests.iter().copied().filter(|_| file.change.is_added());
        let earlier = file.before.items().iter().chain(moved_in);
        let words = earlier.flat_map(|item| item.code.words.iter().copied()).collect();
        let mut scopes: Vec<_> = old_tests.iter().map(|test| test.scope.as_str()).collect();
        scopes.sort_unstable();
        let is_loaded_unasked =
            paths::fits_any("conftest.py __init__.py *_test.go", paths::name(file.path()));
        let is_old_helper = !file.change.is_added() && !file.has_tests() && file.role != Role::Product;
        Self { file, index, words, scopes, serves_other_files: is_loaded_unasked || is_old_helper }
    }

    fn is_hooked_by(&self, hook: &Item) -> bool {
        let next = self.scopes.get(self.scopes.partition_point(|scope| *scope < hook.scope.as_str()));
        self.serves_other_files || next.is_some_and(|scope| scope.starts_with(&hook.scope))
    }
}
