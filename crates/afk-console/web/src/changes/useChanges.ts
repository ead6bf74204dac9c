// What a session or a run has changed, fetched again whenever it changes more.

import { keepPreviousData, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { useState } from "react";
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
  const [version, setVersion] = useState(source.version);
  const changes = useQuery({
    queryKey: ["changes", id, version, patch],
    queryFn: () => unwrap(api.GET(`/${kind}/{id}/changes`, { params: { path: { id }, query: { patch } } })),
    placeholderData: keepPreviousData,
    // An old version is never wanted again, and can be megabytes.
    gcTime: 0,
  });
  // One fetch at a time: a diff of a large project can take longer than the agent's next step.
  if (version !== source.version && !changes.isFetching) setVersion(source.version);
  return changes;
}
