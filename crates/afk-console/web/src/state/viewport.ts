// What kind of screen the console is on.

import { useCallback, useSyncExternalStore } from "react";

export function useMediaQuery(query: string): boolean {
  const subscribe = useCallback(
    (listener: () => void) => {
      const list = matchMedia(query);
      list.addEventListener("change", listener);
      return () => list.removeEventListener("change", listener);
    },
    [query],
  );
  return useSyncExternalStore(subscribe, () => matchMedia(query).matches);
}

/** True below Tailwind's `md`, where there is room for one pane. */
export function useIsPhone(): boolean {
  return useMediaQuery("(width < 48rem)");
}
