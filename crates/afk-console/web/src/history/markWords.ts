// Splits a search result's text at the words that were searched for.

export interface Piece {
  start: number;
  text: string;
  isMarked: boolean;
}

export function markWords(text: string, searched: string): Piece[] {
  // Only letters and digits, so nothing in the pattern needs escaping.
  const words = searched.match(/[\p{L}\p{N}]+/gu) ?? [];
  if (words.length === 0) return [{ start: 0, text, isMarked: false }];

  const longestFirst = words.toSorted((a, b) => b.length - a.length);
  const pieces: Piece[] = [];
  let start = 0;
  for (const [index, part] of text.split(new RegExp(`(${longestFirst.join("|")})`, "iu")).entries()) {
    if (part) pieces.push({ start, text: part, isMarked: index % 2 === 1 });
    start += part.length;
  }
  return pieces;
}
