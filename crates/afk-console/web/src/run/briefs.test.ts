// The causes that are read from afk's words to an agent.

import { expect, test } from "vitest";
import { briefTitle } from "./briefs";

const CONFLICT =
  "main has moved. Your checkout now holds your change, and these paths conflict:\na.js\nb.js\n\nIn each";
const RED = "afk ran the checks on a clean checkout, and this one failed (exit code 1):\n\n$ npm test\nno\n\nFind";

test.each([
  [CONFLICT, "Merge conflict with main: a.js, b.js"],
  [
    `Your checkout holds a finished change, which is yours to land: Fix\n\n${CONFLICT}`,
    "Merge conflict with main: a.js, b.js",
  ],
  [RED, "A check failed: npm test"],
  [`main has moved, and your checkout now holds your change on its new tip. ${RED}`, "A check failed: npm test"],
  ["The user has reviewed your change, and wants this before it lands:\n\nMore", "You asked for changes"],
  ["Something else", "afk sent the change back to the agent"],
])("brief %#", (text, title) => {
  expect(briefTitle(text)).toBe(title);
});
