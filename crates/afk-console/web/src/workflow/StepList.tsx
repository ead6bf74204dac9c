// The steps of a pipeline that is a program, with what it reported between them.

import { Info } from "lucide-react";
import type { ReactNode } from "react";
import type { Run, WorkflowOutline } from "../api/types";
import type { Note } from "../run/progress";
import { DONE, runState } from "../text/states";
import { StateIcon } from "../ui/Badge";
import { stepsBegun } from "./course";

interface StepListProps {
  run: Run;
  outline: WorkflowOutline;
  notes: readonly Note[];
}

export function StepList({ run, outline, notes }: StepListProps): ReactNode {
  const steps = stepsBegun(outline);
  if (steps.length + notes.length === 0)
    return <p className="text-faint text-sm">Its steps show here as they begin.</p>;

  const notesAfter = (turns: number): ReactNode[] =>
    notes
      .filter((note) => note.turns === turns)
      .map(({ seq, text }) => (
        <li key={`note${seq}`} className="flex gap-2 text-faint">
          <Info className="mt-[0.1875rem] size-3.5" />
          <span className="wrap-anywhere min-w-0">{text}</span>
        </li>
      ));
  return (
    <ol aria-label="Steps" className="space-y-1.5 text-sm">
      {notesAfter(0)}
      {steps.flatMap((step, index) => [
        <li
          key={index}
          aria-current={step === outline.current ? "step" : undefined}
          className="flex items-center gap-2"
        >
          <StateIcon state={step === outline.current ? runState(run) : DONE} />
          <span className="truncate">{step.label}</span>
          {step.route && <span className="truncate text-faint text-xs">chose {step.route}</span>}
        </li>,
        ...notesAfter(index + 1),
      ])}
    </ol>
  );
}
