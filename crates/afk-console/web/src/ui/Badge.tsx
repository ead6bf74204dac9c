// Small marks of state: a badge, a state's icon, and counts of changed lines.

import { clsx } from "clsx";
import { CircleCheck, CircleDashed, CircleDot, CirclePause, CircleSlash, CircleX, LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";
import type { FileChange } from "../api/types";
import { grouped } from "../text/format";
import { STATE_TONES, type State, type Tone } from "../text/states";

export const TONE_TEXT: Record<Tone, string> = {
  neutral: "text-faint",
  accent: "text-accent-ink",
  warn: "text-warn",
  good: "text-good",
  bad: "text-bad",
};

export const TONE_BACKGROUND: Record<Tone, string> = {
  neutral: "bg-hover",
  accent: "bg-accent-soft",
  warn: "bg-warn-soft",
  good: "bg-good-soft",
  bad: "bg-bad-soft",
};

// Each state has a shape of its own, for those who cannot tell the colours apart.
const STATE_ICONS = {
  idle: CircleDashed,
  working: LoaderCircle,
  waiting: CircleDot,
  paused: CirclePause,
  done: CircleCheck,
  failed: CircleX,
  cancelled: CircleSlash,
};

export function Badge({ tone = "neutral", children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return (
    <span
      className={clsx(
        "inline-flex h-5 shrink-0 items-center gap-1 whitespace-nowrap rounded-full px-2 font-medium text-xs tabular-nums",
        TONE_BACKGROUND[tone],
        TONE_TEXT[tone],
      )}
    >
      {children}
    </span>
  );
}

export function StateIcon({ state }: { state: State }): ReactNode {
  const Icon = STATE_ICONS[state.kind];
  const className = clsx(
    "size-3.5 stroke-[2.25]",
    TONE_TEXT[STATE_TONES[state.kind]],
    state.kind === "working" && "animate-spin",
  );
  return <Icon role="img" aria-label={state.label} className={className} />;
}

export function StateBadge({ state }: { state: State }): ReactNode {
  return (
    <Badge tone={STATE_TONES[state.kind]}>
      <span aria-hidden className="-ml-1">
        <StateIcon state={state} />
      </span>
      {state.label}
    </Badge>
  );
}

/** The lines added and removed over all the files, or nothing if there are no files. */
export function DiffStat({ files }: { files: readonly Pick<FileChange, "added" | "removed">[] }): ReactNode {
  if (files.length === 0) return null;
  const added = files.reduce((sum, file) => sum + file.added, 0);
  const removed = files.reduce((sum, file) => sum + file.removed, 0);
  return (
    <span className="inline-flex shrink-0 gap-1 font-normal text-xs tabular-nums">
      <span className={added > 0 ? "text-good" : "text-muted"}>+{grouped(added)}</span>
      <span className={removed > 0 ? "text-bad" : "text-muted"}>−{grouped(removed)}</span>
    </span>
  );
}
