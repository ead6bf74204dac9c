//! Finding the tests, helpers and skip marks of each language.

mod go;
mod java;
mod python;
mod rust;
mod script;

use std::collections::HashSet;

use tree_sitter::Node;

use super::outline::{Kind, Mark, Outline};
use crate::paths::fits_any;
use crate::syntax::{self, Code, Language};

pub(super) use rust::module_of;

/// `None` for a language whose test files are taken whole.
pub(super) fn outline(language: Language, path: &str, text: &str, is_test_code: bool) -> Option<Outline> {
    let tree = language.parse(text)?;
    let root = tree.root_node();
    Some(match language {
        Language::Rust => rust::outline(root, text, path, is_test_code),
        Language::Python => python::outline(root, text),
        Language::Tsx | Language::TypeScript => script::outline(root, text),
        Language::Go => go::outline(root, text, path),
        Language::Java => java::outline(root, text),
        Language::Shell => return None,
    })
}

/// The code of `node` without the name of `definition`, which is `node` or lies inside it.
fn nameless(node: Node, definition: Node, text: &str) -> Code {
    let holes: HashSet<_> = definition.child_by_field_name("name").iter().map(Node::id).collect();
    Code::of(&[node], &holes, text)
}

/// A variable is harmless until it is used, unless working out its value reaches into other code.
fn variable_kind(value: Node, text: &str) -> Kind {
    const MEDDLING_CALLS: &str = "*setattr *patch* *.start *.mock *.doMock *.spyOn *.stub* *.defineProperty \
        Object.assign pytest.skip pytest.importorskip exec eval";
    let is_deferred = fits_any("lambda *function*", value.kind());
    if is_deferred || calls(value, MEDDLING_CALLS, text).is_empty() { Kind::Helper } else { Kind::Hook }
}

/// A mark for each call under `root` whose callee fits one of `patterns`.
fn calls(root: Node, patterns: &str, text: &str) -> Vec<Mark> {
    const LONGEST_CALLEE: usize = 60;
    const MOST_CALLS: usize = 32;
    let mut marks = Vec::new();
    syntax::walk(root, |node, _| {
        let callee = match node.kind() {
            "call" | "call_expression" => syntax::field(node, "function", text),
            "method_invocation" => syntax::field(node, "name", text),
            _ => return true,
        };
        if callee.len() <= LONGEST_CALLEE && marks.len() < MOST_CALLS && fits_any(patterns, callee) {
            marks.push(Mark::new(callee, 0));
        }
        true
    });
    marks
}
