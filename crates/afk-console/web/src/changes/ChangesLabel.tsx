// The name of the changes pane, with its totals.

import type { ReactNode } from "react";
import type { FileChange } from "../api/types";
import { DiffStat } from "../ui/Badge";

export function ChangesLabel({ files }: { files: readonly FileChange[] }): ReactNode {
  return (
    <>
      Changes <DiffStat files={files} />
    </>
  );
}
