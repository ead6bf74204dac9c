// What goes wrong in talking to the hub, and how to say it.

import { sentence } from "../text/format";
import type { ProblemCode } from "./types";

/** One of the hub's codes, or "unreachable" when it gave no answer. */
type ErrorCode = ProblemCode | "unreachable";

export class ApiError extends Error {
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string) {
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
    return new ApiError(body.code as ErrorCode, String(body.error));
  }
  return status >= 502 ? unreachable() : new ApiError("internal", `the server answered with status ${status}`);
}

export function hasCode(error: unknown, code: ErrorCode): boolean {
  return error instanceof ApiError && error.code === code;
}

export function errorText(error: unknown): string {
  return sentence(error instanceof Error ? error.message : String(error));
}
