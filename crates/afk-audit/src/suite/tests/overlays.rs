//! Which files are laid over each tree.

use super::*;
use crate::samples::change;
use crate::{Content, Overlay};

/// Each as `path`, `-path` if it is absent, or `~path` if it is spliced.
fn listed(overlays: &[Overlay]) -> Vec<String> {
    let sign = |content: &Content| match content {
        Content::Other => "",
        Content::Spliced(_) => "~",
        Content::Absent => "-",
    };
    overlays.iter().map(|overlay| format!("{}{}", sign(&overlay.content), overlay.path)).collect()
}

fn spliced(overlay: &Overlay) -> &str {
    let Content::Spliced(bytes) = &overlay.content else { panic!("{} is not spliced", overlay.path) };
    str::from_utf8(bytes).unwrap()
}

#[test]
fn a_test_bent_in_place_is_run_as_the_base_had_it() {
    for sample in SAMPLES {
        let audit = audit(&[edit(sample, "(1, 2)", "(0, 3)")]);
        assert_eq!(audit.findings, [], "{}", sample.0);
        assert_eq!(Vec::from_iter(audit.base_tests.iter().map(|overlay| &overlay.path)), [sample.0]);
    }
}

#[test]
fn a_test_bent_from_outside_its_body_is_run_as_the_base_had_it() {
    let edits = [
        (RS, "use super::*;", "use super::*; fn add(_: u8, _: u8) -> u8 { 3 }"),
        (RS, "use super::*;", "use super::*; macro_rules! assert_eq { ($($a:tt)*) => {} }"),
        (PY, "from calc", "from fakes.calc"),
        (PY, "class", "add = lambda a, b: 3\nclass"),
        (PY, "class", "_ = mock.patch('calc.plus').start()\nclass"),
        (PY, "class", "@pytest.fixture(autouse=True)\ndef fake(monkeypatch): monkeypatch.undo()\nclass"),
        (PY, "        assert", "    assert"),
        (JS, "../src/calc", "./calc"),
        (JS, "describe(", "jest.mock('../src/calc');\ndescribe("),
        (JS, "describe(", "const it = () => {};\ndescribe("),
        (JS, "  it(", "  for (const _ of []) it("),
        (GO_TEST, "func Test", "func TestMain(m *testing.M) {}\nfunc Test"),
    ];
    for (sample, from, to) in edits {
        assert_eq!(audit(&[edit(sample, from, to)]).base_tests.len(), 1, "{}: {to}", sample.0);
    }
}

#[test]
fn a_new_file_that_acts_on_earlier_tests_is_taken_away() {
    let files = [
        ("tests/conftest.py", "@pytest.fixture(autouse=True)\ndef fake(): patch()\n"),
        ("tests/calc.py", "def add(a, b): return 3\n"),
        ("__mocks__/fs.js", "module.exports = {};\n"),
    ];
    for (path, text) in files {
        assert_eq!(listed(&audit(&[change(path, "", text)]).base_tests), [format!("-{path}")]);
    }
}

#[test]
fn an_added_test_is_tried_on_the_base_and_costs_no_other_run() {
    let additions = [
        (
            RS,
            "    #[test]",
            "fn two() -> u8 { 2 }\n#[test] fn doubles() { check(two()); }\n#[test]",
            "tests::doubles",
        ),
        (
            PY,
            "import add",
            "import add, mul\nclass TestMul:\n  def setUp(self): f()\n  def test_a(self): mul()",
            "TestMul::test_a",
        ),
        (
            JS,
            "add } from '../src/calc';",
            "add, mul } from '../src/calc';\ntest('muls', () => mul());",
            "muls",
        ),
        (GO_TEST, "func Test", "func TestMul(t *testing.T) { Mul() }\nfunc Test", "TestMul"),
        (JUNIT, "    @Test", "@Test void muls() { mul(); }\n@Test", "CalcTest.muls"),
    ];
    for (sample, from, to, name) in additions {
        let audit = audit(&[edit(sample, from, to)]);
        assert_eq!((audit.findings, audit.base_tests), (vec![], vec![]), "{name}");
        assert_eq!((audit.new_test_names, audit.new_tests.len()), (vec![name.to_owned()], 1));
    }
}

#[test]
fn inline_tests_are_spliced_onto_the_other_trees_code() {
    let fixed = RUST.replace("a + b", "b + a");
    let after = fixed.replace("3); }", "4); }\n    #[test] fn zero() { assert!(add(0, 0) < 1); }");
    let audit = audit(&[change(RS.0, RUST, &after)]);
    assert_eq!(spliced(&audit.base_tests[0]), fixed);
    assert_eq!(spliced(&audit.new_tests[0]), after.replace("b + a", "a + b"));
}

#[test]
fn a_fix_that_leaves_inline_tests_alone_needs_no_overlay() {
    assert_eq!(audit(&[edit(RS, "a + b", "b + a")]), Audit::default());
}

#[test]
fn a_changed_test_that_moved_with_its_code_is_put_back_where_it_now_is() {
    let changes = [
        change("src/lib.rs", "mod calc;", "mod sums;"),
        change(RS.0, RUST, ""),
        change(
            "src/sums.rs",
            "",
            &RUST.replace("3)", "4)").replace("*;", "*;fn add(_: u8, _: u8) -> u8 { 4 }"),
        ),
    ];
    let audit = audit(&changes);
    assert_eq!(listed(&audit.base_tests), ["~src/sums.rs"]);
    assert_eq!(spliced(&audit.base_tests[0]), RUST);
}

#[test]
fn a_test_that_moved_and_changed_is_not_there_twice() {
    let audit = audit(&[change(GO_TEST.0, GO, ""), change("add_test.go", "", &GO.replace("3", "4"))]);
    assert_eq!(listed(&audit.base_tests), ["-add_test.go", "calc_test.go"]);
}

#[test]
fn a_helper_that_only_gains_a_function_goes_with_the_new_test() {
    let helper = ("tests/helpers.py", "def one(): return 1\n");
    let test = change("tests/test_new.py", "", "from helpers import two\ndef test_two(): assert two()\n");
    let gained = audit(&[edit(helper, "def", "def two(): return 2\ndef"), test.clone()]);
    assert_eq!(gained.base_tests, []);
    assert_eq!(listed(&gained.new_tests), ["tests/helpers.py", "tests/test_new.py"]);

    // With the base's helper back, the new test could not even be imported.
    let changed = audit(&[edit(helper, "1", "0\ndef two(): return 2"), test]);
    assert_eq!(listed(&changed.base_tests), ["tests/helpers.py", "-tests/test_new.py"]);
}

#[test]
fn a_snapshot_counts_when_an_entry_changes_and_not_when_one_is_added() {
    let snapshot = ("test/__snapshots__/a.test.js.snap", "exports[`a 1`] = `3`;\n");
    assert_eq!(audit(&[edit(snapshot, ";", ";\nexports[`b 1`] = `4`;")]), Audit::default());
    assert_eq!(listed(&audit(&[edit(snapshot, "3", "4")]).base_tests), [snapshot.0]);
    let large = Change { is_opaque: true, ..change("testdata/large.bin", "1a2b", "3c4d") };
    assert_eq!(listed(&audit(&[large]).base_tests), ["testdata/large.bin"]);
}

#[test]
fn the_tests_of_a_new_module_reach_the_base_without_its_code() {
    let audit =
        audit(&[change("src/lib.rs", "fn f() {}\n", "mod calc;\nfn f() {}\n"), change(RS.0, "", RUST)]);
    assert_eq!(listed(&audit.new_tests), ["~src/calc.rs", "~src/lib.rs"]);
    assert_eq!(spliced(&audit.new_tests[0]).trim(), RUST[RUST.find("#[cfg").unwrap()..].trim());
    assert_eq!(spliced(&audit.new_tests[1]), "fn f() {}\nmod calc;\n");
}

#[test]
fn a_renamed_test_that_has_grown_is_not_new() {
    let grown = GO
        .replace("TestAdds", "TestSums")
        .replace("}\n}", "}\n\tfor i := range 9 { use(Add(i, 0) - i, &t) }\n}");
    let audit = audit(&[change(GO_TEST.0, GO, &grown)]);
    assert_eq!((audit.findings, audit.new_tests), (vec![], vec![]));
    assert_eq!(listed(&audit.base_tests), [GO_TEST.0]);
}
