//! A changed file that holds test code, read on both sides.

use super::languages;
use super::layout::{self, Role, Selection};
use super::outline::{Item, Kind, Outline, Scope};
use crate::change::{self, Change};
use crate::paths;
use crate::syntax::{Code, Language, hash};

pub(super) struct File<'a> {
    pub(super) change: &'a Change,
    pub(super) role: Role,
    /// Whether each side is one item.
    pub(super) is_whole: bool,
    pub(super) before: Side,
    pub(super) after: Side,
}

/// Empty where the file is absent.
#[derive(Default)]
pub(super) struct Side {
    pub(super) text: String,
    pub(super) outline: Outline,
}

impl<'a> File<'a> {
    pub(super) fn read(change: &'a Change, selection: &Selection) -> Option<Self> {
        let path = change.path.as_str();
        let mut role = layout::role(path);
        if role == Role::Product && paths::extension(path) != "rs" || change.is_cosmetic() {
            return None;
        }
        let language = match role {
            _ if change.is_opaque => None,
            Role::Data => paths::is_under(path, &["__snapshots__"])
                .then_some(Language::Tsx)
                .filter(|_| path.ends_with(".snap")),
            _ => Language::of(path).filter(|language| *language != Language::Shell),
        };
        if role == Role::Product && language.is_none() {
            return None;
        }
        let read = |bytes: &Option<Vec<u8>>, role| match bytes {
            Some(bytes) => Side::read(bytes, path, language, role, selection),
            None => Side::default(),
        };
        let (mut before, mut after) = (read(&change.before, role), read(&change.after, role));
        if role == Role::Product && (before.is_test_module(path) || after.is_test_module(path)) {
            role = Role::TestCode;
            (before, after) = (read(&change.before, role), read(&change.after, role));
        }
        Some(Self { change, role, is_whole: language.is_none(), before, after })
    }

    pub(super) fn path(&self) -> &'a str {
        &self.change.path
    }

    pub(super) fn has_tests(&self) -> bool {
        self.before.items().iter().chain(self.after.items()).any(Item::is_test)
    }
}

impl Side {
    fn read(bytes: &[u8], path: &str, language: Option<Language>, role: Role, selection: &Selection) -> Self {
        let text = change::text(bytes);
        let outline =
            language.and_then(|language| languages::outline(language, path, &text, role != Role::Product));
        let whole = || Outline { items: vec![whole(bytes, &text, path, role)], ..Outline::default() };
        let mut outline = outline.unwrap_or_else(whole);
        let standing = selection.standing(path);
        for item in &mut outline.items {
            item.standing = item.standing.min(standing);
        }
        Self { text, outline }
    }

    pub(super) fn items(&self) -> &[Item] {
        &self.outline.items
    }

    /// Whether this Rust file, away from any test directory, holds nothing but test code.
    fn is_test_module(&self, path: &str) -> bool {
        let has_bare_test = self.items().iter().any(|item| item.is_test() && item.scope.is_empty());
        has_bare_test && paths::stem(path).contains("test")
            || self.text.lines().any(|line| line == "#![cfg(test)]")
    }
}

fn whole(bytes: &[u8], text: &str, path: &str, role: Role) -> Item {
    let code = match role {
        // In data, any space may be what is tested.
        Role::Data if str::from_utf8(bytes).is_ok() => Code { print: hash(text), words: Vec::new() },
        Role::Data => Code { print: hash(bytes), words: Vec::new() },
        _ => Code::of_plain(text),
    };
    let kind = if role == Role::TestCode && layout::has_test_name(path) { Kind::Test } else { Kind::Helper };
    Scope::root().item(kind, paths::name(path), code, 0..text.len())
}
