// What a workflow's steps say of the course that it has taken.

import type { Run, Schemas, WorkflowNode, WorkflowOutline, WorkflowStep, WorkflowWay } from "../api/types";
import { capitalised } from "../text/format";
import { runState } from "../text/states";

/** With the one that has not ended. */
export function stepsBegun({ steps, current }: WorkflowOutline): WorkflowStep[] {
  return current ? [...steps, current] : steps;
}

export function visitsTo(outline: WorkflowOutline, node: WorkflowNode): number {
  return stepsBegun(outline).filter((step) => step.node === node.id).length;
}

export function wasTaken({ steps }: WorkflowOutline, node: WorkflowNode, way: WorkflowWay): boolean {
  return steps.some((step) => step.node === node.id && step.route === way.route);
}

/** The step that the run is at. Between two turns, as while it asks or checks, that is the earlier one. */
export function positionOf(run: Run, outline: WorkflowOutline): WorkflowStep | null {
  if (outline.current) return outline.current;
  const hasSucceeded = run.stopReason && stopOf(outline, run.stopReason).successful;
  return hasSucceeded || runState(run).kind === "done" ? null : (outline.steps.at(-1) ?? null);
}

/** An outline may list only the workflow's own reasons. Of those built in, one is a success. */
export function stopOf({ stopReasons }: WorkflowOutline, id: string): Schemas["StopReason"] {
  const builtIn = { id, label: capitalised(id.replaceAll("_", " ")), successful: id === "completed" };
  return stopReasons.find((reason) => reason.id === id) ?? builtIn;
}
