// A run's workflow: one line that says where it is, and opens to its graph or its steps.

import { clsx } from "clsx";
import { ChevronRight, Workflow } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Run, WorkflowOutline } from "../api/types";
import type { Note } from "../run/progress";
import { COLUMN } from "../session/Panes";
import { count } from "../text/format";
import { positionOf, stepsBegun, stopOf } from "./course";
import { Cast, FlowGraph } from "./FlowGraph";
import { StepList } from "./StepList";

const LINE = clsx(COLUMN, "flex h-9 items-center gap-2 whitespace-nowrap text-xs");

interface PanelProps {
  run: Run;
  outline: WorkflowOutline;
  notes: readonly Note[];
  startsOpen: boolean;
}

export function WorkflowPanel({ run, outline, notes, startsOpen }: PanelProps): ReactNode {
  const [isOpen, setOpen] = useState(startsOpen);
  const only = outline.nodes.length === 1 ? outline.nodes[0] : undefined;
  const name = (
    <>
      <Workflow className="size-3.5 text-faint" />
      <span className="truncate font-medium">{outline.name}</span>
    </>
  );
  if (only) {
    return (
      <section aria-label="Workflow" className="shrink-0 border-b">
        <div className={LINE}>
          {name}
          <Cast run={run} node={only} isAlone />
        </div>
      </section>
    );
  }
  return (
    <section aria-label="Workflow" className="shrink-0 border-b">
      <button
        type="button"
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
        className="block w-full -outline-offset-2 hover:bg-hover"
      >
        <span className={LINE}>
          {name}
          <ChevronRight className={clsx("size-3.5 text-faint transition-transform", isOpen && "rotate-90")} />
          <span className="ml-auto max-w-3/5 shrink-0 truncate text-faint tabular-nums">{standing(run, outline)}</span>
        </span>
      </button>
      {isOpen && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it is scrolled from the keyboard
        <div tabIndex={0} className="max-h-[36dvh] overflow-y-auto -outline-offset-2">
          <div className={clsx(COLUMN, "pt-1 pb-3")}>
            {outline.nodes.length > 0 ? (
              <FlowGraph run={run} outline={outline} />
            ) : (
              <StepList run={run} outline={outline} notes={notes} />
            )}
          </div>
        </div>
      )}
    </section>
  );
}

function standing(run: Run, outline: WorkflowOutline): string {
  const turns = stepsBegun(outline).length;
  if (run.stopReason) return `${stopOf(outline, run.stopReason).label} · ${count(turns, "turn")}`;
  const position = positionOf(run, outline);
  if (!position) return turns > 0 ? count(turns, "turn") : "Not begun";
  // A resumed run counts afresh, and so can pass the limit.
  return `${position.label} · turn ${turns}${turns <= outline.maxSteps ? ` of at most ${outline.maxSteps}` : ""}`;
}
