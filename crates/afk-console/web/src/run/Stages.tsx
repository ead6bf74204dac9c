// The line that every run follows, and how far along it this one is.

import { clsx } from "clsx";
import { Circle } from "lucide-react";
import type { ReactNode } from "react";
import type { Run } from "../api/types";
import { capitalised } from "../text/format";
import { runState, type State } from "../text/states";
import { StateIcon } from "../ui/Badge";
import { type Progress, STEPS, stepOf } from "./progress";

const DONE: State = { kind: "done", label: "Done" };

export function Stages({ run, progress }: { run: Run; progress: Progress }): ReactNode {
  const reached = STEPS.indexOf(stepOf(run.state) ?? progress.step);
  const state = runState(run);
  const isPaused = state.kind !== "working" && state.kind !== "done";
  return (
    <div className="@container">
      <ol aria-label="Stages" className="flex items-center gap-2 whitespace-nowrap text-xs">
        {STEPS.map((step, index) => (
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
              {step === "shipped" && run.state === "proven" ? "On a branch" : capitalised(step)}
            </span>
            {index === reached && isPaused && <span className="@lg:hidden text-faint">{state.label}</span>}
          </li>
        ))}
      </ol>
    </div>
  );
}
