// What the results of a gate amount to.

import type { Proof } from "../api/types";
import { describeExit } from "../content/exit";
import type { CheckResult } from "../content/protocol";
import { grouped } from "../text/format";

/** Null if it passed. A runner that ran no test has proven nothing. */
export function problemOf({ exit, tests }: Pick<CheckResult, "exit" | "tests">): string | null {
  return describeExit(exit) ?? (tests && tests.passed + tests.failed === 0 ? "no test ran" : null);
}

export function describeTests(tests: CheckResult["tests"]): string {
  if (!tests) return "";
  const outcomes = (["passed", "failed", "skipped"] as const).filter((outcome) => tests[outcome] > 0);
  return outcomes.map((outcome) => `${grouped(tests[outcome])} ${outcome}`).join(", ");
}

export function resultsOf(proof: Proof): CheckResult[] {
  return [...proof.preparation, ...proof.checks];
}

export function isGreen(proof: Proof): boolean {
  return proof.checks.length > 0 && resultsOf(proof).every((result) => problemOf(result) === null);
}
