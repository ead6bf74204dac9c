import assert from "node:assert";
import test from "node:test";
import { delay } from "../src/retry.mjs";

test("the first retry comes after a second", () => {
  assert.equal(delay(1), 1000);
});
