//! The files to lay over one tree so that it has the other's tests.

use std::collections::HashSet;

use super::file::File;
use super::impact::Impact;
use super::layout::Role;
use super::modules::module_key;
use super::pairing::Pairing;
use super::{anchors, splice};
use crate::{Change, Content, Overlay, paths};

pub(super) struct Overlays<'a> {
    pub(super) changes: &'a [Change],
    pub(super) files: &'a [File<'a>],
    pub(super) impacts: &'a [Impact],
    pub(super) pairing: &'a Pairing<'a>,
}

impl Overlays<'_> {
    /// If each disturbed file stands alone, only those go back. Otherwise all the test code does, since the
    /// candidate's tests may not work with the base's helpers and fixtures, nor the base's with the candidate's.
    pub(super) fn base_tests(&self) -> Vec<Overlay> {
        let all = || self.files.iter().zip(self.impacts);
        if !self.impacts.iter().any(|impact| impact.is_disturbed) {
            return Vec::new();
        }
        let is_wide = all().any(|(file, impact)| {
            let stands_alone = file.has_tests() && !impact.is_entangled;
            impact.is_disturbed && !stands_alone || file.change.is_removed() && file.role != Role::Product
        });
        let is_anchored = anchors::find(self);
        let mut edits = anchors::restoring_edits(self);
        let mut overlays = Vec::new();
        for (index, (file, impact)) in all().enumerate() {
            let content = match file.role {
                _ if !impact.is_disturbed && !is_wide => None,
                _ if is_anchored[index] => {
                    edits.remove(&index).map(|edits| spliced(splice::apply(&file.after.text, edits)))
                }
                Role::Product if file.change.is_removed() || !has_other_regions(file) => None,
                Role::Product => Some(spliced(splice::transplant(&file.after, &file.before))),
                _ if file.change.is_added() => Some(Content::Absent),
                _ => Some(Content::Other),
            };
            overlays.extend(content.map(|content| Overlay { path: file.path().to_owned(), content }));
        }
        overlays
    }

    pub(super) fn new_tests(&self) -> Vec<Overlay> {
        // A new module's tests are laid over the base without its code, and so fail to compile there.
        let is_new_module = |file: &&File| file.role == Role::Product && file.change.is_added();
        let needs_modules = self.files.iter().zip(self.impacts).any(|(file, impact)| {
            let declares_tests = file.after.outline.declarations.iter().any(|module| module.is_for_tests);
            is_new_module(&file) && (impact.has_new_tests || declares_tests)
        });
        let new_modules = self.files.iter().filter(is_new_module).filter(|_| needs_modules);
        let mut new_modules: HashSet<_> = new_modules.map(|file| module_key(file.path())).collect();
        for file in self.files.iter().filter(|file| file.change.is_removed()) {
            new_modules.remove(module_key(file.path()));
        }

        let mut overlays = Vec::new();
        for (file, impact) in self.files.iter().zip(self.impacts) {
            let is_needed =
                impact.has_new_tests || impact.is_entangled || !file.has_tests() || has_new_modules(file);
            let content = match file.role {
                Role::Product if file.change.is_removed() => None,
                Role::Product if file.change.is_added() && !new_modules.contains(module_key(file.path())) => {
                    None
                }
                Role::Product => inline_tests(file, is_needed, &new_modules),
                _ if !is_needed => None,
                _ if file.change.is_removed() => Some(Content::Absent),
                _ => Some(Content::Other),
            };
            overlays.extend(content.map(|content| Overlay { path: file.path().to_owned(), content }));
        }
        overlays
    }
}

fn inline_tests(file: &File, is_needed: bool, new_modules: &HashSet<&str>) -> Option<Content> {
    let declarations = file.after.outline.declarations.iter().filter(|module| !module.is_for_tests);
    let declarations = declarations.filter(|declaration| new_modules.contains(declaration.module.as_str()));
    let lines: String =
        declarations.map(|declaration| format!("mod {};\n", paths::name(&declaration.module))).collect();
    match is_needed && has_other_regions(file) {
        true => Some(spliced(splice::transplant(&file.before, &file.after) + &lines)),
        false if lines.is_empty() && !file.change.is_added() => None,
        false => Some(spliced(file.before.text.clone() + &lines)),
    }
}

fn has_other_regions(file: &File) -> bool {
    splice::regions(&file.before) != splice::regions(&file.after)
}

fn has_new_modules(file: &File) -> bool {
    file.after.outline.declarations.len() != file.before.outline.declarations.len()
}

fn spliced(text: String) -> Content {
    Content::Spliced(text.into_bytes())
}
