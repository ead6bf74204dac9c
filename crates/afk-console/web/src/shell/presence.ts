// Tells the hub whether a person is looking, so that it sends notifications only when nobody is.

import { api } from "../api/client";
import { isConnected } from "../api/live";

const BEAT_MS = 20_000;
const IDLE_MS = 3 * 60_000;
const TOUCHES = ["pointerdown", "pointermove", "keydown", "wheel", "focus"];

/** Reports until the function that it returns is called. */
export function reportPresence(): () => void {
  const ended = new AbortController();
  const options = { signal: ended.signal, passive: true };
  let touchedAt = Date.now();
  let wasLooking = false;

  function send(isLooking: boolean): void {
    wasLooking = isLooking;
    // A lost report needs no retry: the next beat replaces it, and the hub forgets an old one.
    api.PUT("/presence", { body: { isLooking }, keepalive: true }).catch(() => undefined);
  }

  function beat(): void {
    const isLooking = !document.hidden && document.hasFocus() && Date.now() - touchedAt < IDLE_MS;
    if (isLooking || wasLooking) send(isLooking);
  }

  function touch(): void {
    touchedAt = Date.now();
    if (!wasLooking) beat();
  }

  for (const type of TOUCHES) window.addEventListener(type, touch, options);
  window.addEventListener("blur", beat, options);
  window.addEventListener("pagehide", () => wasLooking && send(false), options);
  document.addEventListener("visibilitychange", beat, options);
  const timer = setInterval(beat, BEAT_MS);
  // A hub that has just started knows of nobody.
  const unsubscribe = isConnected.subscribe(() => isConnected.get() && beat());

  return () => {
    ended.abort();
    clearInterval(timer);
    unsubscribe();
  };
}
