// Where a run's change came from.

import type { ReactNode } from "react";
import type { Run } from "../api/types";
import { NATIVE } from "../models/runtimes";
import { RunLink } from "./RunLink";

/** The run began with work that was already done. */
export function isHandedIn({ source }: Run): boolean {
  return source.kind !== "task" && source.kind !== "issue";
}

/** Another runtime's steps are counted only if it reports them. */
export function hasHadAgent(run: Run): boolean {
  return run.steps > 0 || (run.runtime !== NATIVE && (!isHandedIn(run) || run.repairs > 0));
}

/** A phrase that follows "This change". */
export function SourceText({ source }: Pick<Run, "source">): ReactNode {
  switch (source.kind) {
    case "task":
      return "was asked for as a task";
    case "issue":
      return `is for issue ${source.number} of the project's list`;
    case "session":
      return "was made in a session";
    case "branch":
      return `comes from the branch ${source.name}`;
    case "revert":
      return (
        <>
          reverts <RunLink id={source.run} />
        </>
      );
  }
}
