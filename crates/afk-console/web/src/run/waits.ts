// Whether a run has stopped for an answer.

import type { Run } from "../api/types";

export function isAsking(run: Run): boolean {
  return run.state === "waiting_for_you" || run.state === "parked";
}
