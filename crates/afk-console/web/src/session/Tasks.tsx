// The agent's task list.

import { clsx } from "clsx";
import { Circle, CircleCheck, CircleDot, ListChecks } from "lucide-react";
import type { ReactNode } from "react";
import { Fold } from "../content/Fold";
import type { Task } from "../content/protocol";

const STATUSES = {
  pending: { Icon: Circle, label: "To do", mark: "text-faint", text: "text-muted" },
  in_progress: { Icon: CircleDot, label: "In progress", mark: "text-accent-ink", text: "text-ink" },
  completed: { Icon: CircleCheck, label: "Done", mark: "text-good", text: "text-faint" },
};

/** One line for the task in hand, until all are done. */
export function TaskProgress({ tasks }: { tasks: readonly Task[] }): ReactNode {
  const open = tasks.filter((task) => task.status !== "completed");
  const current = open.find((task) => task.status === "in_progress") ?? open[0];
  if (!current) return null;
  const line = (
    <>
      <span className="tabular-nums">
        {tasks.length - open.length} of {tasks.length} done
      </span>
      <span className="truncate text-muted">{current.text}</span>
    </>
  );
  return (
    <div className="px-3.5">
      <Fold id="tasks" icon={<ListChecks className="size-3.5" />} line={line}>
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a long list is scrolled from the keyboard */}
        <div tabIndex={0} className="max-h-[25dvh] overflow-y-auto">
          <TaskItems tasks={tasks} />
        </div>
      </Fold>
    </div>
  );
}

export function TaskItems({ tasks }: { tasks: readonly Task[] }): ReactNode {
  return (
    <ul aria-label="Tasks" className="space-y-1 text-sm">
      {tasks.map((task, index) => {
        const { Icon, label, mark, text } = STATUSES[task.status];
        return (
          <li key={index} className={clsx("wrap-anywhere flex gap-2", text)}>
            <Icon role="img" aria-label={label} className={clsx("mt-[0.1875rem] size-3.5", mark)} />
            {task.text}
          </li>
        );
      })}
    </ul>
  );
}
