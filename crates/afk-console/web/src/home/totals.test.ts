// Adding spending up.

import { expect, test } from "vitest";
import { axisTop, byDay, byProject } from "./totals";

function spent(date: Date, projectId: string, costUsd: number) {
  return { hour: date.toISOString(), projectId, costUsd, tokens: 10, unpricedTokens: 0 };
}

const hours = [
  spent(new Date(2026, 1, 26, 23), "old", 9),
  spent(new Date(2026, 1, 27, 0), "api", 1),
  spent(new Date(2026, 1, 27, 23), "web", 2),
  spent(new Date(2026, 2, 1, 0), "web", 4),
];

test("days end at the reader's midnight, and empty ones are kept", () => {
  const days = byDay(hours, 3, new Date(2026, 2, 1, 9));
  expect(days.map((day) => [day.date.getDate(), day.costUsd])).toEqual([
    [27, 3],
    [28, 0],
    [1, 4],
  ]);
});

test("the dearest project comes first", () => {
  expect(byProject(hours).map((total) => [total.projectId, total.costUsd])).toEqual([
    ["old", 9],
    ["web", 6],
    ["api", 1],
  ]);
});

test("an axis ends on a round number that holds the tallest bar", () => {
  expect([0, 0.13, 1, 4.2, 81, 2500].map(axisTop)).toEqual([1, 0.2, 1, 6, 100, 4000]);
});
