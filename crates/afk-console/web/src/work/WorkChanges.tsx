// The counts of lines that a session or a run has changed.

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api, unwrap } from "../api/client";
import { useHasShipped } from "../api/queries";
import type { Session } from "../api/types";
import { DiffStat } from "../ui/Badge";
import type { Work } from "./work";

export function WorkChanges({ work }: { work: Work }): ReactNode {
  return work.kind === "run" ? <DiffStat files={work.run.files} /> : <SessionChanges session={work.session} />;
}

function SessionChanges({ session }: { session: Session }): ReactNode {
  const { id, changedAt } = session;
  const hasShipped = useHasShipped(session);
  const changes = useQuery({
    queryKey: ["change counts", id, changedAt, hasShipped],
    queryFn: () => unwrap(api.GET("/sessions/{id}/changes", { params: { path: { id }, query: { patch: false } } })),
    enabled: changedAt > 0,
    staleTime: Number.POSITIVE_INFINITY,
    placeholderData: keepPreviousData,
  });
  return changedAt > 0 && <DiffStat files={changes.data?.files ?? []} />;
}
