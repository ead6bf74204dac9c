// A call can be summed up whatever the model wrote.

import { expect, test } from "vitest";
import { summarise } from "./calls";

test("a path in the workspace is shortened, and one beside it is not", () => {
  const subject = (path) => summarise({ name: "read_file", arguments: JSON.stringify({ path }) }, "/a/app").subject;
  expect(subject("/a/app/src/x.ts")).toBe("src/x.ts");
  expect(subject("/a/apple/x.ts")).toBe("/a/apple/x.ts");
});

test("broken arguments and unknown tools still give a line", () => {
  for (const text of ['{"command": "l', "null", "7", '{"path": {"toString": 1}}']) {
    expect(summarise({ name: "constructor", arguments: text })).toMatchObject({ verb: "constructor", subject: "" });
  }
});
