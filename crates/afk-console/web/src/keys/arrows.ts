// How the arrow keys walk a list.

const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };

/** Where `key` leads from `index`, round either end. Null for any other key, and in an empty list. */
export function afterArrow(key: string, index: number, count: number): number | null {
  const step = STEPS[key];
  return step && count > 0 ? (index + step + count) % count : null;
}
