// Says quietly that the hub is out of reach, and in the end what to do about it.

import { Unplug } from "lucide-react";
import type { ReactNode } from "react";
import { isConnected } from "../api/live";
import { useStore } from "../state/store";
import { useSettled } from "../state/time";
import { Spinner } from "../ui/Spinner";
import { Ticked } from "../ui/Ticked";

/** A restart of the hub is over sooner than this, and needs no telling. */
const PATIENCE_MS = 800;
/** After this long it is not coming back by itself. */
const GONE_MS = 6000;

export function Reconnecting(): ReactNode {
  const isUp = useStore(isConnected);
  const wasUp = useSettled(isUp, PATIENCE_MS);
  const isGone = !useSettled(isUp, GONE_MS);
  return (
    <div
      role="status"
      className="pointer-events-none inset-x-0 top-15 z-20 flex justify-center max-md:order-first md:absolute"
    >
      {!isUp && !wasUp && (
        <p
          data-hub-gone={isGone || undefined}
          className={
            "flex animate-appear items-center justify-center gap-2 bg-raised py-1 pr-3 pl-2.5 text-muted text-xs " +
            "max-md:w-full max-md:border-b md:rounded-full md:border md:shadow-float"
          }
        >
          {isGone ? <Unplug className="size-3.5 text-warn" /> : <Spinner className="text-warn" />}
          <span>
            <Ticked text={isGone ? "afk is not answering. Start it with `afk web`." : "Reconnecting to afk"} />
          </span>
        </p>
      )}
    </div>
  );
}
