// The service worker: keeps the console loadable while the hub is down, and shows push notifications.

/** Written in by the build. */
declare const BUNDLE: { version: string; files: string[] };

interface Notice {
  title: string;
  body: string;
  url: string;
  tag: string;
}

const worker = self as unknown as ServiceWorkerGlobalScope;
const CACHE = `afk-${BUNDLE.version}`;
const PAGE_TIMEOUT_MS = 4000;

worker.addEventListener("install", (event) => event.waitUntil(install()));
worker.addEventListener("activate", (event) => event.waitUntil(activate()));

worker.addEventListener("fetch", (event) => {
  const { origin, pathname } = new URL(event.request.url);
  if (origin !== worker.location.origin || pathname.startsWith("/api/")) return;
  if (event.request.mode === "navigate" || !pathname.startsWith("/assets/")) {
    event.respondWith(freshOrKept(event.request));
  } else {
    event.respondWith(keptOrFresh(event.request));
  }
});

worker.addEventListener("push", (event) => {
  if (!event.data) return;
  const { title, body, url, tag }: Notice = event.data.json();
  event.waitUntil(worker.registration.showNotification(title, { body, tag, data: url, icon: "/icon-192.png" }));
});

worker.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(show(event.notification.data));
});

async function install(): Promise<void> {
  const cache = await caches.open(CACHE);
  await cache.addAll(BUNDLE.files.map((file) => new Request(file, { cache: "no-cache" })));
  await worker.skipWaiting();
}

async function activate(): Promise<void> {
  const old = (await caches.keys()).filter((name) => name.startsWith("afk-") && name !== CACHE);
  await Promise.all(old.map((name) => caches.delete(name)));
  await worker.clients.claim();
}

/** For files whose names hold a hash, and so never change. */
async function keptOrFresh(request: Request): Promise<Response> {
  return (await kept(request)) ?? fetch(request);
}

async function freshOrKept(request: Request): Promise<Response> {
  const copy = await kept(request.mode === "navigate" ? "/" : request);
  if (!copy) return fetch(request);
  // A tunnel answers with its own error page when the hub behind it is down.
  const fresh = fetch(request).then((response) => (response.status >= 500 ? copy : response));
  const late = new Promise<Response>((resolve) => setTimeout(resolve, PAGE_TIMEOUT_MS, copy));
  return Promise.race([fresh.catch(() => copy), late]);
}

function kept(request: RequestInfo): Promise<Response | undefined> {
  return caches.match(request, { cacheName: CACHE, ignoreVary: true });
}

async function show(url: string): Promise<void> {
  const path = new URL(url, worker.location.origin).pathname;
  const windows = await worker.clients.matchAll({ type: "window" });
  const chosen = windows.find((client) => new URL(client.url).pathname === path) ?? windows[0];
  if (!chosen) {
    await worker.clients.openWindow(worker.location.origin + path);
    return;
  }
  // The page's own router keeps what was being typed; loading the address anew would not.
  chosen.postMessage({ open: path });
  await chosen.focus();
}
