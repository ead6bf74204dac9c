// A session's settings in words.

import type { Grant, Setting } from "../../content/protocol";

/** Null for a change that the composer's own controls show well enough. */
export function describeSetting(setting: Setting): string | null {
  if ("model" in setting) return `The model is now ${setting.model}.`;
  if ("grant" in setting) return `The agent may now ${describeGrant(setting.grant)}.`;
  if ("revoke" in setting) return `The agent may no longer ${describeGrant(setting.revoke)}.`;
  return null;
}

function describeGrant(grant: Grant): string {
  if ("read" in grant) return `read ${grant.read}`;
  if ("write" in grant) return `read and write ${grant.write}`;
  if ("folder" in grant) return `work in ${grant.folder}`;
  return "command" in grant ? `run “${grant.command}”` : `run “${grant.unsandboxed}” outside the sandbox`;
}
