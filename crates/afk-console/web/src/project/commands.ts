// A gate as rows that a person edits, and back.

import type { Check, Gate } from "../api/types";
import { shellWord } from "../text/format";

export interface CommandRow {
  text: string;
  isFast: boolean;
  /** What the row was made from. It is stored as it was unless `text` is edited. */
  original?: Check;
}

export type GatePart = "install" | "build" | "checks";

export type GateRows = Record<GatePart, CommandRow[]>;

export function commandText(check: Check): string {
  return typeof check === "string" ? check : [check.command, ...(check.args ?? [])].map(shellWord).join(" ");
}

export function rowsOf({ install, build, fastChecks, checks }: Gate): GateRows {
  const rows = (commands: Check[] = [], isFast = false): CommandRow[] =>
    commands.map((original) => ({ text: commandText(original), isFast, original }));
  return { install: rows(install), build: rows(build), checks: [...rows(fastChecks, true), ...rows(checks)] };
}

/** Blank rows are dropped. */
export function gateOf({ install, build, checks }: GateRows): Gate {
  return {
    install: commandsOf(install),
    build: commandsOf(build),
    fastChecks: commandsOf(checks.filter((row) => row.isFast)),
    checks: commandsOf(checks.filter((row) => !row.isFast)),
  };
}

export function hasChecks({ fastChecks = [], checks = [] }: Gate): boolean {
  return fastChecks.length + checks.length > 0;
}

function commandsOf(rows: CommandRow[]): Check[] {
  const written = rows.filter(({ text }) => text.trim());
  return written.map(({ text, original }) => (original && text === commandText(original) ? original : text.trim()));
}
