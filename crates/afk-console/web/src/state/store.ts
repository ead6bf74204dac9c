// Values that live outside React, which components can watch and which may be kept in the browser's storage.

import { useSyncExternalStore } from "react";

export interface Store<T> {
  get: () => T;
  set: (value: T) => void;
  subscribe: (listener: () => void) => () => void;
}

export function createStore<T>(initial: T): Store<T> {
  let current = initial;
  const listeners = new Set<() => void>();
  return {
    get: () => current,
    set(value: T): void {
      current = value;
      for (const listener of listeners) listener();
    },
    subscribe(listener: () => void): () => void {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}

/** A store that outlives a reload and is shared between tabs. Without storage it lasts as long as the page. */
export function createSavedStore<T>(name: string, fallback: T): Store<T> {
  const store = createStore(readSaved(name, fallback));
  window.addEventListener("storage", (event) => {
    if (event.key === storageKey(name)) store.set(readSaved(name, fallback));
  });
  return {
    ...store,
    set(value: T): void {
      writeSaved(name, value);
      store.set(value);
    },
  };
}

export function useStore<T>(store: Store<T>): T {
  return useSyncExternalStore(store.subscribe, store.get);
}

export function readSaved<T>(name: string, fallback: T): T {
  try {
    return JSON.parse(localStorage.getItem(storageKey(name)) ?? "null") ?? fallback;
  } catch {
    return fallback;
  }
}

/** `null` forgets the value. */
export function writeSaved(name: string, value: unknown): void {
  try {
    if (value === null) localStorage.removeItem(storageKey(name));
    else localStorage.setItem(storageKey(name), JSON.stringify(value));
  } catch {
    // Storage that is full or switched off costs only the memory of this value.
  }
}

function storageKey(name: string): string {
  return `afk.${name}`;
}
