// Why afk sent a change back to its agent, told from the words that it used.

const CAUSES: [RegExp, string][] = [
  [/^The user has reviewed your change/, "You asked for changes"],
  [/^(?:\S+ has moved, .*?)?afk ran the checks .*\n\n\$ (.*)/, "A check failed: $1"],
  [/^(\S+) has moved\. .* conflict:\n((?:.+\n)*.+)/, "Merge conflict with $1: $2"],
  [/^Conflict markers are still in (.*?)\. Resolve/, "Conflict markers are still in $1"],
  [/^No file has changed/, "No file had changed"],
  [/^You ended your turn without choosing a valid route/, "The judge had chosen no route"],
];

/** The first words to an agent that takes over a session's change come after the task. */
const HANDED_IN = "Your checkout holds a finished change";

export function briefTitle(text: string): string {
  return causeOf(text) ?? "afk sent the change back to the agent";
}

/** Null for words that afk is not known to use. */
export function causeOf(text: string): string | null {
  const paragraphs = text.split("\n\n");
  const starts = text.startsWith(HANDED_IN)
    ? paragraphs.map((_, index) => paragraphs.slice(index).join("\n\n"))
    : [text];
  for (const start of starts) {
    for (const [pattern, title] of CAUSES) {
      const found = pattern.exec(start)?.[0];
      if (found) return found.replace(pattern, title).replaceAll("\n", ", ");
    }
  }
  return null;
}
