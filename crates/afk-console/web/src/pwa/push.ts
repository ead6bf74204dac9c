// This browser's subscription to push notifications.

import { api, unwrap } from "../api/client";

export interface PushStatus {
  isOn: boolean;
  /** Why it cannot be switched on here, and what to do about it. */
  obstacle: string | null;
}

export async function pushStatus(): Promise<PushStatus> {
  const obstacle = pushObstacle();
  if (obstacle) return { isOn: false, obstacle };
  const { isSubscribed } = await unwrap(api.GET("/push"));
  return { isOn: isSubscribed && (await subscription()) !== null, obstacle };
}

export async function subscribe(): Promise<void> {
  if ((await Notification.requestPermission()) !== "granted")
    throw new Error("the browser did not allow notifications");
  const registration = await navigator.serviceWorker.getRegistration();
  if (!registration?.active) throw new Error("the console is not installed in this browser yet. Reload, and try again");

  const { publicKey } = await unwrap(api.GET("/push"));
  // One that was made for another key would make the browser refuse this one.
  await (await subscription())?.unsubscribe();
  const made = await registration.pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: publicKey });
  const { p256dh, auth } = made.toJSON().keys ?? {};
  if (!p256dh || !auth) throw new Error("the browser gave no keys to encrypt notifications with");
  await unwrap(api.PUT("/push", { body: { endpoint: made.endpoint, keys: { p256dh, auth } } }));
}

export async function unsubscribe(): Promise<void> {
  await unwrap(api.DELETE("/push"));
  await (await subscription())?.unsubscribe();
}

async function subscription(): Promise<PushSubscription | null> {
  const registration = await navigator.serviceWorker.getRegistration();
  return registration?.pushManager.getSubscription() ?? null;
}

function pushObstacle(): string | null {
  if (!window.isSecureContext) return "Push needs HTTPS. Reach afk through a tunnel, and start it with --public-url.";
  if (!("PushManager" in window)) return "This browser has no push. On an iPhone, add afk to the Home Screen first.";
  if (Notification.permission === "denied") return "Notifications are blocked. Allow them in this site's settings.";
  return null;
}
