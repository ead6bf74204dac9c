// A session's settings in words.

import type { Grant, Setting } from "../../content/protocol";
import { NATIVE, OWN_MODEL } from "../../models/runtimes";

/** Null for a change that the composer's own controls show well enough. */
export function describeSetting(setting: Setting): string | null {
  if ("model" in setting) {
    return setting.model === OWN_MODEL ? "The runtime now chooses the model." : `The model is now ${setting.model}.`;
  }
  if ("runtime" in setting) {
    const { name, model } = setting.runtime;
    const runtime = name === NATIVE ? "afk's own agent" : name;
    return `The runtime is now ${runtime}${model === OWN_MODEL ? "" : `, with ${model}`}.`;
  }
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
