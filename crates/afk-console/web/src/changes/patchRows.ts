// A patch as one flat list of rows, which is what a virtual list needs.

import type { FileChange } from "../api/types";
import { type DiffLine, type Hunk, parsePatch } from "../content/patch";

export interface ChangedFile extends FileChange {
  readonly note: string | null;
  readonly hunks: readonly Hunk[];
}

export interface LinePlace {
  readonly file: ChangedFile;
  readonly hunk: Hunk;
  readonly line: DiffLine;
  readonly index: number;
}

export type PatchRow =
  | { readonly kind: "file"; readonly file: ChangedFile }
  | { readonly kind: "gap"; readonly file: ChangedFile; readonly hunk: Hunk }
  | ({ readonly kind: "line" } & LinePlace);

/** `listed` has the true counts, and the files that a patch which was cut short does not reach. */
export function changedFiles(patch: string, listed: readonly FileChange[] = []): ChangedFile[] {
  const files = new Map<string, ChangedFile>();
  for (const file of parsePatch(patch)) {
    const lines = file.hunks.flatMap((hunk) => hunk.lines);
    const tally = (kind: DiffLine["kind"]): number => lines.filter((line) => line.kind === kind).length;
    files.set(file.path, { ...file, added: tally("added"), removed: tally("removed") });
  }
  for (const file of listed) {
    files.set(file.path, { note: "not shown", hunks: [], ...files.get(file.path), ...file });
  }
  return [...files.values()];
}

export function patchRows(files: readonly ChangedFile[], closed: ReadonlySet<string>): PatchRow[] {
  const rows: PatchRow[] = [];
  for (const file of files) {
    rows.push({ kind: "file", file });
    for (const hunk of closed.has(file.path) ? [] : file.hunks) {
      if (hunk.lines[0]?.number !== 1) rows.push({ kind: "gap", file, hunk });
      for (const [index, line] of hunk.lines.entries()) rows.push({ kind: "line", file, hunk, line, index });
    }
  }
  return rows;
}
