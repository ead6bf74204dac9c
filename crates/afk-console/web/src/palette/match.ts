// Finds and ranks what was typed into the palette.

export interface Searchable {
  label: string;
  /** Shown beside the label, and searched. */
  detail?: string;
  /** Searched, and not shown. */
  keywords?: string;
}

/** The entries that hold every typed word, best first. Equals keep their order. */
export function matching<T extends Searchable>(entries: T[], typed: string): T[] {
  const words = folded(typed).split(/\s+/).filter(Boolean);
  const scored = entries.map((entry) => ({ entry, scores: words.map((word) => score(entry, word)) }));
  return scored
    .filter(({ scores }) => !scores.includes(0))
    .sort((a, b) => total(b.scores) - total(a.scores))
    .map(({ entry }) => entry);
}

function score(entry: Searchable, word: string): number {
  const label = folded(entry.label);
  if (label.startsWith(word)) return 4;
  if (label.includes(` ${word}`)) return 3;
  if (label.includes(word)) return 2;
  return folded(`${entry.detail ?? ""} ${entry.keywords ?? ""}`).includes(word) ? 1 : 0;
}

function total(scores: number[]): number {
  return scores.reduce((sum, one) => sum + one, 0);
}

function folded(text: string): string {
  return text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
}
