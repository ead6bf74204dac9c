// A changed file's path and counts, to be laid in a row.

import type { ReactNode } from "react";
import type { FileChange } from "../api/types";
import { Badge, DiffStat } from "../ui/Badge";

export function FileLine({ file, note }: { file: FileChange; note?: string | null }): ReactNode {
  const nameStart = file.path.lastIndexOf("/") + 1;
  return (
    <>
      <span title={file.path} className="flex min-w-0 text-sm">
        <span className="truncate text-faint">{file.path.slice(0, nameStart)}</span>
        <span className="max-w-full shrink-0 truncate text-ink">{file.path.slice(nameStart)}</span>
      </span>
      {note && (
        <span className="flex max-w-2/5 shrink-0 overflow-hidden">
          <Badge>{note}</Badge>
        </span>
      )}
      <span className="ml-auto flex">
        <DiffStat files={[file]} />
      </span>
    </>
  );
}
