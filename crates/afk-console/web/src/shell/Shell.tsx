// The frame round every page: a sidebar on a desktop, a tab bar on a phone.

import { Outlet, useLocation } from "@tanstack/react-router";
import { clsx } from "clsx";
import { type ReactNode, useEffect } from "react";
import { followHub } from "../api/live";
import { Palette } from "../palette/Palette";
import { isPaletteOpen } from "../palette/state";
import { isSidebarOpen } from "../state/preferences";
import { useStore } from "../state/store";
import { useIsPhone } from "../state/viewport";
import { useWaitingCount } from "../work/lists";
import { GlobalCommands } from "./GlobalCommands";
import { reportPresence } from "./presence";
import { Reconnecting } from "./Reconnecting";
import { Sidebar } from "./Sidebar";
import { TabBar } from "./TabBar";
import { pageTitle } from "./title";

export function Shell(): ReactNode {
  const isPhone = useIsPhone();
  const hasSidebar = useStore(isSidebarOpen) && !isPhone;
  const hasPalette = useStore(isPaletteOpen);
  // There the composer takes the bottom of the screen.
  const isInConversation = useLocation({ select: ({ pathname }) => /^\/(sessions|runs)\//.test(pathname) });

  useEffect(followHub, []);
  useEffect(reportPresence, []);

  return (
    <div className="flex h-dvh pt-[env(safe-area-inset-top)] pr-[env(safe-area-inset-right)] pl-[env(safe-area-inset-left)] max-md:flex-col">
      {hasSidebar && <Sidebar />}
      <main
        className={clsx(
          "relative flex min-h-0 min-w-0 flex-1 flex-col overflow-clip bg-surface",
          hasSidebar && "my-2 mr-2 rounded-xl border shadow-card",
        )}
      >
        <Outlet />
        <Reconnecting />
      </main>
      {isPhone && !isInConversation && <TabBar />}
      {hasPalette && <Palette />}
      <GlobalCommands />
      <DocumentTitle />
    </div>
  );
}

function DocumentTitle(): null {
  const title = useStore(pageTitle);
  const waiting = useWaitingCount();

  useEffect(() => {
    const name = title ? `${title} · afk` : "afk";
    document.title = waiting > 0 ? `(${waiting}) ${name}` : name;
  }, [title, waiting]);

  useEffect(() => {
    // Only an installed app has an icon to put the count on.
    navigator.setAppBadge?.(waiting).catch(() => undefined);
  }, [waiting]);

  return null;
}
