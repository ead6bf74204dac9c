// Signing this browser in and out.

import { api, unwrap } from "../api/client";
import { pageKey } from "../api/pageKey";
import { createStore } from "../state/store";

interface Attempt {
  isPending: boolean;
  error?: unknown;
}

export const attempt = createStore<Attempt>({ isPending: false });

/** Uses the code in the address's fragment, if there is one, and takes it out of the address bar at once. */
export async function signInFromAddress(): Promise<void> {
  const code = codeInFragment(location.hash);
  if (!code) return;
  history.replaceState(history.state, "", location.pathname + location.search);
  // For a browser that is signed in already, this only uses the code up.
  await signIn(code);
}

/** Takes a code, or a whole link that holds one. */
export async function signIn(typed: string): Promise<void> {
  const code = codeInFragment(typed) ?? typed.trim();
  attempt.set({ isPending: true });
  try {
    const answer = await unwrap(api.POST("/sign-in", { body: { code } }));
    pageKey.set(answer.pageKey);
    attempt.set({ isPending: false });
  } catch (error) {
    attempt.set({ isPending: false, error });
  }
}

export async function signOut(): Promise<void> {
  await unwrap(api.POST("/sign-out"));
  pageKey.set(null);
}

function codeInFragment(address: string): string | null {
  return new URLSearchParams(address.trim().split("#")[1]).get("code");
}
