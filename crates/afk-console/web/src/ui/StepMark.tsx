// The number of a step in a guide, or a tick once it is done.

import { clsx } from "clsx";
import { Check } from "lucide-react";
import type { ReactNode } from "react";

interface StepMarkProps {
  number: number;
  isDone?: boolean;
  isCurrent?: boolean;
}

export function StepMark({ number, isDone, isCurrent }: StepMarkProps): ReactNode {
  const undone = isCurrent ? "bg-accent text-on-accent" : "bg-selected text-muted";
  return (
    <span
      className={clsx(
        "grid size-6 shrink-0 place-items-center rounded-full font-medium text-xs",
        isDone ? "bg-good-soft text-good" : undone,
      )}
    >
      {isDone ? <Check role="img" aria-label="Done" className="size-3.5 stroke-[2.5]" /> : number}
    </span>
  );
}
