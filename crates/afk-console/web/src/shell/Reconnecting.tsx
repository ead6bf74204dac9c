// Says quietly that the hub is out of reach.

import type { ReactNode } from "react";
import { isConnected } from "../api/live";
import { useStore } from "../state/store";
import { useSettled } from "../state/time";
import { Spinner } from "../ui/Spinner";

/** A restart of the hub is over sooner than this, and needs no telling. */
const PATIENCE_MS = 800;

export function Reconnecting(): ReactNode {
  const isUp = useStore(isConnected);
  const wasUp = useSettled(isUp, PATIENCE_MS);
  return (
    <div role="status" className="pointer-events-none absolute inset-x-0 top-15 z-20 flex justify-center">
      {!isUp && !wasUp && (
        <p className="flex animate-appear items-center gap-2 rounded-full border bg-raised py-1 pr-3 pl-2.5 text-muted text-xs shadow-float">
          <Spinner className="text-warn" />
          Reconnecting to afk
        </p>
      )}
    </div>
  );
}
