// The desktop's left pane.

import { Link } from "@tanstack/react-router";
import { PanelLeft, Search } from "lucide-react";
import type { ReactNode } from "react";
import { isPaletteOpen } from "../palette/state";
import { isSidebarOpen } from "../state/preferences";
import { Badge } from "../ui/Badge";
import { IconButton } from "../ui/Button";
import { ShortcutKeys } from "../ui/Kbd";
import { NAV_ROW } from "../ui/navRow";
import { useWaitingCount } from "../work/lists";
import { ProjectTree } from "./ProjectTree";
import { PLACES, type Place } from "./places";

export function Sidebar(): ReactNode {
  const waiting = useWaitingCount();
  return (
    <nav aria-label="Main" className="flex w-66 shrink-0 flex-col py-2">
      <div className="flex h-12 shrink-0 items-center gap-2 pr-2 pl-4">
        <img src="/icon.svg" alt="" className="size-5" />
        <span className="mr-auto font-semibold text-prose tracking-tight">afk</span>
        <IconButton icon={PanelLeft} label="Hide the sidebar" onClick={() => isSidebarOpen.set(false)} />
      </div>
      <div className="flex flex-col gap-px px-2">
        <PlaceLink place={PLACES.new}>
          <ShortcutKeys id="new" />
        </PlaceLink>
        <button type="button" className={NAV_ROW} onClick={() => isPaletteOpen.set(true)}>
          <Search />
          <span className="mr-auto">Search</span>
          <ShortcutKeys id="palette" />
        </button>
        <PlaceLink place={PLACES.home} />
        <PlaceLink place={PLACES.inbox}>{waiting > 0 && <Badge tone="warn">{waiting}</Badge>}</PlaceLink>
        <PlaceLink place={PLACES.history} />
      </div>
      <ProjectTree />
      <div className="px-2 pt-1">
        <PlaceLink place={PLACES.settings} />
      </div>
    </nav>
  );
}

function PlaceLink({ place, children }: { place: Place; children?: ReactNode }): ReactNode {
  return (
    <Link to={place.to} className={NAV_ROW}>
      <place.icon />
      <span className="mr-auto">{place.label}</span>
      {children}
    </Link>
  );
}
