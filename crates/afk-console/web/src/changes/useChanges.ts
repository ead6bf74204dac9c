// What a session or a run has changed, fetched again whenever it changes more.

import { keepPreviousData, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { api, unwrap } from "../api/client";
import type { Schemas } from "../api/types";

export interface ChangeSource {
  kind: "sessions" | "runs";
  id: string;
  /** Any value that is different once the changes may be. */
  version: string | number;
}

export function useChanges(source: ChangeSource, patch: boolean): UseQueryResult<Schemas["Changes"]> {
  const { kind, id } = source;
  return useQuery({
    queryKey: ["changes", source, patch],
    queryFn: () => unwrap(api.GET(`/${kind}/{id}/changes`, { params: { path: { id }, query: { patch } } })),
    placeholderData: keepPreviousData,
    // An old version is never wanted again, and can be megabytes.
    gcTime: 0,
  });
}
