//! Go: the functions that `go test` runs, and the methods of testify's suites.

use tree_sitter::Node;

use super::{calls, nameless};
use crate::paths::{self, fits_any};
use crate::suite::outline::{Item, Kind, Mark, Outline, Scope};
use crate::syntax::{self, Code, children, field, source};

const SKIPPING_CALLS: &str = "t.Skip* tb.Skip* f.Skip* *.T().Skip* *.Skipf *.SkipNow";

/// At the end of a file's name, each of these is a build constraint.
const PLATFORMS: &str = "aix android darwin dragonfly freebsd illumos ios js linux netbsd openbsd plan9 solaris wasip1 \
    windows zos 386 amd64 arm arm64 loong64 mips* ppc64* riscv64 s390x wasm";

pub(super) fn outline(root: Node, text: &str, path: &str) -> Outline {
    let header = text.lines().take_while(|line| !line.starts_with("package "));
    let constraints = header.filter(|line| line.starts_with("//go:build"));
    let mut marks: Vec<_> = constraints.map(|line| Mark::new(line, 0)).collect();
    let suffix = paths::stem(path).trim_end_matches("_test").rsplit_once('_').map(|(_, suffix)| suffix);
    marks.extend(suffix.filter(|suffix| fits_any(PLATFORMS, suffix)).map(|suffix| Mark::new(suffix, 0)));
    let scope = Scope::root().inner("", "", marks);

    let mut items = Vec::new();
    for node in children(root) {
        let name = field(node, "name", text);
        let marks = calls(node, SKIPPING_CALLS, text);
        let range = node.byte_range();
        match node.kind() {
            "package_clause" => {}
            "import_declaration" => syntax::walk(node, |spec, _| {
                if spec.kind() == "import_spec" {
                    let path = field(spec, "path", text).trim_matches('"');
                    let alias = spec.child_by_field_name("name").map(|alias| source(alias, text));
                    items.push(scope.import(alias.unwrap_or(paths::name(path)), path, "", spec.byte_range()));
                }
                true
            }),
            _ if matches!(name, "TestMain" | "init") => {
                items.push(Item { marks, ..scope.item(Kind::Hook, name, Code::of_node(node, text), range) });
            }
            _ if has_prefix(name, "Test") || has_prefix(name, "Fuzz") => {
                items.push(scope.test(name, nameless(node, node, text), marks, range));
            }
            // An example is run only if a comment gives its output, so here comments are code.
            _ if has_prefix(name, "Example") && source(node, text).to_lowercase().contains("output:") => {
                items.push(scope.test(name, Code::of_plain(field(node, "body", text)), marks, range));
            }
            "function_declaration" | "method_declaration" => {
                items
                    .push(Item { marks, ..scope.item(Kind::Helper, name, Code::of_node(node, text), range) });
            }
            _ => syntax::walk(node, |spec, _| {
                let name = field(spec, "name", text);
                if !name.is_empty() {
                    items.push(scope.item(Kind::Helper, name, Code::of_node(spec, text), spec.byte_range()));
                }
                name.is_empty()
            }),
        }
    }
    Outline { items, ..Outline::default() }
}

fn has_prefix(name: &str, prefix: &str) -> bool {
    name.strip_prefix(prefix).is_some_and(|rest| !rest.starts_with(char::is_lowercase))
}
