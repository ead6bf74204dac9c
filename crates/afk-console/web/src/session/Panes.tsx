// The transcript and what stands beside it: side by side where there is room, and else one at a time.

import { clsx } from "clsx";
import { PanelRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useCommands } from "../keys/commands";
import { createSavedStore, useStore } from "../state/store";
import { useMediaQuery } from "../state/viewport";
import { IconButton } from "../ui/Button";
import { Segmented } from "../ui/Segmented";

/** The measure of the transcript, and of all that lines up with it. */
export const COLUMN = "mx-auto w-full max-w-3xl px-4 md:px-6";

const isSideOpen = createSavedStore("sidePane", true);

export type Side = "changes" | "proof";

export interface Layout {
  isWide: boolean;
  /** Null while only the transcript is shown. */
  side: Side | null;
  show: (side: Side | null) => void;
  /** Makes sure that the transcript can be seen. */
  showTranscript: () => void;
}

export function useLayout(): Layout {
  const isWide = useMediaQuery("(width >= 72rem)");
  const isOpen = useStore(isSideOpen);
  const [chosen, choose] = useState<Side | null>(null);
  const besideTranscript = isOpen ? (chosen ?? "changes") : null;
  const side = isWide ? besideTranscript : chosen;

  function show(next: Side | null): void {
    choose(next);
    if (isWide) isSideOpen.set(next !== null);
  }

  useCommands([
    { id: "changes", label: "Show or hide the changes", icon: PanelRight, run: () => show(side ? null : "changes") },
  ]);
  return { isWide, side, show, showTranscript: () => isWide || choose(null) };
}

export function SideToggle({ layout: { isWide, side, show } }: { layout: Layout }): ReactNode {
  if (!isWide) return null;
  const label = side ? "Hide the changes" : "Show the changes";
  return <IconButton icon={PanelRight} label={label} onClick={() => show(side ? null : "changes")} />;
}

interface PanesProps {
  layout: Layout;
  sides: { value: Side; label: ReactNode; content: ReactNode }[];
  children: ReactNode;
}

export function Panes({ layout: { isWide, side, show }, sides, children }: PanesProps): ReactNode {
  const shown = sides.find(({ value }) => value === side);
  return (
    <>
      {!isWide && (
        <div className="border-b px-3 py-1.5">
          <Segmented
            label="Pane"
            value={side ?? "transcript"}
            options={[{ value: "transcript", label: "Transcript" }, ...sides]}
            onChange={(value) => show(value === "transcript" ? null : value)}
            className="max-md:w-full"
          />
        </div>
      )}
      <div className="relative flex min-h-0 flex-1">
        {/* Covered and not removed, so that it keeps its place. */}
        <div inert={!isWide && Boolean(shown)} className="isolate flex min-w-0 flex-1 flex-col inert:opacity-0">
          {children}
        </div>
        {shown && (
          <aside
            aria-label={shown.value === "changes" ? "Changes" : "Proof"}
            className={clsx("flex flex-col bg-surface", isWide ? "w-[42%] max-w-4xl border-l" : "absolute inset-0")}
          >
            {isWide && (
              <div className="flex h-11 shrink-0 items-center border-b px-2">
                {sides.length > 1 ? (
                  <Segmented label="Pane" value={shown.value} options={sides} onChange={show} />
                ) : (
                  <h2 className="flex items-center gap-2 px-2 font-medium text-sm">{shown.label}</h2>
                )}
              </div>
            )}
            {shown.content}
          </aside>
        )}
      </div>
    </>
  );
}

/** Below the transcript, and always in view. Above a phone's keyboard, a card in it shrinks and scrolls. */
export function Dock({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="pb-safe flex min-h-0 flex-col">
      <div className="mx-auto flex min-h-0 w-full max-w-3xl flex-col gap-2 px-2 pb-2 md:px-2.5 md:pb-4">{children}</div>
    </div>
  );
}
