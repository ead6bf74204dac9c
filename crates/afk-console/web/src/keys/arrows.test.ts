// The arrow keys go round a list.

import { expect, test } from "vitest";
import { afterArrow } from "./arrows";

test("arrows wrap at both ends, and other keys and empty lists go nowhere", () => {
  expect([0, 1, 2].map((index) => afterArrow("ArrowDown", index, 3))).toEqual([1, 2, 0]);
  expect([0, 1, 2].map((index) => afterArrow("ArrowUp", index, 3))).toEqual([2, 0, 1]);
  expect(afterArrow("Enter", 0, 3)).toBeNull();
  expect(afterArrow("ArrowDown", -1, 0)).toBeNull();
});
