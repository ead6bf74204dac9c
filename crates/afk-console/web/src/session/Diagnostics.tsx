// What a session runs with, and what it has used.

import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api, unwrap } from "../api/client";
import type { Schemas, Session } from "../api/types";
import { CopyButton } from "../ui/CopyButton";
import { Dialog } from "../ui/Dialog";
import { ErrorNotice } from "../ui/Notice";
import { Loading } from "../ui/Spinner";
import { Fields } from "./menus/Parts";

export function useDiagnostics({ id, runtime, model }: Session): UseQueryResult<Schemas["Diagnostics"]> {
  return useQuery({
    // The window's size depends on the model.
    queryKey: ["diagnostics", id, runtime, model],
    queryFn: () => unwrap(api.GET("/sessions/{id}/diagnostics", { params: { path: { id } } })),
    staleTime: 0,
  });
}

export function Diagnostics({ session, onClose }: { session: Session; onClose: () => void }): ReactNode {
  const { data, error } = useDiagnostics(session);
  return (
    <Dialog title="Diagnostics" onClose={onClose}>
      <ErrorNotice error={error} />
      {!data && !error && <Loading>Reading the session</Loading>}
      {data && (
        <div className="flex items-start justify-between gap-2">
          <Fields fields={data.fields} />
          <CopyButton text={data.fields.map((field) => field.join(": ")).join("\n")} />
        </div>
      )}
    </Dialog>
  );
}
