// The queries that several pages share. Those whose key starts with LIVE are fetched again when anything changes.

import { queryOptions, type UseQueryOptions, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { tildePath } from "../text/format";
import { api, unwrap } from "./client";
import type { Project, Run, Session } from "./types";

export const LIVE = "live";

export const meQuery = queryOptions({
  queryKey: ["me"],
  queryFn: () => unwrap(api.GET("/me")),
});

export const projectsQuery = queryOptions({
  queryKey: [LIVE, "projects"],
  queryFn: async () => (await unwrap(api.GET("/projects"))).items,
});

export const inboxQuery = queryOptions({
  queryKey: [LIVE, "inbox"],
  queryFn: () => unwrap(api.GET("/inbox")),
});

export const agentSettingsQuery = queryOptions({
  queryKey: ["settings", "agent"],
  queryFn: () => unwrap(api.GET("/settings/agent")),
});

export const providersQuery = queryOptions({
  queryKey: ["settings", "providers"],
  queryFn: async () => (await unwrap(api.GET("/providers"))).items,
});

export function useSession(id: string): UseQueryResult<Session> {
  return useQuery({
    queryKey: ["session", id],
    queryFn: () => unwrap(api.GET("/sessions/{id}", { params: { path: { id } } })),
  });
}

function runQuery(id: string): UseQueryOptions<Run> {
  return {
    queryKey: ["run", id],
    queryFn: () => unwrap(api.GET("/runs/{id}", { params: { path: { id } } })),
  };
}

export function useRun(id: string): UseQueryResult<Run> {
  return useQuery(runQuery(id));
}

/** Whether the session's latest /ship has landed, which it can do long after the session last heard of it. */
export function useHasShipped({ shipping }: Session): boolean {
  const run = useQuery({ ...runQuery(shipping ?? ""), enabled: Boolean(shipping) });
  return run.data?.state === "shipped";
}

export function useProject(id: string | undefined): Project | undefined {
  return useQuery(projectsQuery).data?.find((project) => project.id === id);
}

/** A function that writes the home folder of the hub's machine as "~". */
export function useShortPath(): (path: string) => string {
  const home = useQuery(meQuery).data?.home;
  return (path) => (home ? tildePath(path, home) : path);
}
