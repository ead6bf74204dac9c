// The heading of a workflow's stage.

import type { ReactNode } from "react";
import type { StageRow } from "./rows";

export function StageHeading({ row: { label, role } }: { row: StageRow }): ReactNode {
  return (
    <h2 className="flex items-center gap-2 whitespace-nowrap pt-4 pb-1.5 text-xs">
      <span className="truncate font-medium text-muted">{label}</span>{" "}
      {role !== label.toLowerCase() && <span className="truncate text-faint">{role}</span>}
      <span className="min-w-4 flex-1 border-t" />
    </h2>
  );
}
