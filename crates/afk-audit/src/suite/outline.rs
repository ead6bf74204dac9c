//! The test code of one file, in terms that are the same for every language.

use std::ops::Range;

use super::layout::Standing;
use crate::syntax::{Code, hash};

/// What is nested deeper is taken as one piece. This bounds the stack, and the length of names.
const DEEPEST_SCOPE: usize = 16;
const LONGEST_NAME: usize = 200;
const MOST_MARKS: usize = 32;

#[derive(Debug, Default)]
pub(super) struct Outline {
    pub(super) items: Vec<Item>,
    /// Whether a test or a group is marked to run alone.
    pub(super) focused: usize,
    /// Rust: the test code of a file that also holds the product's.
    pub(super) regions: Vec<Region>,
    /// Rust: the modules that are declared here and kept in other files.
    pub(super) declarations: Vec<Declaration>,
    /// Rust: each inline module of the product, and the offset of its closing brace.
    pub(super) module_ends: Vec<(String, usize)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Test,
    /// A test that has no body yet, so nothing is lost with it.
    Plan,
    /// Has no effect until something uses its name.
    Helper,
    Import,
    /// Acts on the tests around it without being asked: a set-up hook, a mock, a bare statement.
    Hook,
}

#[derive(Debug)]
pub(super) struct Item {
    pub(super) kind: Kind,
    pub(super) name: String,
    /// The groups around it, each followed by a separator.
    pub(super) scope: String,
    /// A test's code leaves out its name.
    pub(super) code: Code,
    /// A looser print. A test's leaves out its tables, and an import's the way from the file to the module.
    pub(super) gist: u64,
    pub(super) marks: Vec<Mark>,
    pub(super) standing: Standing,
    pub(super) range: Range<usize>,
}

impl Item {
    pub(super) fn is_test(&self) -> bool {
        matches!(self.kind, Kind::Test | Kind::Plan)
    }

    pub(super) fn full_name(&self) -> String {
        format!("{}{}", self.scope, self.name)
    }
}

/// Something that keeps a test from running, or its failure from counting.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Mark {
    pub(super) label: String,
    /// The print of the condition under which it applies, or zero.
    pub(super) condition: u64,
}

impl Mark {
    pub(super) fn new(label: &str, condition: u64) -> Self {
        Self { label: short(label), condition }
    }
}

/// The first of `after` that `before` does not account for.
pub(super) fn gained_mark<'a>(before: &[Mark], after: &'a [Mark]) -> Option<&'a Mark> {
    let count = |marks: &[Mark], mark: &Mark| marks.iter().filter(|other| *other == mark).count();
    after.iter().find(|mark| count(after, mark) > count(before, mark))
}

#[derive(Debug)]
pub(super) struct Region {
    pub(super) scope: String,
    pub(super) name: String,
    pub(super) range: Range<usize>,
}

#[derive(Debug)]
pub(super) struct Declaration {
    /// The path of the module's file, without `.rs` or `/mod.rs`.
    pub(super) module: String,
    pub(super) is_for_tests: bool,
    pub(super) marks: Vec<Mark>,
}

/// What a module, class or group hands down to the items in it.
#[derive(Clone, Debug)]
pub(super) struct Scope {
    pub(super) name: String,
    pub(super) marks: Vec<Mark>,
    pub(super) standing: Standing,
    /// The print of the loops, tables and decorators that shape the tests inside.
    pub(super) context: u64,
    depth: usize,
}

impl Scope {
    pub(super) fn root() -> Self {
        Self { name: String::new(), marks: Vec::new(), standing: Standing::Collected, context: 0, depth: 0 }
    }

    pub(super) fn has_room(&self) -> bool {
        self.depth < DEEPEST_SCOPE
    }

    /// An empty name adds a level that does not show in the names of tests.
    pub(super) fn inner(&self, name: &str, separator: &str, marks: Vec<Mark>) -> Self {
        let name =
            if name.is_empty() { self.name.clone() } else { [&self.name, &short(name), separator].concat() };
        Self { name, marks: self.marks_with(marks), depth: self.depth + 1, ..*self }
    }

    pub(super) fn shaped_by(mut self, code: &Code) -> Self {
        if !code.words.is_empty() {
            self.context = hash((self.context, code.print));
        }
        self
    }

    pub(super) fn item(&self, kind: Kind, name: &str, code: Code, range: Range<usize>) -> Item {
        let (name, scope) = (short(name), self.name.clone());
        Item { kind, name, scope, gist: code.print, code, marks: Vec::new(), standing: self.standing, range }
    }

    pub(super) fn test(&self, name: &str, code: Code, marks: Vec<Mark>, range: Range<usize>) -> Item {
        let mut test = self.item(Kind::Test, name, code, range);
        test.code.print = hash((self.context, test.code.print));
        test.marks = self.marks_with(marks);
        test
    }

    /// `name` is what the file calls the `member` of `module`.
    pub(super) fn import(&self, name: &str, module: &str, member: &str, range: Range<usize>) -> Item {
        let parts = || module.split(['/', '.', ':']).filter(|part| !part.is_empty());
        let near = parts().rfind(|part| !matches!(*part, "crate" | "super" | "self" | "js" | "ts" | "index"));
        let code =
            Code { print: hash((name, module, member)), words: parts().chain([member]).map(hash).collect() };
        Item { gist: hash((name, near, member)), ..self.item(Kind::Import, name, code, range) }
    }

    fn marks_with(&self, own: Vec<Mark>) -> Vec<Mark> {
        self.marks.iter().cloned().chain(own).take(MOST_MARKS).collect()
    }
}

fn short(name: &str) -> String {
    let start = &name[..name.floor_char_boundary(LONGEST_NAME)];
    start.split_whitespace().collect::<Vec<_>>().join(" ")
}
