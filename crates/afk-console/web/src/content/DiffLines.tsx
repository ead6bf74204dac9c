// The lines of a diff, numbered and highlighted.

import { clsx } from "clsx";
import { Fragment, type ReactNode, useMemo } from "react";
import { Coloured, HIGHLIGHTED_LINES, useHighlight } from "./Coloured";
import type { Highlight, Piece } from "./highlighter";
import { type DiffLine, type Hunk, parseHunks } from "./patch";

const LONGEST_LINE = 2000;
const LOOKS = {
  added: { sign: "+", row: "bg-good-soft", margin: "text-good" },
  removed: { sign: "−", row: "bg-bad-soft", margin: "text-bad" },
  kept: { sign: "", row: "", margin: "text-faint" },
};

const colours = new WeakMap<DiffLine, Piece[]>();

function piecesOf(hunk: Hunk, line: DiffLine, highlight: Highlight, index: number): Piece[] | undefined {
  if (colours.has(line)) return colours.get(line);
  const start = index - (index % HIGHLIGHTED_LINES);
  const batch = hunk.lines.slice(start, start + HIGHLIGHTED_LINES);
  // Each side is a program of its own: the two interleaved would not parse.
  for (const other of ["added", "removed"]) {
    const side = batch.filter(({ kind, text }) => kind !== other && text.length <= LONGEST_LINE);
    const lines = highlight(side.map(({ text }) => text).join("\n"));
    for (const [place, each] of side.entries()) colours.set(each, lines[place] ?? []);
  }
  return colours.get(line);
}

interface DiffLineViewProps {
  path: string;
  hunk: Hunk;
  index: number;
  /** A control that lies over the line's number. */
  children?: ReactNode;
}

export function DiffLineView({ path, hunk, index, children }: DiffLineViewProps): ReactNode {
  const highlight = useHighlight(path);
  const line = hunk.lines[index];
  if (!line) return null;
  const look = LOOKS[line.kind];
  const isTooLong = line.text.length > LONGEST_LINE;
  const pieces = highlight && !isTooLong && piecesOf(hunk, line, highlight, index);
  return (
    <div className={clsx("group/line relative flex font-mono text-xs leading-5", look.row)}>
      <span className={clsx("w-11 shrink-0 select-none text-right", look.margin)}>{line.number}</span>
      <span className={clsx("w-6 shrink-0 select-none text-center", look.margin)}>{look.sign}</span>
      <code className="wrap-anywhere min-w-0 flex-1 whitespace-pre-wrap pr-3 [tab-size:4]">
        {pieces ? <Coloured pieces={pieces} /> : line.text.slice(0, LONGEST_LINE)}
        {isTooLong && <span className="text-faint"> … the line goes on</span>}
      </code>
      {children}
    </div>
  );
}

export function HunkGap({ hunk }: { hunk: Hunk }): ReactNode {
  return (
    <div className="flex bg-sunken font-mono text-faint text-xs leading-6">
      <span aria-hidden className="mr-6 w-11 shrink-0 text-right">
        ⋯
      </span>
      <span className="truncate">{hunk.heading}</span>
    </div>
  );
}

/** For the short diff of one edit. A whole patch needs a virtual list. */
export function Hunks({ path, text }: { path: string; text: string }): ReactNode {
  const hunks = useMemo(() => parseHunks(text), [text]);
  return hunks.map((hunk, place) => (
    <Fragment key={hunk.lines[0]?.number}>
      {place > 0 && <HunkGap hunk={hunk} />}
      {hunk.lines.map((line, index) => (
        <DiffLineView key={`${line.kind}${line.number}`} path={path} hunk={hunk} index={index} />
      ))}
    </Fragment>
  ));
}
