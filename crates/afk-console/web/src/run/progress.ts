// A run's log folded into how far it has come and what its gate has seen.

import type { Run } from "../api/types";
import type { CheckResult, RunEvent } from "../content/protocol";

export const STEPS = ["queued", "workstation", "build", "prove", "land", "shipped"] as const;

export type Step = (typeof STEPS)[number];

export type Milestone =
  | { readonly kind: "proof"; readonly seq: number; readonly results: CheckResult[] }
  | { readonly kind: "remark"; readonly seq: number; readonly text: string };

export interface Progress {
  /** The last step that it entered. A pause leaves it there. */
  readonly step: Step;
  readonly milestones: readonly Milestone[];
  /** What the person has said since the task, as against what afk told the agent. */
  readonly words: readonly string[];
  /** It began with work that was already done, by /ship. */
  readonly isHandedIn: boolean;
}

export const NOT_BEGUN: Progress = { step: "queued", milestones: [], words: [], isHandedIn: false };

export function isStep(state: string): state is Step {
  return STEPS.some((step) => step === state);
}

/** Null for a pause or an end that can come at any step. */
export function stepOf(state: Run["state"]): Step | null {
  if (isStep(state)) return state;
  if (state === "proven") return "shipped";
  return state === "awaiting_approval" ? "land" : null;
}

export function advance(progress: Progress, event: RunEvent): Progress {
  const reach = (milestone: Milestone): Progress => ({ ...progress, milestones: [...progress.milestones, milestone] });
  const remark = (text: string): Progress => reach({ kind: "remark", seq: event.seq, text });
  switch (event.type) {
    case "entered":
      return { ...progress, step: stepOf(event.stage.state) ?? progress.step };
    case "handed_in":
      return { ...progress, isHandedIn: true };
    case "proved":
      return reach({ kind: "proof", seq: event.seq, results: [...event.install, ...event.checks] });
    case "repairing":
      return remark(`Back to the agent for repair ${event.attempt} of ${event.of}.`);
    case "rebased":
      return remark("The branch moved, so the change was rebased.");
    case "conflicted":
      return remark(`The branch moved, and the change conflicts in ${event.paths.join(", ")}.`);
    case "commanded":
      if ("text" in event.command) return { ...progress, words: [...progress.words, event.command.text] };
      return event.command.type === "approve" ? remark("Approved.") : progress;
    default:
      return progress;
  }
}
