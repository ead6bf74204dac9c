// The latest sessions and runs, with some of every project however busy the others are.

import { queryOptions } from "@tanstack/react-query";
import { queryClient } from "./cache";
import { api, unwrap } from "./client";
import { LIVE, projectsQuery } from "./queries";
import type { Run, Session } from "./types";

const RECENT = 60;
/** One more than the sidebar shows, so that it can tell that there are more. */
const PER_PROJECT = 7;
const OLDER = "older";
/** Whatever changes comes to the top of the shared list, so a project's own list is seldom fetched again. */
const OLDER_FRESH_MS = 60_000;

type Item = Session | Run;
type FetchPage<T> = (query: { limit: number; project?: string }) => Promise<{ items: T[]; next?: string | null }>;

export const recentSessionsQuery = queryOptions({
  queryKey: [LIVE, "sessions"],
  queryFn: () =>
    recent<Session>("sessions", (query) =>
      unwrap(api.GET("/sessions", { params: { query: { ...query, archived: false } } })),
    ),
});

export const recentRunsQuery = queryOptions({
  queryKey: [LIVE, "runs"],
  queryFn: () => recent<Run>("runs", (query) => unwrap(api.GET("/runs", { params: { query } }))),
});

/** Marks as stale each project's own list that holds one of these sessions or runs. */
export function expireOlder(ids: readonly string[]): void {
  for (const [queryKey, items] of queryClient.getQueriesData<Item[]>({ queryKey: [OLDER] })) {
    if (items?.some((item) => ids.includes(idOf(item)))) void queryClient.invalidateQueries({ queryKey });
  }
}

async function recent<T extends Item>(kind: string, fetchPage: FetchPage<T>): Promise<T[]> {
  const { items, next } = await fetchPage({ limit: RECENT });
  if (!next) return items;
  const projects = await queryClient.ensureQueryData(projectsQuery);
  const crowdedOut = projects.filter(({ id }) => items.filter((item) => item.projectId === id).length < PER_PROJECT);
  const older = await Promise.all(
    crowdedOut.map(({ id }) =>
      queryClient.fetchQuery({
        queryKey: [OLDER, kind, id],
        queryFn: async () => (await fetchPage({ limit: PER_PROJECT, project: id })).items,
        staleTime: OLDER_FRESH_MS,
      }),
    ),
  );
  const listed = new Set(items.map(idOf));
  return [...items, ...older.flat().filter((item) => !listed.has(idOf(item)))];
}

function idOf(item: Item): string {
  return "id" in item ? item.id : item.runId;
}
