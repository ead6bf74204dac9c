// Unsent work, such as a draft, kept by name so that it outlives its component and a reload.

import { createStore, readSaved, type Store, writeSaved } from "../state/store";

const stores = new Map<string, Store<unknown>>();

/** An empty value takes no room, or every session ever opened would leave one behind. */
export function unsent<Value extends { length: number }>(name: string, empty: Value): Store<Value> {
  const known = stores.get(name);
  if (known) return known as Store<Value>;
  const store = createStore(readSaved(name, empty));
  store.subscribe(() => writeSaved(name, store.get().length > 0 ? store.get() : null));
  stores.set(name, store as Store<unknown>);
  return store;
}
