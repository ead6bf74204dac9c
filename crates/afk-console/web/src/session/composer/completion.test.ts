// What is offered for completion, and what accepting it leaves.

import { expect, test } from "vitest";
import { commandOf, complete, prefixAt } from "./completion";

test("a command is completed only at the very start, and an address is no path", () => {
  expect(prefixAt("/mo", 3)).toMatchObject({ sign: "/", typed: "mo" });
  for (const text of [" /mo", "see /mo", "/tmp/x", "me@example.com", "@src "]) {
    expect(prefixAt(text, text.length), text).toBeNull();
  }
});

test("a path replaces the whole word under the caret", () => {
  const text = "read @src/da.ts now";
  const prefix = prefixAt(text, 12);
  expect(complete(text, prefix, "src/dates.ts")).toEqual({ text: "read @src/dates.ts now", caret: 19 });
  expect(complete("@s", prefixAt("@s", 2), "src/").text).toBe("@src/");
});

test("a line is a command only if it is written as one", () => {
  expect(commandOf("/Export html ")).toEqual({ name: "export", argument: "html" });
  expect(commandOf("/tmp/x is missing")).toBeNull();
  expect(commandOf(" /diff")).toBeNull();
});
