// The shortcuts of the session and run pages. It is in the first chunk, so it imports only a type.

import type { Shortcut } from "../keys/shortcuts";

export const sessionShortcuts: Shortcut[] = [
  { id: "write", label: "Write a message", keys: "r" },
  { id: "stop", label: "Stop the agent", keys: "mod+." },
  { id: "request", label: "Go to what waits for you", keys: "a" },
  { id: "changes", label: "Show or hide the changes", keys: "]" },
  { id: "model", label: "Change the model", keys: "m" },
  { id: "ship", label: "Ship the changes", keys: "shift+s" },
];
