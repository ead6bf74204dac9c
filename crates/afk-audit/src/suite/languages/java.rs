//! Java: the test methods of JUnit and TestNG.

use std::collections::HashSet;

use tree_sitter::Node;

use super::{calls, nameless};
use crate::paths::fits_any;
use crate::suite::layout::Standing;
use crate::suite::outline::{Item, Kind, Mark, Outline, Scope};
use crate::syntax::{Code, children, field, source};

const TESTS: &str = "Test *Test TestFactory TestTemplate Property Theory";
const HOOKS: &str = "Before* After* Rule ClassRule RegisterExtension";
const SKIPPING_CALLS: &str = "assume* assumingThat abort";

pub(super) fn outline(root: Node, text: &str) -> Outline {
    let mut items = Vec::new();
    members(root, &Scope::root(), false, text, &mut items);
    Outline { items, ..Outline::default() }
}

/// JUnit 3, which goes `by_name`, runs each method whose name starts with `test`.
fn members(body: Node, scope: &Scope, by_name: bool, text: &str, items: &mut Vec<Item>) {
    for node in children(body) {
        let modifiers = Modifiers::of(node, text);
        let name = field(node.child_by_field_name("declarator").unwrap_or(node), "name", text);
        let is_test = modifiers.has(TESTS) || by_name && name.starts_with("test");
        match (node.kind(), node.child_by_field_name("body")) {
            ("package_declaration", _) => {}
            ("import_declaration", _) => {
                let path = source(node, text).trim_end_matches(';').rsplit(' ').next().unwrap_or_default();
                items.push(scope.import(
                    path.rsplit('.').next().unwrap_or(path),
                    path,
                    "",
                    node.byte_range(),
                ));
            }
            ("class_declaration", Some(inner_body)) if scope.has_room() => {
                let header =
                    [&modifiers.annotations, node.child_by_field_name("superclass").as_slice()].concat();
                let header = Code::of(&header, &HashSet::new(), text);
                let mut inner = scope.inner(name, ".", modifiers.marks()).shaped_by(&header);
                let is_nested = body.kind() == "class_body";
                if modifiers.has("abstract private") || is_nested && !modifiers.has("Nested static") {
                    inner.standing = Standing::Doubtful;
                }
                members(inner_body, &inner, field(node, "superclass", text).contains("Test"), text, items);
            }
            ("method_declaration", _) if is_test => {
                let marks = [modifiers.marks(), calls(node, SKIPPING_CALLS, text)].concat();
                let mut test = scope.test(name, nameless(node, node, text), marks, node.byte_range());
                if modifiers.has("private static") {
                    test.standing = Standing::Unreachable;
                }
                items.push(test);
            }
            _ => {
                let is_hook = name.is_empty() || modifiers.has(HOOKS) || matches!(name, "setUp" | "tearDown");
                let kind = if is_hook { Kind::Hook } else { Kind::Helper };
                let marks = calls(node, SKIPPING_CALLS, text);
                items.push(Item {
                    marks,
                    ..scope.item(kind, name, Code::of_node(node, text), node.byte_range())
                });
            }
        }
    }
}

struct Modifiers<'a> {
    annotations: Vec<Node<'a>>,
    /// Keywords, and the names of the annotations.
    words: Vec<&'a str>,
    text: &'a str,
}

impl<'a> Modifiers<'a> {
    fn of(declaration: Node<'a>, text: &'a str) -> Self {
        let list = declaration.child(0).filter(|first| first.kind() == "modifiers");
        let all: Vec<_> = list.map(|list| list.children(&mut list.walk()).collect()).unwrap_or_default();
        let words =
            all.iter().map(|node| if node.is_named() { simple_name(*node, text) } else { node.kind() });
        let annotations = all.iter().copied().filter(|node| node.kind().ends_with("annotation")).collect();
        Self { annotations, words: words.collect(), text }
    }

    fn has(&self, patterns: &str) -> bool {
        self.words.iter().any(|word| fits_any(patterns, word))
    }

    fn marks(&self) -> Vec<Mark> {
        let mark = |annotation: &Node| {
            let name = simple_name(*annotation, self.text);
            let arguments: String = field(*annotation, "arguments", self.text).split_whitespace().collect();
            match name {
                "Disabled" | "Ignore" => Some(Mark::new(&format!("@{name}"), 0)),
                "Test" if arguments.contains("enabled=false") => Some(Mark::new("enabled = false", 0)),
                "Test" if arguments.contains("expected") => Some(Mark::new("an expected exception", 0)),
                _ if fits_any("Disabled* EnabledIf* EnabledOn* EnabledFor* EnabledIn*", name) => {
                    Some(Mark::new(&format!("@{name}"), Code::of_node(*annotation, self.text).print))
                }
                _ => None,
            }
        };
        self.annotations.iter().filter_map(mark).collect()
    }
}

fn simple_name<'a>(annotation: Node, text: &'a str) -> &'a str {
    field(annotation, "name", text).rsplit('.').next().unwrap_or_default()
}
