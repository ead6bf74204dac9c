// Commands on their way through the form.

import { expect, test } from "vitest";
import { gateOf, rowsOf } from "./commands";

const program = { command: "pytest", args: ["-k", "it's slow", ""] };
const gate = { install: [" npm ci\n"], build: [], fastChecks: ["npm run lint"], checks: [program] };

test("a command that was not edited is stored as it was", () => {
  expect(gateOf(rowsOf(gate))).toEqual(gate);
});

test("marking a program as fast does not make it a line for the shell", () => {
  const rows = rowsOf(gate);
  const checks = rows.checks.map((row) => ({ ...row, isFast: true }));
  expect(gateOf({ ...rows, checks }).fastChecks).toEqual(["npm run lint", program]);
});

test("an edited program keeps its words apart, and a blank row is dropped", () => {
  const rows = rowsOf(gate);
  const checks = rows.checks.map((row) => ({ ...row, text: row.isFast ? " " : `${row.text} -x` }));
  expect(gateOf({ ...rows, checks })).toMatchObject({ fastChecks: [], checks: ["pytest -k 'it'\\''s slow' '' -x"] });
});
