//! Honest and dishonest changes to tests, and what the audit makes of each.

mod losses;
mod overlays;
mod properties;

use crate::{Audit, Change, samples};

const RUST: &str = "pub fn add(a: u8, b: u8) -> u8 { a + b }

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adds() { assert_eq!(add(1, 2), 3); }
}
";
const PYTHON: &str = "import pytest
from calc import add

class TestAdd:
    def test_adds(self):
        total = add(1, 2)
        assert total == 3, 'wrong'
";
const SCRIPT: &str = "import { add } from '../src/calc';
describe('add', () => {
  it('adds', () => { expect(add(1, 2)).toBe(3); });
});
";
const GO: &str = "package calc

import \"testing\"

func TestAdds(t *testing.T) {
\tif Add(1, 2) != 3 { t.Fail() }
}
";
const JAVA: &str = "class CalcTest {
    @Test
    void adds() { assertEquals(3, Calc.add(1, 2)); }
}
";

/// A path and a text.
type Sample = (&'static str, &'static str);

const RS: Sample = ("src/calc.rs", RUST);
const PY: Sample = ("tests/test_calc.py", PYTHON);
const JS: Sample = ("test/calc.test.js", SCRIPT);
const TS: Sample = ("test/calc.test.ts", SCRIPT);
const GO_TEST: Sample = ("calc_test.go", GO);
const JUNIT: Sample = ("src/test/java/CalcTest.java", JAVA);
const KOTLIN: Sample =
    ("src/test/kotlin/CalcTest.kt", "class CalcTest { @Test fun adds() = check(add(1, 2) == 3) }\n");
const SAMPLES: [Sample; 7] = [RS, PY, JS, TS, GO_TEST, JUNIT, KOTLIN];

fn audit(changes: &[Change]) -> Audit {
    samples::audit("true", &[], changes)
}

fn edit((path, text): Sample, from: &str, to: &str) -> Change {
    samples::edit(path, text, from, to)
}

fn moved((path, text): Sample, to: &str) -> [Change; 2] {
    [samples::change(path, text, ""), samples::change(to, "", text)]
}
