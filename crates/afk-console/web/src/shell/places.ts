// The places that the sidebar, the tab bar and the palette all lead to. Each id is also that of a shortcut.

import { History, House, Inbox, Settings, SquarePen } from "lucide-react";

export const PLACES = {
  home: { id: "home", label: "Home", to: "/", icon: House },
  inbox: { id: "inbox", label: "Inbox", to: "/inbox", icon: Inbox },
  new: { id: "new", label: "New session", to: "/new", icon: SquarePen },
  history: { id: "history", label: "History", to: "/history", icon: History },
  settings: { id: "settings", label: "Settings", to: "/settings", icon: Settings },
} as const;

export type Place = (typeof PLACES)[keyof typeof PLACES];
