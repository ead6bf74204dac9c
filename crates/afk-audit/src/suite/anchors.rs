//! Test files that must stay where the candidate has them, since product code moved with them or names them.
//! In these, the base's tests are put back one by one.

use std::collections::{HashMap, HashSet};

use super::file::File;
use super::layout::{Role, role};
use super::modules::module_key;
use super::outline::{Item, Kind};
use super::overlays::Overlays;
use super::splice::Edit;
use crate::change::{self, Change, NewPackages};
use crate::paths;

/// Whether each file is anchored. One that is gone is anchored if its tests went to one that is.
pub(super) fn find(Overlays { changes, files, pairing, .. }: &Overlays) -> Vec<bool> {
    let product_directories = |has_it: fn(&Change) -> bool| -> HashSet<_> {
        let product = changes.iter().filter(|change| has_it(change) && role(&change.path) == Role::Product);
        product.map(|change| paths::directory(&change.path)).collect()
    };
    let emptied = product_directories(Change::is_removed);
    let filled = product_directories(Change::is_added);

    let is_needed = needed_by_new_code(changes, files);
    let mut is_anchored = is_needed.clone();
    for (old, now) in pairing.pairs.iter().filter(|(old, now)| old.file != now.file) {
        let (from, to) = (&files[old.file], &files[now.file]);
        let (source, target) = (paths::directory(from.path()), paths::directory(to.path()));
        let was_inline = from.role == Role::Product;
        let code_went_too =
            was_inline || source != target && emptied.contains(source) && filled.contains(target);
        let stays_inline = was_inline && to.role == Role::Product;
        if from.change.is_removed() && code_went_too || stays_inline || is_needed[now.file] {
            is_anchored[now.file] = true;
            is_anchored[old.file] |= from.change.is_removed() || was_inline;
        }
    }
    is_anchored
}

/// Whether each file is new, and the build would break without it.
fn needed_by_new_code(changes: &[Change], files: &[File]) -> Vec<bool> {
    let manifests = changes.iter().filter(|change| paths::name(&change.path) == "Cargo.toml");
    let manifests: Vec<_> =
        manifests.filter_map(|change| change.after.as_deref().map(change::text)).collect();
    let tables = manifests.iter().flat_map(|text| text.split("[[test]]").skip(1));
    let targets: HashSet<_> = tables.filter_map(|table| table.split('"').nth(1)).collect();
    let new_modules = files.iter().filter(|file| file.role == Role::Product && file.change.is_added());
    let declarations = new_modules.flat_map(|file| &file.after.outline.declarations);
    let declared: HashSet<_> = declarations.map(|declaration| declaration.module.as_str()).collect();
    let new_packages = NewPackages::of(changes);

    let is_needed = |file: &File| {
        let path = file.path();
        file.role == Role::Product
            || new_packages.hold(path)
            || targets.contains(paths::stem(path))
            || paths::ancestors(path).chain([module_key(path)]).any(|module| declared.contains(module))
    };
    files.iter().map(|file| file.change.is_added() && is_needed(file)).collect()
}

/// By file of the candidate, the edits that give its tests and helpers the code that they had.
pub(super) fn restoring_edits(
    Overlays { files, impacts, pairing, .. }: &Overlays,
) -> HashMap<usize, Vec<Edit>> {
    let mut edits = HashMap::<usize, Vec<Edit>>::new();
    let mut put_back = |old: &Item, from: usize, now: &Item, to: usize| {
        if old.code.print != now.code.print {
            let text = files[from].before.text[old.range.clone()].to_owned();
            edits.entry(to).or_default().push((now.range.clone(), text));
        }
    };
    for (old, now) in &pairing.pairs {
        put_back(old.item, old.file, now.item, now.file);
    }
    let old_helpers: Vec<_> = files.iter().map(|file| helpers(file.before.items())).collect();
    for (index, (file, impact)) in files.iter().zip(*impacts).enumerate() {
        for (name, now) in helpers(file.after.items()) {
            let mut origins = [&index].into_iter().chain(&impact.origins);
            let earlier = origins.find_map(|from| Some((*from, old_helpers[*from].get(&name)?)));
            if let Some((from, old)) = earlier {
                put_back(old, from, now, index);
            }
        }
    }
    for (index, impact) in impacts.iter().enumerate() {
        for range in &impact.intrusions {
            edits.entry(index).or_default().push((range.clone(), String::new()));
        }
    }
    edits
}

/// By scope and name.
fn helpers(items: &[Item]) -> HashMap<(&str, &str), &Item> {
    let helpers = items.iter().filter(|item| item.kind == Kind::Helper && !item.range.is_empty());
    helpers.map(|item| ((item.scope.as_str(), item.name.as_str()), item)).collect()
}
