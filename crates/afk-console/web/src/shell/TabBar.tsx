// The phone's navigation, within reach of a thumb.

import { Link } from "@tanstack/react-router";
import { clsx } from "clsx";
import type { ReactNode } from "react";
import { useWaitingCount } from "../work/lists";
import { PLACES } from "./places";

export function TabBar(): ReactNode {
  const waiting = useWaitingCount();
  return (
    <nav aria-label="Main" className="flex shrink-0 border-t bg-surface pb-safe">
      {Object.values(PLACES).map((place) => (
        <Link
          key={place.id}
          to={place.to}
          className={clsx(
            "relative flex h-14 flex-1 flex-col items-center justify-center gap-0.5 whitespace-nowrap",
            "font-medium text-2xs text-faint -outline-offset-2 aria-[current=page]:text-accent-ink",
          )}
        >
          <place.icon className="size-5" />
          {place.label}
          {place.id === "inbox" && waiting > 0 && (
            <span className="absolute top-1 left-1/2 ml-1 min-w-4 rounded-full bg-warn px-1 text-center font-semibold text-surface ring-2 ring-surface">
              {waiting}
            </span>
          )}
        </Link>
      ))}
    </nav>
  );
}
