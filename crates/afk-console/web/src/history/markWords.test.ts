// Marking the words of a search in its results.

import { expect, test } from "vitest";
import { markWords } from "./markWords";

test("words are marked whatever their case, and a pattern's characters mean nothing", () => {
  const text = "Retry (twice) on timeout, in time.";
  const pieces = markWords(text, "time retry( timeout .*");
  expect(pieces.filter((piece) => piece.isMarked).map((piece) => piece.text)).toEqual(["Retry", "timeout", "time"]);
  expect(pieces.map((piece) => piece.text).join("")).toBe(text);
});
