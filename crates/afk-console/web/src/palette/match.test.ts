// Ranking in the palette.

import { expect, test } from "vitest";
import { matching } from "./match";

const entries = [
  { label: "Devices", keywords: "pair a phone" },
  { label: "Repair the café page", detail: "website" },
  { label: "Test the pairing code" },
  { label: "Pair programming" },
];

function found(typed: string) {
  return matching(entries, typed).map((entry) => entry.label);
}

test("the start of a label beats the start of a word, a part of one, and a keyword", () => {
  expect(found("pair")).toEqual(["Pair programming", "Test the pairing code", "Repair the café page", "Devices"]);
});

test("every word must match, in any order, case or accent", () => {
  expect(found("WEBSITE cafe")).toEqual(["Repair the café page"]);
  expect(found("website phone")).toEqual([]);
});
