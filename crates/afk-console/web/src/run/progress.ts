// A run's log folded into how far it has come and what its gate has seen.

import type { Proof, Run } from "../api/types";
import type { RunEvent } from "../content/protocol";
import { resultsOf } from "./results";

export const STEPS = ["queued", "workstation", "build", "prove", "land", "shipped"] as const;

export type Step = (typeof STEPS)[number];

export type Milestone =
  | { readonly kind: "proof"; readonly seq: number; readonly proof: Proof }
  | { readonly kind: "remark"; readonly seq: number; readonly text: string };

/** What a pipeline's program has reported. */
export interface Note {
  readonly seq: number;
  /** How many turns had ended by then. */
  readonly turns: number;
  readonly text: string;
}

export interface Progress {
  /** The last step that it entered. A pause leaves it there. */
  readonly step: Step;
  readonly milestones: readonly Milestone[];
  /** What the person has said since the task, as against what afk told the agent. */
  readonly words: readonly string[];
  /** The run that must end before it starts. */
  readonly after: string | null;
  /** The workflow's turns that have ended. */
  readonly turns: number;
  readonly notes: readonly Note[];
}

export const NOT_BEGUN: Progress = { step: "queued", milestones: [], words: [], after: null, turns: 0, notes: [] };

export function isStep(state: string): state is Step {
  return STEPS.some((step) => step === state);
}

/** Null for a pause or an end that can come at any step. */
export function stepOf(state: Run["state"]): Step | null {
  if (isStep(state)) return state;
  if (state === "base_moved") return "build";
  if (state === "proven" || state === "completed") return "shipped";
  return state === "awaiting_approval" ? "land" : null;
}

export function advance(progress: Progress, event: RunEvent): Progress {
  const reach = (milestone: Milestone): Progress => ({ ...progress, milestones: [...progress.milestones, milestone] });
  const remark = (text: string): Progress => reach({ kind: "remark", seq: event.seq, text });
  switch (event.type) {
    case "entered": {
      const after = event.stage.state === "queued" ? (event.stage.after ?? null) : null;
      return { ...progress, step: stepOf(event.stage.state) ?? progress.step, after };
    }
    case "proved":
      // A run in place may have nothing to check.
      return resultsOf(event).length > 0 ? reach({ kind: "proof", seq: event.seq, proof: event }) : progress;
    case "ejected":
      return remark("The landing checks failed with this change, so it left the merge queue to be proven again.");
    case "repairing":
      return remark(`Back to the agent for repair ${event.attempt} of ${event.of}.`);
    case "rebased":
      return remark("The branch moved, so the change was rebased.");
    case "conflicted":
      return remark(`The branch moved, and the change conflicts in ${event.paths.join(", ")}.`);
    case "noted": {
      const { entry, seq } = event;
      const { turns, notes } = progress;
      if (entry.kind === "turn") return { ...progress, turns: turns + 1 };
      return entry.kind === "event"
        ? { ...progress, notes: [...notes, { seq, turns, text: entry.message }] }
        : progress;
    }
    case "commanded":
      if ("text" in event.command) return { ...progress, words: [...progress.words, event.command.text] };
      return progress;
    default:
      return progress;
  }
}
