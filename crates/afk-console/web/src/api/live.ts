// Keeps the cache fresh from the hub's stream of hints, and knows whether the hub is in reach.

import { createStore } from "../state/store";
import { queryClient } from "./cache";
import { LIVE, meQuery } from "./queries";
import { expireOlder } from "./recent";
import { openStream, type Ping } from "./stream";
import type { Hint } from "./types";

/** Between two rounds of fetching. With many agents at work the hints never stop. */
const REST_MS = 300;

export const isConnected = createStore(true);

let isRefreshing = false;
let isBehind = false;

/** Follows the hub until the function that it returns is called. */
export function followHub(): () => void {
  return openStream<Hint>({
    path: () => "/events",
    onFrame: takeHint,
    onOpen: () => isConnected.set(true),
    onDrop: () => {
      isConnected.set(false);
      // A browser hides why a socket was refused. This finds out if the device was revoked.
      void queryClient.prefetchQuery({ ...meQuery, staleTime: 0, retry: false });
    },
  });
}

/** One round at a time: on a slow link, hints that each restarted the fetch would never let one finish. */
export async function refreshLists(): Promise<void> {
  isBehind = true;
  if (isRefreshing) return;
  isRefreshing = true;
  while (isBehind) {
    isBehind = false;
    // A first fetch is joined, not restarted, and may have been answered before the change.
    if (queryClient.isFetching({ queryKey: [LIVE], type: "active" }) > 0) isBehind = true;
    await queryClient.invalidateQueries({ queryKey: [LIVE] }, { cancelRefetch: false });
    await new Promise((resolve) => setTimeout(resolve, REST_MS));
  }
  isRefreshing = false;
}

function takeHint(hint: Exclude<Hint, Ping>): void {
  void refreshLists();
  if (hint.type === "reset") {
    void queryClient.invalidateQueries({ predicate: (query) => query.queryKey[0] !== LIVE });
    return;
  }
  expireOlder([...hint.sessions, ...hint.runs]);
  for (const id of hint.sessions) void queryClient.invalidateQueries({ queryKey: ["session", id], exact: true });
  for (const id of hint.runs) void queryClient.invalidateQueries({ queryKey: ["run", id], exact: true });
}
