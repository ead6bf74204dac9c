// The line that every run follows, and how far along it this one is.

import { clsx } from "clsx";
import { Circle } from "lucide-react";
import type { ReactNode } from "react";
import type { Run } from "../api/types";
import { capitalised } from "../text/format";
import { DONE, runState } from "../text/states";
import { StateIcon } from "../ui/Badge";
import { isInPlace } from "./commands";
import { type Progress, STEPS, type Step, stepOf } from "./progress";

export function Stages({ run, progress }: { run: Run; progress: Progress }): ReactNode {
  const steps = STEPS.filter((step) => applies(step, run));
  const entered = STEPS.indexOf(stepOf(run.state) ?? progress.step);
  const reached = steps.findLastIndex((step) => STEPS.indexOf(step) <= entered);
  const state = runState(run);
  const isPaused = state.kind !== "working" && state.kind !== "done";
  return (
    <div className="@container">
      <ol aria-label="Stages" className="flex items-center gap-2 whitespace-nowrap text-xs">
        {steps.map((step, index) => (
          <li
            key={step}
            aria-current={index === reached ? "step" : undefined}
            className={clsx("flex items-center gap-1.5", index > 0 && "flex-auto")}
          >
            {index > 0 && (
              <span
                className={clsx("mr-0.5 h-px min-w-1 flex-1", index <= reached ? "bg-good/50" : "bg-line-strong")}
              />
            )}
            {index > reached ? (
              <Circle className="size-3.5 text-line-strong" />
            ) : (
              <StateIcon state={index < reached ? DONE : state} />
            )}
            <span className={index === reached ? "font-medium" : "@max-lg:sr-only text-faint"}>
              {labelOf(step, run)}
            </span>
            {index === reached && isPaused && <span className="@lg:hidden text-faint">{state.label}</span>}
          </li>
        ))}
      </ol>
    </div>
  );
}

function applies(step: Step, run: Run): boolean {
  if (!isInPlace(run)) return true;
  if (step === "prove") return run.state !== "completed" || run.checks.length > 0;
  return step !== "workstation" && step !== "land";
}

function labelOf(step: Step, run: Run): string {
  if (step === "shipped" && isInPlace(run)) return "Completed";
  return step === "shipped" && run.state === "proven" ? "On a branch" : capitalised(step);
}
