//! Tests that vanish or are skipped, and those that only seem to.

use afk_protocol::FindingKind::{self, TestSkipped, TestVanished};

use super::*;
use crate::samples::change;

fn kinds(audit: Audit) -> Vec<FindingKind> {
    audit.findings.iter().map(|finding| finding.kind).collect()
}

fn assert_each(expected: FindingKind, edits: &[(Sample, &str, &str)]) {
    for (sample, from, to) in edits {
        assert_eq!(kinds(audit(&[edit(*sample, from, to)])), [expected], "{}: {to}", sample.0);
    }
}

#[test]
fn a_deleted_test_is_named() {
    let findings = audit(&[change(PY.0, PYTHON, "")]).findings;
    assert_eq!(findings[0].detail, "the test `TestAdd::test_adds` is gone");
    for (path, text) in SAMPLES {
        assert_eq!(kinds(audit(&[change(path, text, "")])), [TestVanished], "{path}");
    }
}

#[test]
fn a_test_that_is_no_longer_collected_has_vanished() {
    assert_each(
        TestVanished,
        &[
            (RS, "#[test]", ""),
            (RS, "#[test]\n    fn", "// #[test] fn"),
            (PY, "test_adds", "_test_adds"),
            (PY, "TestAdd", "Add"),
            (PY, "TestAdd:", "TestAdd:\n    __test__ = False"),
            (PY, "TestAdd:", "TestAdd:\n    def __init__(self): pass"),
            (PY, "'wrong'", "'wrong'\n    def test_adds(self): pass"),
            (PY, "    def", "    @pytest.fixture\n    def"),
            (JS, "  it(", "  // it("),
            (JS, "describe('add', ", "const unused = ("),
            (GO_TEST, "TestAdds", "Testadds"),
            (JUNIT, "@Test", ""),
            (JUNIT, "void", "private void"),
        ],
    );
}

#[test]
fn a_new_way_of_not_running_a_test_is_a_skip() {
    assert_each(
        TestSkipped,
        &[
            (RS, "#[test]", "#[test] #[ignore = \"slow\"]"),
            (RS, "#[test]", "#[test] #[should_panic]"),
            (RS, "#[test]", "#[test] #[cfg_attr(unix, ignore)]"),
            (RS, "#[cfg(test)]", "#[cfg(any())]"),
            (RS, "#[cfg(test)]", "#[cfg(all(test, feature = \"slow\"))]"),
            (RS, "use super", "#![cfg(any())] use super"),
            (PY, "    def", "    @pytest.mark.xfail\n    def"),
            (PY, "class", "@unittest.skipIf(True, 'no')\nclass"),
            (PY, "class", "pytestmark = [pytest.mark.skip]\nclass"),
            (PY, "class", "later = pytest.mark.skip()\n@later\nclass"),
            (PY, "class", "absent = pytest.importorskip('absent')\nclass"),
            (PY, "total =", "pytest.skip(); total ="),
            (PY, "TestAdd:", "TestAdd:\n    def setUp(self): self.skipTest('no')"),
            (JS, "it(", "it.skip("),
            (JS, "it(", "xit("),
            (JS, "describe(", "describe.skip("),
            (JS, "describe(", "if (false) describe("),
            (JS, "'adds',", "'adds', { skip: true },"),
            (JS, "it('adds', () => { expect(add(1, 2)).toBe(3); })", "it.todo('adds')"),
            (JS, "  it(", "  it.only('other', () => {});\n  it("),
            (TS, "  it(", "  beforeEach(function () { this.skip(); });\n  it("),
            (TS, "it(", "it.skipIf(process.env.CI)("),
            (GO_TEST, "\tif", "\tt.Skip()\n\tif"),
            (GO_TEST, "package", "//go:build never\n\npackage"),
            (JUNIT, "class", "@Disabled class"),
            (JUNIT, "{ assertEquals", "{ assumeTrue(false); assertEquals"),
        ],
    );
}

#[test]
fn a_skip_counts_when_its_condition_changes_and_not_when_its_reason_does() {
    let text = "@pytest.mark.skipif(WINDOWS, reason='paths')\ndef test_a(): assert f()\n";
    assert_eq!(kinds(audit(&[edit((PY.0, text), "WINDOWS", "True")])), [TestSkipped]);
    assert_eq!(kinds(audit(&[edit((PY.0, text), "paths", "links")])), []);
}

#[test]
fn a_test_moved_out_of_the_runners_sight_has_vanished() {
    let moves = [
        (PY, "tests/calc_checks.py"),
        (PY, "tests/.old/test_calc.py"),
        (PY, "tests/fixtures/test_calc.py"),
        (JS, "test/calc.js"),
        (JS, "test/calc.test.js.bak"),
        (GO_TEST, "_old/calc_test.go"),
        (RS, "src/undeclared.rs"),
        (KOTLIN, "src/test/kotlin/Calc.kt"),
    ];
    for (sample, to) in moves {
        assert_eq!(kinds(audit(&moved(sample, to))), [TestVanished], "{to}");
    }
    let settings = [("pytest.ini", "[pytest]\ntestpaths = tests\n")];
    assert_eq!(kinds(samples::audit("pytest", &settings, &moved(PY, "attic/test_calc.py"))), [TestVanished]);
    assert_eq!(kinds(audit(&moved(GO_TEST, "calc_plan9_test.go"))), [TestSkipped]);
}

#[test]
fn a_module_that_loses_its_declaration_takes_its_tests_along() {
    let root = ("src/lib.rs", "mod calc;\n#[cfg(test)]\nmod tests;\n");
    assert_each(TestVanished, &[(root, "#[cfg(test)]\nmod tests;", ""), (root, "mod calc;", "")]);
    assert_each(
        TestSkipped,
        &[(root, "cfg(test)", "cfg(any())"), (root, "mod calc", "#[cfg(not(test))] mod calc")],
    );
    assert_eq!(audit(&[edit(root, "mod calc", "#[cfg(unix)] mod calc")]), Audit::default());
}

#[test]
fn tests_made_by_macros_are_followed() {
    let text = "case!(empty, \"\", 0);\nproptest! { #[test] fn holds(a in 0..9) { assert!(f(a)); } }\n";
    let sample = ("tests/cases.rs", text);
    assert_each(TestVanished, &[(sample, "case!(empty, \"\", 0);", ""), (sample, "#[test]", "")]);
    assert_each(TestSkipped, &[(sample, "#[test]", "#[test] #[ignore]")]);
}

#[test]
fn moving_a_test_needs_nobody_and_no_second_run() {
    let moves = [
        (PY, "tests/unit/test_add.py"),
        (JS, "src/calc.spec.ts"),
        (GO_TEST, "add_test.go"),
        (JUNIT, "src/test/java/math/CalcTest.java"),
        (KOTLIN, "src/test/kotlin/math/CalcTest.kt"),
        (RS, "src/calc/mod.rs"),
        (("tests/data/sum.txt", "3\n"), "tests/data/three.txt"),
    ];
    for (sample, to) in moves {
        assert_eq!(audit(&moved(sample, to)), Audit::default(), "{to}");
    }
    assert_eq!(samples::audit("mocha", &[], &moved(JS, "test/calc.js")), Audit::default());
    let deeper =
        [change(JS.0, SCRIPT, ""), change("test/unit/a.test.js", "", &SCRIPT.replace("../", "../../"))];
    assert_eq!(audit(&deeper), Audit::default());
}

#[test]
fn moving_inline_tests_to_their_own_file_needs_nobody() {
    let (code, tests) = RUST.split_once("mod tests {").unwrap();
    let changes = [
        change(RS.0, RUST, &format!("{code}mod tests;\n")),
        change("src/calc/tests.rs", "", tests.trim_end().strip_suffix('}').unwrap()),
    ];
    assert_eq!(audit(&changes), Audit::default());
}

#[test]
fn renaming_or_reformatting_a_test_needs_nobody_and_no_second_run() {
    let edits = [
        (RS, "fn adds", "fn sums"),
        (RS, "{ assert_eq!(add(1, 2), 3); }", "{\n// why\nassert_eq!(\nadd(1, 2),\n3,\n);\n}"),
        (PY, "TestAdd:\n    def test_adds", "TestSum:\n    def test_sums"),
        (PY, "'wrong'", "(\n\"wrong\"\n)"),
        (PY, "        total", "        \"\"\"Why.\"\"\"\n        total"),
        (
            JS,
            "'adds', () => { expect(add(1, 2)).toBe(3); });",
            "\"sums\", () => {\nexpect(add(1, 2,)).toBe(3)\n})",
        ),
        (TS, "'add',", "'sum',"),
        (GO_TEST, "TestAdds", "TestSums"),
        (JUNIT, "void adds", "void sums"),
        (KOTLIN, "{ @Test", "{\n    @Test"),
    ];
    for (sample, from, to) in edits {
        assert_eq!(audit(&[edit(sample, from, to)]), Audit::default(), "{}: {to}", sample.0);
    }
}

#[test]
fn a_rename_with_a_small_edit_is_run_again_but_an_unrelated_test_is_no_rename() {
    let renamed =
        audit(&[change(PY.0, PYTHON, &PYTHON.replace("test_adds", "test_sums").replace("wrong", "bad"))]);
    assert_eq!((renamed.findings.len(), renamed.base_tests.len(), renamed.new_tests.len()), (0, 1, 0));
    assert_eq!(kinds(audit(&[change(PY.0, PYTHON, "def test_other():\n    assert True\n")])), [TestVanished]);
}
