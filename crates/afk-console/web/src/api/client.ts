// The typed client of the hub's REST API.

import createClient from "openapi-fetch";
import { errorFrom, hasCode, unreachable } from "./errors";
import { pageKey } from "./pageKey";
import type { paths } from "./schema.gen";

export const API_ROOT = "/api/v1";

const RETRY_DELAYS_MS = [250, 1000, 2000, 4000];

export const api = createClient<paths>({ baseUrl: API_ROOT, fetch: fetchSignedIn });

interface Outcome<T> {
  data?: T;
  error?: unknown;
  response: Response;
}

/** The body of a successful call. Anything else is thrown as an `ApiError`. */
export async function unwrap<T>(call: Promise<Outcome<T>>): Promise<T> {
  const { data, error, response } = await call;
  if (!response.ok) throw errorFrom(response.status, error);
  return data as T;
}

/** Makes a command take effect once, however often the network makes us send it. */
export async function once<T>(send: (headers: { "Idempotency-Key": string }) => Promise<Outcome<T>>): Promise<T> {
  const headers = { "Idempotency-Key": randomKey() };
  for (const delay of RETRY_DELAYS_MS) {
    try {
      return await unwrap(send(headers));
    } catch (error) {
      if (!hasCode(error, "unreachable")) throw error;
      await new Promise((resolve) => setTimeout(resolve, delay));
    }
  }
  return unwrap(send(headers));
}

/** `crypto.randomUUID` is missing on a LAN address, which is not a secure context. */
function randomKey(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export async function fetchSignedIn(request: Request): Promise<Response> {
  const key = pageKey.get();
  if (key) request.headers.set("Afk-Page-Key", key);
  const response = await fetch(request).catch((error: unknown) => {
    throw request.signal.aborted ? error : unreachable();
  });
  // A late refusal of an old key must not undo a newer sign-in.
  if (response.status === 401 && key === pageKey.get()) pageKey.set(null);
  return response;
}
