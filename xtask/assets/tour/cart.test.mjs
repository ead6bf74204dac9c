import assert from "node:assert";
import test from "node:test";
import { total } from "../src/cart.mjs";

test("adds the items up", () => {
  assert.equal(total([{ price: 2.5, quantity: 2 }]), 5);
});
