// Runtimes, and the models that they drive, in words.

import type { RuntimeOffer } from "../api/types";

/** afk's own agent. */
export const NATIVE = "native";

/** The model that is left to the runtime. */
export const OWN_MODEL = "default";

interface Engine {
  runtime: string;
  model: string | null;
}

/** The model, after the runtime unless that is afk's own. Null if there is neither. */
export function engineName({ runtime, model }: Engine): string | null {
  if (runtime === NATIVE) return model;
  return model && model !== OWN_MODEL ? `${runtime} · ${model}` : runtime;
}

/** Only afk's own agent needs a model to be named. */
export function hasEngine({ runtime, model, runtimes }: Engine & { runtimes: RuntimeOffer[] }): boolean {
  return runtime === NATIVE ? Boolean(model) : runtimes.some(({ name, problem }) => name === runtime && !problem);
}
