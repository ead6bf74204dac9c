// The pieces that pages are laid out with.

import type { UseQueryResult } from "@tanstack/react-query";
import { clsx } from "clsx";
import type { ReactNode } from "react";
import { errorText } from "../api/errors";
import { Notice } from "./Notice";
import { Loading } from "./Spinner";

export const CARD = "rounded-xl border bg-raised shadow-card";

/** The scrolling part of a page, below its header. The class sets the column's width and gaps. */
export function PageBody({ className, children }: { className: string; children: ReactNode }): ReactNode {
  return (
    <div className="relative min-h-0 min-w-0 flex-1 overflow-y-auto">
      <div className={clsx("mx-auto flex min-h-full flex-col p-4 pb-8 md:p-8", className)}>{children}</div>
    </div>
  );
}

interface LoadedProps<T> {
  query: Pick<UseQueryResult<T>, "data" | "error"> & { refetch: () => unknown };
  /** What is being loaded, as in "Loading devices". */
  what: string;
  children: (data: T) => ReactNode;
}

/** Draws a query's data once there is some, and until then the wait or the failure. */
export function Loaded<T>({ query, what, children }: LoadedProps<T>): ReactNode {
  if (query.data !== undefined) return children(query.data);
  if (!query.error) return <Loading>Loading {what}</Loading>;
  return (
    <Notice tone="bad">
      {errorText(query.error)}{" "}
      <button type="button" className="link" onClick={() => query.refetch()}>
        Try again
      </button>
    </Notice>
  );
}
