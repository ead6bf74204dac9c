// Rules for what is typed into forms. Each gives the fault in words, or nothing.

export type Fault = string | undefined;

export function required(text: string, fault: string): Fault {
  return text.trim() ? undefined : fault;
}

export function emailFault(text: string): Fault {
  return /^[^\s@<>]+@[^\s@<>]+$/.test(text.trim()) ? undefined : "Enter an address such as you@example.com.";
}

export function urlFault(text: string): Fault {
  const isWebAddress = /^https?:\/\//.test(text.trim()) && URL.canParse(text.trim());
  return isWebAddress ? undefined : "Enter an address that starts with https:// or http://.";
}

export function wholeNumberFault(text: string, least: number, most: number): Fault {
  const isInRange = /^\d+$/.test(text.trim()) && Number(text) >= least && Number(text) <= most;
  return isInRange ? undefined : `Enter a whole number from ${least} to ${most}.`;
}

/** For a field that may be left empty. */
export function optional(text: string, rule: (text: string) => Fault): Fault {
  return text.trim() ? rule(text) : undefined;
}
