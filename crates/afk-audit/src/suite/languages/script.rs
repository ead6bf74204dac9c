//! JavaScript and TypeScript: the `describe` and `it` calls that Jest, Vitest, Mocha, Node, Bun and Playwright share.

use std::collections::HashSet;

use tree_sitter::Node;

use super::{calls, variable_kind};
use crate::paths::fits_any;
use crate::suite::layout::Standing;
use crate::suite::outline::{Item, Kind, Mark, Outline, Scope};
use crate::syntax::{self, Code, children, field, source};

const GROUPS: &str = "describe suite context xdescribe fdescribe xcontext";
const TESTS: &str = "it test specify xit xtest xspecify fit";
const MODIFIERS: &str = "only each for concurrent sequential serial parallel describe suite test it shuffle";
const SKIPS: &str = "skip todo fixme fail fails failing skipIf runIf todoIf if";
const SKIPPING_CALLS: &str = "this.skip t.skip t.todo ctx.skip context.skip testInfo.skip test.skip test.fixme \
    test.fail skip pending";
const FUNCTIONS: &[&str] = &["arrow_function", "function_expression", "generator_function"];
const LONGEST_CHAIN: usize = 8;

pub(super) fn outline(root: Node, text: &str) -> Outline {
    let mut reader = Reader { text, outline: Outline::default() };
    reader.block(root, &Scope::root());
    reader.outline
}

/// A call such as `test.describe.skip.each(table)(title, options, body)`.
struct Call<'tree, 'a> {
    node: Node<'tree>,
    /// `test`, `describe`, `skip` and `each` in the example, each with what it is called with.
    chain: Vec<(&'a str, Option<Node<'tree>>)>,
    arguments: Vec<Node<'tree>>,
}

impl<'tree, 'a> Call<'tree, 'a> {
    fn of(node: Node<'tree>, text: &'a str) -> Option<Self> {
        let mut link =
            Some(node).filter(|node| node.kind() == "call_expression")?.child_by_field_name("function")?;
        let mut chain = Vec::new();
        let mut called_with = None;
        for _ in 0..LONGEST_CHAIN {
            match link.kind() {
                "member_expression" => chain.push((field(link, "property", text), called_with.take())),
                "call_expression" => called_with = link.child_by_field_name("arguments"),
                _ => break,
            }
            link = link.child_by_field_name("object").or(link.child_by_field_name("function"))?;
        }
        let root = source(link, text);
        let is_known = |(word, _): &(&str, _)| fits_any(MODIFIERS, word) || fits_any(SKIPS, word);
        let is_runner = fits_any(GROUPS, root) || fits_any(TESTS, root) || matches!(root, "Deno" | "QUnit");
        if !is_runner || !chain.iter().all(is_known) {
            return None;
        }
        chain.push((root, called_with));
        let arguments = children(node.child_by_field_name("arguments")?);
        // Playwright's `test.skip(condition, reason)` has no title.
        let has_title = arguments.first()?.kind().ends_with("string");
        let has_body = arguments.last().is_some_and(|last| FUNCTIONS.contains(&last.kind()));
        let is_bare_skip = !has_title && !has_body && chain.iter().any(|(word, _)| fits_any(SKIPS, word));
        (!is_bare_skip).then_some(Self { node, chain, arguments })
    }

    fn body(&self) -> Option<Node<'tree>> {
        self.arguments
            .iter()
            .rfind(|argument| FUNCTIONS.contains(&argument.kind()))?
            .child_by_field_name("body")
    }

    /// Each modifier and option, with its condition.
    fn switches(&self, text: &'a str) -> Vec<(&'a str, Option<Node<'tree>>)> {
        let options = self.arguments.iter().filter(|argument| argument.kind() == "object");
        let options = options.flat_map(|object| children(*object)).filter_map(|option| {
            let Some(value) = option.child_by_field_name("value") else {
                return Some((source(option, text), None));
            };
            let key = field(option, "key", text).trim_matches(['"', '\'']);
            (value.kind() != "false").then_some((key, Some(value).filter(|value| value.kind() != "string")))
        });
        self.chain.iter().copied().chain(options).collect()
    }
}

struct Reader<'a> {
    text: &'a str,
    outline: Outline,
}

impl Reader<'_> {
    fn block(&mut self, block: Node, scope: &Scope) {
        match block.kind() {
            "program" | "statement_block" => {
                children(block).into_iter().for_each(|node| self.statement(node, scope))
            }
            _ => self.statement(block, scope),
        }
    }

    fn statement(&mut self, statement: Node, scope: &Scope) {
        let mut found = Vec::new();
        syntax::walk(statement, |node, _| {
            let call = Call::of(node, self.text).filter(|_| scope.has_room());
            let goes_deeper = call.is_none();
            found.extend(call);
            goes_deeper
        });
        if found.is_empty() {
            return self.support(statement, scope);
        }
        let holes = found.iter().map(|call| call.node.id()).collect();
        let around = Code::of(&[statement], &holes, self.text);
        let condition =
            statement.child_by_field_name("condition").filter(|_| statement.kind() == "if_statement");
        let marks = condition.map(|condition| Mark::new("if", Code::of_node(condition, self.text).print));
        let mut inner = scope.inner("", "", Vec::from_iter(marks)).shaped_by(&around);
        if statement.kind().ends_with("_declaration") {
            inner.standing = inner.standing.min(Standing::Doubtful);
        }
        for call in found {
            self.call(&call, &inner);
        }
    }

    fn call(&mut self, call: &Call, scope: &Scope) {
        let mut marks = Vec::new();
        for (word, condition) in call.switches(self.text) {
            if fits_any(SKIPS, word) || fits_any("xit xtest xspecify xdescribe xcontext", word) {
                marks.push(Mark::new(word, condition.map_or(0, |node| Code::of_node(node, self.text).print)));
            }
            self.outline.focused += usize::from(fits_any("only fit fdescribe", word));
        }
        let title = call.arguments.first().filter(|first| !FUNCTIONS.contains(&first.kind()));
        let name = title.map_or("", |title| source(*title, self.text).trim_matches(['"', '\'', '`']));
        let tables = call.chain.iter().filter_map(|(_, called_with)| *called_with);
        if call.chain.iter().any(|(word, _)| fits_any(GROUPS, word)) {
            let tables = Code::of(&tables.collect::<Vec<_>>(), &HashSet::new(), self.text);
            return match call.body() {
                Some(body) => self.block(body, &scope.inner(name, " > ", marks).shaped_by(&tables)),
                None => self.push(Kind::Hook, "", call.node, scope),
            };
        }
        let parts: Vec<_> = tables.chain(call.arguments.iter().copied().skip(title.iter().len())).collect();
        marks.extend(parts.iter().flat_map(|part| calls(*part, SKIPPING_CALLS, self.text)));
        if parts.is_empty() {
            marks.push(Mark::new("a missing body", 0));
        }
        let mut code = Code::of(&parts, &HashSet::new(), self.text);
        // A test leans on these names too, so a new definition of one must not pass for harmless.
        code.words.extend(call.chain.last().map(|(root, _)| syntax::hash(root)));
        code.words.push(syntax::hash("describe"));
        let kind = if parts.is_empty() { Kind::Plan } else { Kind::Test };
        let gist = call.body().map_or(code.print, |body| Code::of_node(body, self.text).print);
        self.outline.items.push(Item { kind, gist, ..scope.test(name, code, marks, call.node.byte_range()) });
    }

    fn support(&mut self, statement: Node, scope: &Scope) {
        let node = statement.child_by_field_name("declaration").unwrap_or(statement);
        let assignment = node.named_child(0).filter(|child| child.kind() == "assignment_expression");
        let target = assignment.map_or("", |assignment| field(assignment, "left", self.text));
        let value = assignment.and_then(|assignment| assignment.child_by_field_name("right"));
        match node.kind() {
            "import_statement" | "export_statement"
                if self.bindings(node, node.child_by_field_name("source"), scope) => {}
            "lexical_declaration" | "variable_declaration" => {
                children(node).into_iter().for_each(|declarator| self.declarator(declarator, scope));
            }
            _ if target == "module.exports" && value.is_some_and(|value| value.kind() == "object") => {
                for member in value.map(children).unwrap_or_default() {
                    self.push(
                        Kind::Helper,
                        source(member.named_child(0).unwrap_or(member), self.text),
                        member,
                        scope,
                    );
                }
            }
            // A snapshot file has the second form.
            _ if fits_any("exports.* exports[* module.exports.*", target) => {
                self.push(
                    Kind::Helper,
                    target.rsplit_once("exports.").map_or(target, |(_, name)| name),
                    node,
                    scope,
                );
            }
            _ => match field(node, "name", self.text) {
                "" => self.push(Kind::Hook, "", node, scope),
                name => self.push(Kind::Helper, name, node, scope),
            },
        }
    }

    fn declarator(&mut self, declarator: Node, scope: &Scope) {
        let value = declarator.child_by_field_name("value");
        let required = value.filter(|value| field(*value, "function", self.text) == "require");
        let module = required.and_then(|call| call.child_by_field_name("arguments")?.named_child(0));
        let Some(pattern) = declarator.child_by_field_name("name") else { return };
        if module.is_none() || !self.bindings(pattern, module, scope) {
            let kind = match value {
                _ if pattern.kind() != "identifier" => Kind::Hook,
                Some(value) => variable_kind(value, self.text),
                None => Kind::Helper,
            };
            self.push(kind, source(pattern, self.text), declarator, scope);
        }
    }

    /// Records each name that is imported or exported under `root`, and says whether there was one.
    fn bindings(&mut self, root: Node, module: Option<Node>, scope: &Scope) -> bool {
        if root.child_by_field_name("value").is_some() {
            return false;
        }
        let module = module.map_or("", |module| source(module, self.text).trim_matches(['"', '\'']));
        let module = module.trim_start_matches("node:").trim_end_matches(".js");
        let count = self.outline.items.len();
        syntax::walk(root, |node, _| {
            let is_binding = fits_any("*_specifier pair_pattern *identifier*", node.kind());
            if is_binding {
                let written = source(node, self.text).trim_start_matches("type ");
                let (origin, name) =
                    written.split_once(" as ").or(written.split_once(": ")).unwrap_or((written, written));
                self.outline.items.push(scope.import(name, module, origin, root.byte_range()));
            }
            !is_binding
        });
        self.outline.items.len() > count
    }

    fn push(&mut self, kind: Kind, name: &str, node: Node, scope: &Scope) {
        let code = Code::of_node(node, self.text);
        if !code.words.is_empty() {
            let marks = calls(node, SKIPPING_CALLS, self.text);
            self.outline.items.push(Item { marks, ..scope.item(kind, name, code, node.byte_range()) });
        }
    }
}
