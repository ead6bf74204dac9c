// What the states of sessions and runs are called, and how each is marked.

import type { Effort, PermissionMode, Run, Session } from "../api/types";

export type Tone = "neutral" | "accent" | "warn" | "good" | "bad";

export type StateKind = "idle" | "working" | "waiting" | "paused" | "done" | "failed" | "cancelled";

export interface State {
  kind: StateKind;
  label: string;
}

export const DONE: State = { kind: "done", label: "Done" };

const SESSION_STATES: Record<Session["state"], State> = {
  idle: { kind: "idle", label: "Idle" },
  working: { kind: "working", label: "Working" },
  stopping: { kind: "working", label: "Stopping" },
  waiting: { kind: "waiting", label: "Needs you" },
  halted: { kind: "paused", label: "Stopped" },
  interrupted: { kind: "paused", label: "Interrupted" },
};

const RUN_STATES: Record<Run["state"], State> = {
  queued: { kind: "working", label: "Queued" },
  workstation: { kind: "working", label: "Setting up" },
  build: { kind: "working", label: "Building" },
  base_moved: { kind: "working", label: "Base moved" },
  prove: { kind: "working", label: "Proving" },
  land: { kind: "working", label: "Landing" },
  shipped: { kind: "done", label: "Shipped" },
  proven: { kind: "done", label: "Proven" },
  completed: { kind: "done", label: "Completed" },
  waiting_for_you: { kind: "waiting", label: "Needs an answer" },
  parked: { kind: "waiting", label: "Parked" },
  waiting_for_quota: { kind: "waiting", label: "Waiting for quota" },
  awaiting_approval: { kind: "waiting", label: "Needs approval" },
  needs_a_human: { kind: "waiting", label: "Needs you" },
  failed: { kind: "failed", label: "Failed" },
  cancelled: { kind: "cancelled", label: "Cancelled" },
};

export const STATE_TONES: Record<StateKind, Tone> = {
  idle: "neutral",
  working: "accent",
  waiting: "warn",
  paused: "neutral",
  done: "good",
  failed: "bad",
  cancelled: "neutral",
};

export const MODE_LABELS: Record<PermissionMode, string> = {
  default: "Default",
  plan: "Plan",
  autonomous: "Autonomous",
  bypassPermissions: "Bypass permissions",
};

export const EFFORT_LABELS: Record<Effort, string> = { low: "Low", medium: "Medium", high: "High" };

export function sessionState(session: Pick<Session, "state" | "trouble" | "isArchived">): State {
  return isTroubled(session) ? SESSION_STATES.waiting : SESSION_STATES[session.state];
}

/** Halted by a failure, a spent quota or a limit, and not put away since. */
export function isTroubled(session: Pick<Session, "state" | "trouble" | "isArchived">): boolean {
  return session.state === "halted" && Boolean(session.trouble) && !session.isArchived;
}

export function runState(run: Pick<Run, "state" | "interrupted">): State {
  return run.interrupted ? SESSION_STATES.interrupted : RUN_STATES[run.state];
}

/** The target as git's users name it, such as `origin/main`. */
export function destination({ remote, target }: Pick<Run, "remote" | "target">): string {
  return remote ? `${remote}/${target}` : target;
}

export function sessionTitle(session: Pick<Session, "name" | "title">): string {
  return session.name || session.title || "Untitled session";
}
