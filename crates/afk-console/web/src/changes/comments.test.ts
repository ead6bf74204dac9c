// The message that the agent gets for a review.

import { expect, test } from "vitest";
import { reviewMessage } from "./comments";

test("comments go in order, each with its place and its line", () => {
  const message = reviewMessage([
    { path: "b.ts", line: { kind: "added", number: 10, text: "  let x;" }, text: "Name it.\n" },
    { path: "b.ts", line: { kind: "removed", number: 9, text: "check();" }, text: "Keep this." },
  ]);
  expect(message.split("\n\n").slice(1)).toEqual([
    "b.ts:9 (a removed line, by its old number)\n> check();\nKeep this.",
    "b.ts:10\n>   let x;\nName it.",
  ]);
});
