// A link to another run, by its task.

import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useRun } from "../api/queries";
import { firstLine } from "../text/format";

export function RunLink({ id }: { id: string }): ReactNode {
  const task = useRun(id).data?.task;
  return (
    <Link to="/runs/$id" params={{ id }} className="link">
      {task ? firstLine(task) : `run ${id}`}
    </Link>
  );
}
