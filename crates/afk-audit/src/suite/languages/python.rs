//! Python: what pytest and unittest collect.

use std::collections::{HashMap, HashSet};

use tree_sitter::Node;

use super::{calls, nameless, variable_kind};
use crate::paths::fits_any;
use crate::suite::layout::Standing;
use crate::suite::outline::{Item, Kind, Mark, Outline, Scope};
use crate::syntax::{self, Code, children, field, source};

const SKIPPING_CALLS: &str = "pytest.skip pytest.xfail pytest.importorskip skip xfail *.skipTest *SkipTest";
const PLAIN_MARKS: &str = "skip expectedFailure";
const CONDITIONAL_MARKS: &str = "skip* xfail*";
const HOOKS: &str = "setUp* tearDown* asyncSetUp asyncTearDown setup setup_module setup_class setup_method \
    setup_function teardown* load_tests pytest_* run __call__";

pub(super) fn outline(root: Node, text: &str) -> Outline {
    let mut reader = Reader { text, items: Vec::new(), aliases: HashMap::new() };
    reader.block(root, &Scope::root());
    Outline { items: reader.items, ..Outline::default() }
}

struct Reader<'a> {
    text: &'a str,
    items: Vec<Item>,
    /// Marks that have been given a name, as in `needs_unix = pytest.mark.skipif(...)`.
    aliases: HashMap<&'a str, Mark>,
}

impl<'a> Reader<'a> {
    fn block(&mut self, block: Node, outer: &Scope) {
        let statements = children(block);
        let (mut marks, mut standing) = (Vec::new(), outer.standing);
        for statement in &statements {
            match self.assignment(*statement) {
                Some(("pytestmark", value)) => marks.extend(self.marks(value)),
                Some(("__test__", value)) if source(value, self.text) != "True" => {
                    standing = Standing::Unreachable
                }
                Some((name, value)) if fits_any("pytest.mark.* unittest.skip*", source(value, self.text)) => {
                    let mark = self.marks(value).pop();
                    self.aliases.extend(mark.map(|mark| (name, mark)));
                }
                _ => {}
            }
        }
        let mut scope = outer.inner("", "", marks);
        // Of two definitions with one name, only the last is there when the runner looks.
        let mut later = HashSet::new();
        let names = statements.iter().rev().map(|statement| match self.assignment(*statement) {
            Some((name, _)) => name,
            None => field(definition(*statement), "name", self.text),
        });
        let mut is_shadowed: Vec<_> = names.map(|name| !name.is_empty() && !later.insert(name)).collect();
        for statement in statements {
            scope.standing = if is_shadowed.pop() == Some(true) { Standing::Unreachable } else { standing };
            self.statement(statement, &scope);
        }
    }

    fn statement(&mut self, node: Node, scope: &Scope) {
        let inner = definition(node);
        let name = field(inner, "name", self.text);
        let decorators: Vec<_> =
            children(node).into_iter().filter(|child| child.kind() == "decorator").collect();
        let is_decorated =
            |word| decorators.iter().any(|decorator| source(*decorator, self.text).contains(word));
        match inner.kind() {
            "function_definition"
                if name.starts_with("test") && !is_decorated("fixture(") && !is_decorated(".fixture") =>
            {
                let mut marks: Vec<_> =
                    decorators.iter().flat_map(|decorator| self.marks(*decorator)).collect();
                marks.extend(calls(inner, SKIPPING_CALLS, self.text));
                let test = scope.test(name, nameless(node, inner, self.text), marks, node.byte_range());
                self.items.push(Item { gist: nameless(inner, inner, self.text).print, ..test });
            }
            "function_definition" if fits_any(HOOKS, name) || is_decorated("autouse") => {
                self.support(Kind::Hook, name, node, scope);
            }
            "function_definition" => self.support(Kind::Helper, name, node, scope),
            "class_definition" if scope.has_room() => self.class(inner, &decorators, scope),
            "import_from_statement" if source(node, self.text).ends_with('*') => {
                self.support(Kind::Hook, "", node, scope);
            }
            "import_statement" | "import_from_statement" => self.imports(node, scope),
            "if_statement" if field(node, "condition", self.text).starts_with("__name__") => {}
            "if_statement" | "try_statement" | "with_statement" | "for_statement" if scope.has_room() => {
                self.compound(node, scope);
            }
            "future_import_statement" | "pass_statement" => {}
            _ => match self.assignment(node) {
                Some((name, value)) if name != "pytestmark" && !name.contains(['.', '[', ',']) => {
                    self.support(variable_kind(value, self.text), name, node, scope);
                }
                _ => self.support(Kind::Hook, "", node, scope),
            },
        }
    }

    fn class(&mut self, class: Node, decorators: &[Node], scope: &Scope) {
        let Some(body) = class.child_by_field_name("body") else { return };
        let (name, bases) = (field(class, "name", self.text), field(class, "superclasses", self.text));
        let marks = decorators.iter().flat_map(|decorator| self.marks(*decorator)).collect();
        let header = [decorators, class.child_by_field_name("superclasses").as_slice()].concat();
        let header = Code::of(&header, &HashSet::new(), self.text);
        let mut inner = scope.inner(name, "::", marks).shaped_by(&header);
        let has_constructor =
            children(body).iter().any(|member| field(*member, "name", self.text) == "__init__");
        let may_be_test_case = bases.contains("Test") || bases.contains("Case");
        if !may_be_test_case && (!name.starts_with("Test") || has_constructor) {
            inner.standing = inner.standing.min(Standing::Doubtful);
        }
        let start = self.items.len();
        self.block(body, &inner);
        if !self.items[start..].iter().any(Item::is_test) {
            self.items.push(scope.item(Kind::Helper, name, header, class.start_byte()..class.start_byte()));
        }
    }

    fn compound(&mut self, node: Node, scope: &Scope) {
        let mut blocks = Vec::new();
        syntax::walk(node, |inner, _| {
            blocks.extend(Some(inner).filter(|inner| inner.kind() == "block"));
            inner.kind() != "block"
        });
        let header = Code::of(&[node], &blocks.iter().map(Node::id).collect(), self.text);
        for (branch, block) in blocks.into_iter().enumerate() {
            let mark = (node.kind() == "if_statement")
                .then(|| Mark::new("if", syntax::hash((header.print, branch))));
            self.block(block, &scope.inner("", "", Vec::from_iter(mark)).shaped_by(&header));
        }
    }

    fn imports(&mut self, node: Node, scope: &Scope) {
        let module = field(node, "module_name", self.text);
        for imported in node.children_by_field_name("name", &mut node.walk()) {
            let written = source(imported, self.text);
            let (origin, name) = written.split_once(" as ").unwrap_or((written, written));
            self.items.push(scope.import(name, module, origin, node.byte_range()));
        }
    }

    fn support(&mut self, kind: Kind, name: &str, node: Node, scope: &Scope) {
        let code = Code::of_node(node, self.text);
        if !code.words.is_empty() {
            let marks = calls(node, SKIPPING_CALLS, self.text);
            self.items.push(Item { marks, ..scope.item(kind, name, code, node.byte_range()) });
        }
    }

    fn assignment<'tree>(&self, statement: Node<'tree>) -> Option<(&'a str, Node<'tree>)> {
        let node = statement.named_child(0).filter(|node| node.kind() == "assignment")?;
        Some((field(node, "left", self.text), node.child_by_field_name("right")?))
    }

    /// The marks in a decorator or a `pytestmark`. One on a single case of a table leaves the others running.
    fn marks(&self, root: Node) -> Vec<Mark> {
        let mut marks = Vec::new();
        syntax::walk(root, |node, _| {
            let label = match node.kind() {
                "call" => field(node, "function", self.text),
                "attribute" | "identifier" => source(node, self.text),
                _ => return true,
            };
            let last = label.rsplit('.').next().unwrap_or(label);
            if let Some(mark) = self.aliases.get(label) {
                marks.push(mark.clone());
            } else if fits_any(PLAIN_MARKS, last) {
                marks.push(Mark::new(last, 0));
            } else if fits_any(CONDITIONAL_MARKS, last) {
                let arguments = node.child_by_field_name("arguments").map(children).unwrap_or_default();
                let condition =
                    arguments.into_iter().find(|argument| field(*argument, "name", self.text) != "reason");
                marks.push(Mark::new(last, condition.map_or(0, |node| Code::of_node(node, self.text).print)));
            }
            false
        });
        marks
    }
}

fn definition(statement: Node) -> Node {
    statement.child_by_field_name("definition").unwrap_or(statement)
}
