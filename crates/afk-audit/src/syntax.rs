//! Parsing source files, and reducing code to what is left of it when layout and comments are set aside.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use tree_sitter::{Node, Parser, Tree};

use crate::paths;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Language {
    Rust,
    Python,
    /// JavaScript too, of which TSX is a superset.
    Tsx,
    TypeScript,
    Go,
    Java,
    Shell,
}

impl Language {
    pub(crate) fn of(path: &str) -> Option<Self> {
        Some(match paths::extension(path) {
            "rs" => Self::Rust,
            "py" => Self::Python,
            "js" | "jsx" | "mjs" | "cjs" | "tsx" => Self::Tsx,
            "ts" | "mts" | "cts" => Self::TypeScript,
            "go" => Self::Go,
            "java" => Self::Java,
            "sh" | "bash" => Self::Shell,
            _ => return None,
        })
    }

    pub(crate) fn parse(self, text: &str) -> Option<Tree> {
        let grammar = match self {
            Self::Rust => tree_sitter_rust::LANGUAGE,
            Self::Python => tree_sitter_python::LANGUAGE,
            Self::Tsx => tree_sitter_typescript::LANGUAGE_TSX,
            Self::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
            Self::Go => tree_sitter_go::LANGUAGE,
            Self::Java => tree_sitter_java::LANGUAGE,
            Self::Shell => tree_sitter_bash::LANGUAGE,
        };
        let mut parser = Parser::new();
        parser.set_language(&grammar.into()).ok()?;
        parser.parse(text, None)
    }
}

pub(crate) fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

pub(crate) fn source<'a>(node: Node, text: &'a str) -> &'a str {
    text.get(node.byte_range()).unwrap_or_default()
}

/// The source of a field, or nothing.
pub(crate) fn field<'a>(node: Node, name: &str, text: &'a str) -> &'a str {
    node.child_by_field_name(name).map_or("", |child| source(child, text))
}

/// The named children, without comments.
pub(crate) fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).filter(|child| !child.kind().ends_with("comment")).collect()
}

/// Visits nodes in the order of the source, with their depth, and enters those for which `visit` says so.
/// It does not recurse, so no nesting can overflow the stack.
pub(crate) fn walk<'tree>(root: Node<'tree>, mut visit: impl FnMut(Node<'tree>, usize) -> bool) {
    let mut cursor = root.walk();
    let mut depth = 0;
    loop {
        if visit(cursor.node(), depth) && cursor.goto_first_child() {
            depth += 1;
            continue;
        }
        while depth > 0 && !cursor.goto_next_sibling() {
            cursor.goto_parent();
            depth -= 1;
        }
        if depth == 0 {
            return;
        }
    }
}

/// Code as a formatter would leave it alone.
#[derive(Clone, Debug, Default)]
pub(crate) struct Code {
    /// Equal for code that differs only in layout, comments, quotes, and optional brackets and separators.
    pub(crate) print: u64,
    /// The hash of each name, literal and operator.
    pub(crate) words: Vec<u64>,
}

/// Their children do not cover all of their text.
const ATOMS: &[&str] =
    &["string_content", "string_literal", "raw_string_literal", "heredoc_body", "format_specifier"];
/// Formatters add and remove these.
const WRAPPERS: &[&str] =
    &["parenthesized_expression", "formal_parameters", "required_parameter", "empty_statement"];

impl Code {
    /// The nodes whose ids are in `holes` are left out.
    pub(crate) fn of(nodes: &[Node], holes: &HashSet<usize>, text: &str) -> Self {
        let mut code = Self::default();
        let mut shape = DefaultHasher::new();
        for root in nodes {
            // The depths of the named nodes that are open. Their number stands for brackets and indentation.
            let mut open = Vec::new();
            walk(*root, |node, depth| {
                let kind = node.kind();
                if holes.contains(&node.id()) || kind.ends_with("comment") || is_docstring(node) {
                    return false;
                }
                open.truncate(open.partition_point(|outer| *outer < depth));
                if WRAPPERS.contains(&kind) {
                    return true;
                }
                let is_leaf = node.child_count() == 0 || ATOMS.contains(&kind);
                if is_leaf && let Some(word) = word(node, text) {
                    (open.len(), word).hash(&mut shape);
                    code.words.push(hash(word));
                } else if !is_leaf && node.is_named() {
                    // TypeScript and TSX number their kinds differently, and a file may move from one to the other.
                    (open.len(), kind).hash(&mut shape);
                    open.push(depth);
                }
                !is_leaf
            });
        }
        code.print = shape.finish();
        code
    }

    pub(crate) fn of_node(node: Node, text: &str) -> Self {
        Self::of(&[node], &HashSet::new(), text)
    }

    /// For a language that is not parsed: all that is set aside is the space between words and signs.
    pub(crate) fn of_plain(text: &str) -> Self {
        let mut words = Vec::new();
        for piece in text.split_inclusive(|sign: char| !sign.is_alphanumeric()) {
            let word = piece.trim_end_matches(|sign: char| !sign.is_alphanumeric());
            let parts = [word, piece[word.len()..].trim()];
            words.extend(parts.into_iter().filter(|part| !part.is_empty()).map(hash));
        }
        Self { print: hash(&words), words }
    }
}

fn word<'a>(leaf: Node, text: &'a str) -> Option<&'a str> {
    let word = match leaf.kind() {
        "(" | ")" | "," | ";" | "\"" | "'" | "\n" | "string_end" | "line_continuation" => return None,
        "string_start" => source(leaf, text).trim_end_matches(['"', '\'']),
        "jsx_text" => source(leaf, text).trim(),
        _ => source(leaf, text),
    };
    Some(word).filter(|word| !word.is_empty())
}

fn is_docstring(node: Node) -> bool {
    node.kind() == "expression_statement"
        && node.named_child_count() == 1
        && node.named_child(0).is_some_and(|child| child.kind() == "string")
}
