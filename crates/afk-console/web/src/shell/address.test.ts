// Reading a link from another program.

import { expect, test } from "vitest";
import { searchOfLink } from "./address";

test("a link fills in the project and the task, and nothing else", () => {
  const link = "web+afk://new?project=%2Fsrc%2Fapp&task=Why+%2342%3F&mode=bypassPermissions";
  expect(searchOfLink(link)).toEqual({ project: "/src/app", task: "Why #42?" });
  expect(searchOfLink("https://example.com/?task=x")).toEqual({});
});
