// The order of work in lists.

import { expect, test } from "vitest";
import type { Run, Session } from "../api/types";
import { inOrder, runWork, sessionWork, shortlist } from "./work";

function session(id: string, state: Session["state"], minute: number) {
  return sessionWork({ id, state, title: id, updatedAt: `2026-01-01T10:0${minute}:00Z` } as Session);
}

test("what waits comes first, and working items keep their places", () => {
  const all = [
    session("old", "idle", 1),
    session("new", "idle", 9),
    session("b", "working", 8),
    session("a", "working", 2),
  ];
  const asks = session("asks", "waiting", 0);
  const ordered = inOrder([asks, ...all, asks]);
  expect(ordered.map((work) => work.id)).toEqual(["asks", "a", "b", "new", "old"]);
  expect(shortlist(ordered, 2).map((work) => work.id)).toEqual(["asks", "a", "b"]);
});

test("a run that no process drives is not shown as working", () => {
  const run = { runId: "r", task: "Fix it\nin detail", state: "prove", interrupted: true } as Run;
  expect(runWork(run)).toMatchObject({ title: "Fix it", state: { kind: "paused", label: "Interrupted" } });
});

test("a run that is queued behind another needs no process", () => {
  const run = { runId: "r", task: "", state: "queued", active: false, interrupted: false } as Run;
  expect(runWork(run).state.label).toBe("Queued");
});

test("trouble and a spent quota wait for a person, and a stop does not", () => {
  const halted = { id: "s", state: "halted", trouble: null } as Session;
  expect(sessionWork(halted).state.kind).toBe("paused");
  expect(sessionWork({ ...halted, trouble: "no API key" }).state.kind).toBe("waiting");
  expect(runWork({ runId: "r", task: "", state: "waiting_for_quota" } as Run).state.kind).toBe("waiting");
});
