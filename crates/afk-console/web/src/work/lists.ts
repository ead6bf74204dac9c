// The live lists of work that the sidebar, Home, the Inbox and the palette draw from.

import { useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { inboxQuery, projectsQuery } from "../api/queries";
import { recentRunsQuery, recentSessionsQuery } from "../api/recent";
import type { Project } from "../api/types";
import { inOrder, type Work, workOf } from "./work";

export interface ProjectWork {
  project: Project;
  work: Work[];
}

/** Projects by name, so that they stay where the hand expects them. */
export function useProjectWork(): ProjectWork[] {
  const projects = useQuery(projectsQuery).data;
  const sessions = useQuery(recentSessionsQuery).data;
  const runs = useQuery(recentRunsQuery).data;
  const inbox = useQuery(inboxQuery).data;

  return useMemo(() => {
    // Something may have waited so long that it is no longer among the recent.
    const all = inOrder([...workOf(inbox), ...workOf({ sessions, runs })]);
    const byName = (projects ?? []).toSorted((a, b) => a.name.localeCompare(b.name));
    return byName.map((project) => ({ project, work: all.filter((work) => work.projectId === project.id) }));
  }, [projects, sessions, runs, inbox]);
}

export function useWaitingCount(): number {
  return workOf(useQuery(inboxQuery).data).length;
}
