// Values as people read them.

import { expect, test } from "vitest";
import { age, cost, duration, sentence, tildePath, tokens } from "./format";

test("an unknown or tiny cost is never shown as zero", () => {
  expect([null, 0, 0.004, 0.005, 1234.5].map(cost)).toEqual(["unknown", "$0.00", "<$0.01", "$0.01", "$1,234.50"]);
});

test("a time that is ahead of this device's clock is just now", () => {
  const now = Date.parse("2026-03-03T12:00:00Z");
  const times = ["2026-03-03T12:05:00Z", "2026-03-03T11:01:00Z", "2026-03-01T12:01:00Z", "2026-03-01T12:00:00Z"];
  expect(times.map((time) => age(time, now))).toEqual(["just now", "59m ago", "47h ago", "2d ago"]);
});

test("durations and tokens keep to a few characters", () => {
  expect([1234, 59_999, 61_000, 3_720_000].map(duration)).toEqual(["1.2s", "59s", "1m 01s", "1h 02m"]);
  expect([999, 1500, 2_500_000].map(tokens)).toEqual(["999", "1.5k", "2.5M"]);
});

test("a sentence does not change the case of a name or a path", () => {
  expect(sentence("no such session")).toBe("No such session.");
  expect(sentence("afk is busy")).toBe("afk is busy.");
  expect(sentence("openai/gpt answered.")).toBe("openai/gpt answered.");
});

test("only a path inside the home folder is shortened", () => {
  expect(tildePath("/home/al/app", "/home/al")).toBe("~/app");
  expect(tildePath("/home/alice/app", "/home/al")).toBe("/home/alice/app");
});
