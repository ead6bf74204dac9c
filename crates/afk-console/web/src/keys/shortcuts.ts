// Every shortcut that the console has, and the keys that this browser gives each.

import { sessionShortcuts } from "../session/shortcuts";
import { createSavedStore, useStore } from "../state/store";

export interface Shortcut {
  id: string;
  label: string;
  keys: string;
}

export type Rebindings = Record<string, string>;

export const SHORTCUT_GROUPS: { title: string; shortcuts: readonly Shortcut[] }[] = [
  {
    title: "Everywhere",
    shortcuts: [
      { id: "palette", label: "Search and commands", keys: "mod+k" },
      { id: "new", label: "New session", keys: "c" },
      { id: "home", label: "Go to Home", keys: "h" },
      { id: "inbox", label: "Go to Inbox", keys: "i" },
      { id: "history", label: "Go to History", keys: "y" },
      { id: "settings", label: "Go to Settings", keys: "mod+," },
      { id: "next", label: "Next session or run", keys: "j" },
      { id: "previous", label: "Previous session or run", keys: "k" },
      { id: "sidebar", label: "Show or hide the sidebar", keys: "[" },
      { id: "shortcuts", label: "Show shortcuts", keys: "?" },
    ],
  },
  { title: "In a session", shortcuts: sessionShortcuts },
];

export const SHORTCUTS = SHORTCUT_GROUPS.flatMap((group) => group.shortcuts);

/** Keys that press controls, scroll and edit text, or that a page never receives. */
const RESERVED = /^(enter|space|arrow\w+|mod\+(enter|[acnqtvwxz]))$/;

export const rebindings = createSavedStore<Rebindings>("shortcuts", {});

export function keysOf(id: string, rebound: Rebindings): string | undefined {
  return rebound[id] ?? SHORTCUTS.find((shortcut) => shortcut.id === id)?.keys;
}

/** The binding of a command, if it has one. */
export function useKeys(id: string | undefined): string | undefined {
  const rebound = useStore(rebindings);
  return id === undefined ? undefined : keysOf(id, rebound);
}

/** Why the shortcut cannot have these keys, if it cannot. */
export function rebindingFault(shortcut: Shortcut, keys: string, rebound: Rebindings): string | undefined {
  if (RESERVED.test(keys)) return "The browser needs those keys. Try others.";
  const holder = SHORTCUTS.find(({ id }) => id !== shortcut.id && keysOf(id, rebound) === keys);
  return holder && `Those keys are taken by “${holder.label}”.`;
}

export function rebind(shortcut: Shortcut, keys: string): void {
  const { [shortcut.id]: _before, ...others } = rebindings.get();
  rebindings.set(keys === shortcut.keys ? others : { ...others, [shortcut.id]: keys });
}
