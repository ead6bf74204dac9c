// What goes wrong in talking to the hub, and how to say it.

import { sentence } from "../text/format";

export class ApiError extends Error {
  /** One of the hub's codes, or "unreachable" when it gave no answer. */
  readonly code: string;

  constructor(code: string, message: string) {
    super(message);
    this.code = code;
  }
}

export function unreachable(): ApiError {
  return new ApiError("unreachable", "cannot reach afk. Check that afk web is running");
}

/** The error that a failed response stands for. One that is not in the hub's form came from a tunnel or a proxy. */
export function errorFrom(status: number, body: unknown): ApiError {
  if (typeof body === "object" && body !== null && "error" in body && "code" in body) {
    return new ApiError(String(body.code), String(body.error));
  }
  return status >= 502 ? unreachable() : new ApiError("internal", `the server answered with status ${status}`);
}

export function hasCode(error: unknown, code: string): boolean {
  return error instanceof ApiError && error.code === code;
}

export function errorText(error: unknown): string {
  return sentence(error instanceof Error ? error.message : String(error));
}
