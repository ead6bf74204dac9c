// When a check counts as passed.

import { expect, test } from "vitest";
import { describeTests, isGreen, problemOf } from "./results";

test("a runner that exits with 0 and ran no test has failed", () => {
  const exit = { code: 0 };
  expect(problemOf({ exit })).toBeNull();
  expect(problemOf({ exit, tests: { passed: 1, failed: 0, skipped: 0 } })).toBeNull();
  expect(problemOf({ exit, tests: { passed: 0, failed: 0, skipped: 4 } })).toBe("no test ran");
  expect(problemOf({ exit: { code: 2 }, tests: { passed: 0, failed: 0, skipped: 0 } })).toBe("exit code 2");
});

test("a gate with no checks is not green", () => {
  expect(isGreen({ tree: "", preparation: [], checks: [], retried: null, evidence: [] })).toBe(false);
});

test("counts of zero are left out", () => {
  expect(describeTests({ passed: 1200, failed: 0, skipped: 3 })).toBe("1,200 passed, 3 skipped");
});
