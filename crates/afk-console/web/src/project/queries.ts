// What the hub knows of one project.

import { type UseQueryOptions, useQuery } from "@tanstack/react-query";
import { queryClient } from "../api/cache";
import { api, unwrap } from "../api/client";
import { refreshLists } from "../api/live";
import { inboxQuery, LIVE } from "../api/queries";
import type { ProjectFacts, ProjectSetup, Setup } from "../api/types";
import { inOrder, type Work, workOf } from "../work/work";

const RECENT = 50;

/** With no path, of the folder that the console was started in. */
export function setupQuery(path: string | undefined): UseQueryOptions<Setup> {
  return {
    queryKey: ["setup", path],
    queryFn: async () => {
      const folder = path ?? (await unwrap(api.GET("/folders"))).path;
      return unwrap(api.GET("/setup", { params: { query: { path: folder } } }));
    },
    staleTime: 0,
  };
}

/** Only for a repository with a commit. */
export function factsQuery(path: string): UseQueryOptions<ProjectFacts> {
  return {
    queryKey: ["setup", path, "facts"],
    queryFn: () => unwrap(api.GET("/project", { params: { query: { path } } })),
    staleTime: 0,
  };
}

export async function storeSetup(path: string, body: ProjectSetup): Promise<void> {
  await unwrap(api.PUT("/project/setup", { params: { query: { path } }, body }));
  void refreshLists();
  await queryClient.invalidateQueries({ queryKey: ["setup"] });
}

/** The project's latest sessions and runs, and all that wait. Undefined until they are known. */
export function useWorkIn(project: string): Work[] | undefined {
  const waiting = workOf(useQuery(inboxQuery).data).filter((work) => work.projectId === project);
  const recent = useQuery({
    queryKey: [LIVE, "work", project],
    queryFn: async () => {
      const query = { project, limit: RECENT };
      const [sessions, runs] = await Promise.all([
        unwrap(api.GET("/sessions", { params: { query: { ...query, archived: false } } })),
        unwrap(api.GET("/runs", { params: { query } })),
      ]);
      return workOf({ sessions: sessions.items, runs: runs.items });
    },
  }).data;
  return recent && inOrder([...waiting, ...recent]);
}
