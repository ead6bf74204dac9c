// Sessions and runs as one kind of thing, for the lists that show both.

import type { Run, Session } from "../api/types";
import { firstLine } from "../text/format";
import { runState, type State, type StateKind, sessionState, sessionTitle } from "../text/states";

interface Summary {
  id: string;
  projectId: string;
  title: string;
  state: State;
  updatedAt: string;
}

export type Work = Summary & ({ kind: "session"; session: Session } | { kind: "run"; run: Run });

export interface WorkLink {
  to: "/sessions/$id" | "/runs/$id";
  params: { id: string };
}

const URGENCY: Partial<Record<StateKind, number>> = { waiting: 2, working: 1 };

export function sessionWork(session: Session): Work {
  const { id, projectId, updatedAt } = session;
  const title = sessionTitle(session);
  return { kind: "session", session, id, projectId, updatedAt, title, state: sessionState(session) };
}

export function runWork(run: Run): Work {
  const { runId: id, projectId, updatedAt } = run;
  return { kind: "run", run, id, projectId, updatedAt, title: firstLine(run.task), state: runState(run) };
}

export function workOf(lists: { sessions?: Session[]; runs?: Run[] } | undefined): Work[] {
  return [...(lists?.sessions ?? []).map(sessionWork), ...(lists?.runs ?? []).map(runWork)];
}

export function linkTo(work: Work): WorkLink {
  return { to: work.kind === "run" ? "/runs/$id" : "/sessions/$id", params: { id: work.id } };
}

export function isLive(work: Work): boolean {
  return urgency(work) > 0;
}

/** Each item once: what waits for a person, then what is at work, then the rest from newest to oldest. */
export function inOrder(all: Work[]): Work[] {
  const unique = new Map(all.map((work) => [`${work.kind}:${work.id}`, work]));
  return [...unique.values()].sort((a, b) => {
    if (urgency(a) !== urgency(b)) return urgency(b) - urgency(a);
    // Working items are updated all the time, and would keep changing places.
    if (a.state.kind === "working") return a.id.localeCompare(b.id);
    return Date.parse(b.updatedAt) - Date.parse(a.updatedAt);
  });
}

/** The start of an ordered list: everything live, and enough of the rest to make `length`. */
export function shortlist(ordered: Work[], length: number): Work[] {
  return ordered.filter((work, index) => index < length || isLive(work));
}

function urgency(work: Work): number {
  return URGENCY[work.state.kind] ?? 0;
}
