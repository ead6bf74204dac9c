// Finds the /command or @path that is being typed, and puts a suggestion in its place.

export interface Prefix {
  readonly sign: "/" | "@";
  /** What follows the sign, up to the caret. */
  readonly typed: string;
  readonly start: number;
  readonly end: number;
}

/** Longer than any path, and it keeps the search short in a long draft. */
const REACH = 500;

export function prefixAt(text: string, caret: number): Prefix | null {
  const word =
    text
      .slice(Math.max(0, caret - REACH), caret)
      .split(/\s/)
      .at(-1) ?? "";
  const place = { typed: word.slice(1), start: caret - word.length, end: caret };
  if (word.startsWith("@")) return { sign: "@", ...place };
  return place.start === 0 && /^\/[\w-]*$/.test(word) ? { sign: "/", ...place } : null;
}

export function complete(text: string, prefix: Prefix, suggestion: string): { text: string; caret: number } {
  // A folder is left open, so that what it holds is offered next.
  const gap = suggestion.endsWith("/") ? "" : " ";
  const word = /\s/.test(suggestion) ? `"${suggestion}" ` : suggestion + gap;
  const before = text.slice(0, prefix.start) + prefix.sign + word;
  return { text: before + text.slice(prefix.end).replace(/^\S* ?/, ""), caret: before.length };
}

/** The name and arguments of a line that is written as a command. A path such as `/tmp/x` is not. */
export function commandOf(line: string): { name: string; argument: string } | null {
  const [, name, argument] = /^\/([\w:-]+)(?:\s+(.*))?$/s.exec(line.trimEnd()) ?? [];
  return name ? { name: name.toLowerCase(), argument: argument ?? "" } : null;
}
