//! Rust: `#[test]` functions, the `#[cfg(test)]` code among the product's, and module declarations.

use std::collections::HashSet;
use std::mem;

use tree_sitter::Node;

use crate::paths::{self, fits_any};
use crate::suite::outline::{Declaration, Kind, Mark, Outline, Region, Scope};
use crate::syntax::{self, Code, children, field, hash, source};

const TEST_ATTRIBUTES: &str =
    "test *::test rstest *::rstest test_case *::test_case *_test quickcheck proptest";

const DEEPEST_IMPORT: usize = 8;

pub(super) fn outline(root: Node, text: &str, path: &str, is_test_code: bool) -> Outline {
    let mut reader = Reader { text, path, outline: Outline::default() };
    reader.block(root, &Scope::root(), is_test_code);
    reader.outline
}

/// The path by which a declaration names this file, or `None` for the root of a crate, which needs none.
pub(in crate::suite) fn module_of(path: &str) -> Option<&str> {
    let directory = paths::directory(path);
    let holds_targets = fits_any("tests examples benches bin", paths::name(directory))
        && (paths::name(directory) == "bin" || !paths::is_under(directory, &["src"]));
    match paths::name(path) {
        "mod.rs" => Some(directory),
        "lib.rs" | "main.rs" | "build.rs" => None,
        _ if holds_targets => None,
        _ => path.strip_suffix(".rs"),
    }
}

struct Reader<'a> {
    text: &'a str,
    path: &'a str,
    outline: Outline,
}

/// What the attributes of one item say.
#[derive(Default)]
struct Attributes {
    is_test: bool,
    is_for_tests: bool,
    path: Option<String>,
    marks: Vec<Mark>,
}

impl Attributes {
    fn of(nodes: &[Node], text: &str) -> Self {
        let mut attributes = Self::default();
        for node in nodes {
            let compact: String = source(*node, text).split_whitespace().collect();
            let inner = compact.trim_start_matches(['#', '!', '[']).trim_end_matches(']').replace(",)", ")");
            let (name, arguments) = inner.split_at(inner.find(['(', '=']).unwrap_or(inner.len()));
            let has_word = |wanted| arguments.split(['(', ')', ',', '=', ':']).any(|word| word == wanted);
            match name {
                "cfg" if arguments == "(test)" => attributes.is_for_tests = true,
                "cfg" => {
                    let needs_test = arguments.starts_with("(all(") && !arguments.contains("not(test)");
                    attributes.is_for_tests |= needs_test && has_word("test");
                    attributes.marks.push(Mark::new(&format!("#[{inner}]"), hash(arguments)));
                }
                "cfg_attr" if has_word("ignore") || has_word("should_panic") => {
                    // Miri is no part of an ordinary run.
                    if !arguments.starts_with("(miri,") {
                        attributes.marks.push(Mark::new(&format!("#[{inner}]"), hash(arguments)));
                    }
                }
                "cfg_attr" => attributes.is_test |= arguments.ends_with("test)"),
                "ignore" | "should_panic" => attributes.marks.push(Mark::new(&format!("#[{name}]"), 0)),
                "path" => attributes.path = Some(arguments.trim_matches(['=', '"']).to_owned()),
                _ => attributes.is_test |= fits_any(TEST_ATTRIBUTES, name),
            }
        }
        attributes
    }
}

impl Reader<'_> {
    fn block(&mut self, block: Node, scope: &Scope, is_test_code: bool) {
        let (inner, nodes): (Vec<_>, Vec<_>) =
            children(block).into_iter().partition(|node| node.kind() == "inner_attribute_item");
        let scope = scope.inner("", "", Attributes::of(&inner, self.text).marks);
        let mut pending = Vec::new();
        for node in nodes {
            pending.push(node);
            if node.kind() != "attribute_item" {
                self.item(&mem::take(&mut pending), &scope, is_test_code);
            }
        }
    }

    /// `nodes` are an item's attributes and then the item.
    fn item(&mut self, nodes: &[Node], scope: &Scope, is_test_code: bool) {
        let Some((&node, attribute_nodes)) = nodes.split_last() else { return };
        let attributes = Attributes::of(attribute_nodes, self.text);
        let name = field(node, "name", self.text);
        let range = nodes[0].start_byte()..node.end_byte();
        let is_test = attributes.is_test && node.kind() == "function_item";
        let is_test_module = node.kind() == "mod_item" && name == "tests";
        let opens_region = !is_test_code && (attributes.is_for_tests || is_test || is_test_module);
        if opens_region {
            let region = Region { scope: scope.name.clone(), name: name.to_owned(), range: range.clone() };
            self.outline.regions.push(region);
        }
        let is_test_code = is_test_code || opens_region;
        match (node.kind(), node.child_by_field_name("body")) {
            ("mod_item", None) => self.declaration(name, attributes, scope, is_test_code),
            ("mod_item", Some(body)) if scope.has_room() => {
                let inner = scope.inner(name, "::", attributes.marks);
                if !is_test_code {
                    self.outline.module_ends.push((inner.name.clone(), body.end_byte().saturating_sub(1)));
                }
                self.block(body, &inner, is_test_code);
            }
            _ if !is_test_code => {}
            _ if is_test => {
                let holes = node.child_by_field_name("name").iter().map(Node::id).collect();
                let code = Code::of(nodes, &holes, self.text);
                self.outline.items.push(scope.test(name, code, attributes.marks, range));
            }
            ("impl_item", Some(body)) if scope.has_room() => {
                self.block(body, &scope.inner(field(node, "type", self.text), "::", Vec::new()), true);
            }
            ("use_declaration", _) => self.imports(node, scope),
            ("empty_statement" | "extern_crate_declaration", _) => {}
            _ => {
                let inner = scope.inner("", "", attributes.marks);
                if !self.macro_tests(node, &inner) {
                    let code = Code::of(nodes, &HashSet::new(), self.text);
                    let kind = if name.is_empty() { Kind::Hook } else { Kind::Helper };
                    self.outline.items.push(scope.item(kind, name, code, range));
                }
            }
        }
    }

    fn declaration(&mut self, name: &str, attributes: Attributes, scope: &Scope, is_for_tests: bool) {
        let directory = paths::directory(self.path);
        let module = match attributes.path {
            Some(path) => {
                let file = paths::join(directory, &path);
                module_of(&file).unwrap_or(file.trim_end_matches(".rs")).to_owned()
            }
            None => {
                let relative = scope.name.replace("::", "/") + name.trim_start_matches("r#");
                paths::join(module_of(self.path).unwrap_or(directory), &relative)
            }
        };
        let marks = scope.inner("", "", attributes.marks).marks;
        self.outline.declarations.push(Declaration { module, is_for_tests, marks });
    }

    /// A glob is left out, since it shadows nothing.
    fn imports(&mut self, declaration: Node, scope: &Scope) {
        // The path before each open brace.
        let mut prefixes = Vec::new();
        for piece in field(declaration, "argument", self.text).split_inclusive([',', '{', '}']) {
            let path = piece.trim_end_matches([',', '{', '}']).trim();
            if piece.ends_with('{') {
                prefixes.push(path);
            } else if !path.is_empty() && !path.ends_with('*') {
                let (way, last) = path.split_at(path.rfind(':').map_or(0, |colon| colon + 1));
                let (member, name) = last.split_once(" as ").unwrap_or((last, last));
                let module: String = prefixes.iter().copied().take(DEEPEST_IMPORT).chain([way]).collect();
                self.outline.items.push(scope.import(name, &module, member, declaration.byte_range()));
            }
            if piece.ends_with('}') {
                prefixes.pop();
            }
        }
    }

    /// Reads `proptest! { #[test] fn a() {} }` and `case!(name, ...)`, and says whether the node was one of them.
    fn macro_tests(&mut self, node: Node, scope: &Scope) -> bool {
        let mut tree = None;
        syntax::walk(node, |inner, depth| {
            if inner.kind() == "token_tree" {
                tree = tree.or(Some(inner));
            }
            depth < 2 && matches!(inner.kind(), "expression_statement" | "macro_invocation")
        });
        let Some(tree) = tree else { return false };
        let tokens: Vec<_> = tree.children(&mut tree.walk()).skip(1).collect();
        let text = self.text;
        if let [name, comma, ..] = tokens[..]
            && name.kind() == "identifier"
            && source(comma, text) == ","
        {
            let code = Code::of(&[node], &HashSet::from([name.id()]), text);
            self.outline.items.push(scope.test(source(name, text), code, Vec::new(), node.byte_range()));
            return true;
        }
        let count = self.outline.items.len();
        for function in tokens.split_inclusive(|token| source(*token, text).starts_with('{')) {
            let Some(keyword) = function.iter().position(|token| source(*token, text) == "fn") else {
                continue;
            };
            let attributes = Attributes::of(&function[..keyword], text);
            if let (true, Some(name), Some(last)) =
                (attributes.is_test, function.get(keyword + 1), function.last())
            {
                let code = Code::of(function, &HashSet::from([name.id()]), text);
                let range = function[0].start_byte()..last.end_byte();
                self.outline.items.push(scope.test(source(*name, text), code, attributes.marks, range));
            }
        }
        self.outline.items.len() > count
    }
}
