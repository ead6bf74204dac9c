// The page's side of the service worker.

import { isConnected } from "../api/live";
import { toast } from "../ui/toast";

/** `open` shows the page that a tapped notification names. */
export function installWorker(open: (path: string) => void): void {
  // A page on a LAN address is not a secure context, and has none.
  if (!("serviceWorker" in navigator) || import.meta.env.DEV) return;
  const workers = navigator.serviceWorker;

  workers.addEventListener("message", (event: MessageEvent<{ open: string }>) => open(event.data.open));

  // Without a worker the console still works, only not while the hub is down.
  const registered = workers.register("/sw.js").catch(() => undefined);

  // A hub that comes back may be a newer one. Only then can this page be older than the worker.
  let wasDown = false;
  isConnected.subscribe(async () => {
    wasDown ||= !isConnected.get();
    if (wasDown && isConnected.get()) await (await registered)?.update().catch(() => undefined);
  });

  let hadWorker = workers.controller !== null;
  workers.addEventListener("controllerchange", () => {
    if (hadWorker && wasDown) toast("afk was updated.", { action: { label: "Reload", run: () => location.reload() } });
    hadWorker = true;
  });
}
