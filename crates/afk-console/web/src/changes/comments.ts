// Comments on lines of a diff, and the one message that they make.

import type { DiffLine } from "../content/patch";

export interface LineComment {
  readonly path: string;
  /** As it was when the comment was written. */
  readonly line: DiffLine;
  readonly text: string;
}

/** The text is part of it, so that a comment does not stay beside a line that has since become another. */
export function placeOf(path: string, line: DiffLine): string {
  return JSON.stringify([path, line.kind === "removed", line.number, line.text]);
}

export function reviewMessage(comments: readonly LineComment[]): string {
  const inOrder = comments.toSorted((a, b) => a.path.localeCompare(b.path) || a.line.number - b.line.number);
  return ["Please address these comments on the changes.", ...inOrder.map(describe)].join("\n\n");
}

function describe({ path, line, text }: LineComment): string {
  const side = line.kind === "removed" ? " (a removed line, by its old number)" : "";
  return `${path}:${line.number}${side}\n> ${line.text}\n${text.trim()}`;
}
