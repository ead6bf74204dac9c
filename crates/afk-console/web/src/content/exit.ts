// How a command ended, in words.

import type { Exit } from "./protocol";

/** Null if it succeeded. */
export function describeExit(exit: Exit): string | null {
  if (exit === "timed_out") return "timed out";
  if ("signal" in exit) return `killed by signal ${exit.signal}`;
  return exit.code === 0 ? null : `exit code ${exit.code}`;
}
