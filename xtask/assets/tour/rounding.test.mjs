import assert from "node:assert";
import test from "node:test";
import { total } from "../src/cart.mjs";

test("rounds half a cent up", () => {
  assert.equal(total([{ price: 2.01, quantity: 1 }], 50), 1.01);
});
