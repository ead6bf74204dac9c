// A project's setup as its form holds it, and back.

import type { ProjectSetup } from "../api/types";
import { linesOf } from "../text/format";
import { type GateRows, gateOf, rowsOf } from "./commands";

export interface SetupValues {
  rows: GateRows;
  /** Patterns, one on each line. */
  riskyPaths: string;
  credentialPaths: string;
  allowTestChanges: boolean;
  skipHooks: boolean;
  /** Empty for the local branches. */
  remote: string;
  noLand: boolean;
}

export function valuesOf(setup: ProjectSetup): SetupValues {
  return {
    rows: rowsOf(setup.gate ?? {}),
    riskyPaths: setup.riskyPaths?.join("\n") ?? "",
    credentialPaths: setup.credentialPaths?.join("\n") ?? "",
    allowTestChanges: setup.allowTestChanges ?? false,
    skipHooks: setup.skipHooks ?? false,
    remote: setup.remote ?? "",
    noLand: setup.noLand ?? false,
  };
}

export function setupOf({ rows, riskyPaths, credentialPaths, remote, ...switches }: SetupValues): ProjectSetup {
  return {
    ...switches,
    gate: gateOf(rows),
    riskyPaths: linesOf(riskyPaths),
    credentialPaths: linesOf(credentialPaths),
    remote: remote || null,
  };
}
