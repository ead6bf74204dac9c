// The words that a run which has stopped will take from a person.

import type { Run } from "../api/types";

export function isAsking(run: Run): boolean {
  return run.state === "waiting_for_you" || run.state === "parked";
}

export function canRevise(run: Run): boolean {
  return run.candidate !== null && ["awaiting_approval", "needs_a_human", "failed"].includes(run.state);
}
