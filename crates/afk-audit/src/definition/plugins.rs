//! Python code that the interpreter or pytest loads unasked, and that can therefore decide what a run reports.

use std::collections::HashSet;

use tree_sitter::Node;

use super::formats::Settings;
use super::reach::Reach;
use crate::change::Change;
use crate::paths::{self, fits_any};
use crate::syntax::{self, Code, Language, field, source};

const LOADED_AT_START: &str = "sitecustomize.py usercustomize.py";
/// `python -m` looks in the working directory first.
const RUNNER_MODULES: &str = "pytest _pytest pluggy unittest coverage mypy ruff flake8 pylint black tox nox";
/// Names through which a `conftest.py` steers pytest.
const CONTROLS: &str = "pytest_* collect_ignore collect_ignore_glob";
/// These hooks cannot change which tests run, or their results.
const HARMLESS_HOOKS: &str =
    "pytest_addoption pytest_report_header pytest_assertrepr_compare pytest_make_parametrize_id";
const EXITS: &str = "os._exit sys.exit exit pytest.exit atexit.register";

/// What the file would do to the run, if it is of a kind that is loaded in the runner's place or before it.
pub(super) fn intrusion(change: &Change, reach: &Reach) -> Option<&'static str> {
    let directories = reach.tools.get("python").filter(|_| !change.is_removed())?;
    if fits_any(LOADED_AT_START, paths::name(&change.path)) {
        return Some("is loaded by Python before any test");
    }
    let module =
        ["/__init__.py", "/__main__.py", ".py"].iter().find_map(|end| change.path.strip_suffix(end))?;
    let directory = paths::directory(module);
    let project = if paths::name(directory) == "src" { paths::directory(directory) } else { directory };
    let shadows =
        change.is_added() && directories.contains(project) && fits_any(RUNNER_MODULES, paths::name(module));
    shadows.then_some("would be run in place of the real tool")
}

/// The hooks and controls of a `conftest.py`, by name. Fixtures are left to the comparison of tests.
pub(super) fn conftest(text: &str) -> Settings {
    let mut settings = Settings::new();
    let Some(tree) = Language::Python.parse(text) else { return settings };
    for statement in syntax::children(tree.root_node()) {
        if let Some(name) = control(statement, text) {
            let code = Code::of(&[statement], &marker_registrations(statement, text), text);
            // `def pytest_configure(config):` with nothing left in it.
            if name != "pytest_configure" || code.words.len() > 4 {
                *settings.entry(vec![name.to_owned()]).or_default() += &code.print.to_string();
            }
        }
    }
    settings
}

fn control<'a>(statement: Node, text: &'a str) -> Option<&'a str> {
    let mut found = None;
    syntax::walk(statement, |node, _| {
        let name = match node.kind() {
            "identifier" => Some(source(node, text)).filter(|name| fits_any(CONTROLS, name)),
            "call" => Some(field(node, "function", text)).filter(|callee| fits_any(EXITS, callee)),
            "decorator" => source(node, text).contains("specname").then_some("hookimpl"),
            "function_definition" => Some(field(node, "name", text)).filter(|name| fits_any(CONTROLS, name)),
            _ => None,
        };
        found = found.or(name);
        // Packages such as `pytest_asyncio` are named like hooks.
        let is_package = match node.kind() {
            "attribute" => !field(node, "object", text).starts_with("collect_ignore"),
            "dotted_name" => text[..node.start_byte()].ends_with("from "),
            kind => kind == "import_statement",
        };
        found.is_none() && !is_package && node.kind() != "function_definition"
    });
    found.filter(|name| !fits_any(HARMLESS_HOOKS, name))
}

/// Declaring a marker goes with adding a test that uses it.
fn marker_registrations(statement: Node, text: &str) -> HashSet<usize> {
    let mut holes = HashSet::new();
    syntax::walk(statement, |node, _| {
        let call = node.named_child(0).filter(|_| node.kind() == "expression_statement");
        let arguments = call.filter(|call| field(*call, "function", text) == "config.addinivalue_line");
        let first = arguments.and_then(|call| call.child_by_field_name("arguments")?.named_child(0));
        if first.is_some_and(|first| source(first, text).trim_matches(['"', '\'']) == "markers") {
            holes.insert(node.id());
        }
        true
    });
    holes
}
