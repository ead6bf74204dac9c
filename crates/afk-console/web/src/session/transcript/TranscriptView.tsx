// The transcript as a virtual list that follows its end and loads its past.

import { clsx } from "clsx";
import { ArrowDown } from "lucide-react";
import { type ReactElement, type ReactNode, type Ref, useImperativeHandle, useState } from "react";
import { Virtualizer } from "virtua";
import { FoldMemory } from "../../content/Fold";
import { useStore } from "../../state/store";
import { Button } from "../../ui/Button";
import { ErrorNotice } from "../../ui/Notice";
import { Loading, Spinner } from "../../ui/Spinner";
import { COLUMN } from "../Panes";
import type { Feed, Rows } from "./Feed";
import { type RowOptions, RowView } from "./RowView";
import { Tail } from "./Tail";
import type { Slot } from "./Transcript";
import { useAnchor } from "./useAnchor";
import { useFollow } from "./useFollow";

/** In pixels. */
const TOP_MARGIN = 16;
const DRAWN_AHEAD = 600;
const USUAL_ROW = 56;

export interface TranscriptHandle {
  goToEnd: () => void;
}

interface TranscriptViewProps {
  ref?: Ref<TranscriptHandle>;
  feed: Feed;
  options: RowOptions;
  /** Shown after the last row. */
  children?: ReactNode;
}

export function TranscriptView(props: TranscriptViewProps): ReactNode {
  const rows = useStore(props.feed.rows);
  const error = useStore(props.feed.error);
  const isLoadingOlder = useStore(props.feed.isLoadingOlder);
  return (
    <div className="relative flex min-h-0 flex-1 flex-col">
      {rows && <RowList key={rows.edition} {...props} rows={rows} />}
      {!rows && !error && <Loading>Loading the transcript</Loading>}
      <div className="pointer-events-none absolute inset-x-4 top-2 flex justify-center">
        <ErrorNotice error={error} />
        {isLoadingOlder && !error && (
          <p
            className={clsx(
              "flex items-center gap-2 rounded-full border bg-raised px-3 py-1 text-faint text-xs shadow-card",
              "transition-opacity delay-300 starting:opacity-0",
            )}
          >
            <Spinner />
            Loading earlier messages
          </p>
        )}
      </div>
    </div>
  );
}

function RowList({ ref, feed, rows, options, children }: TranscriptViewProps & { rows: Rows }): ReactNode {
  const { transcript } = rows;
  const { scroller, isAway, goToEnd } = useFollow(() => void feed.loadOlder());
  const length = transcript.length + 1;
  const anchor = useAnchor(scroller, rows, length);
  const [folds] = useState(() => new Map<string, boolean>());
  const session = useStore(feed.status);
  useImperativeHandle(ref, () => ({ goToEnd }));

  const isBusy = session?.state === "working" || session?.state === "stopping";
  const running: readonly Slot[] = isBusy && !transcript.chore ? transcript.running : [];

  // The tail is a row too: a finished reply then takes over its draft's height, and the list does not jump.
  function renderRow(_: unknown, index: number): ReactElement {
    const slot = transcript.at(index);
    if (!slot) {
      return (
        <div key="tail" className={`${COLUMN} pb-6`}>
          <Tail feed={feed} transcript={transcript} session={isBusy ? session : null} />
          {children}
        </div>
      );
    }
    return (
      <div key={slot.key} className={COLUMN}>
        <RowView
          id={slot.key}
          row={slot.row}
          options={options}
          isRunning={running.includes(slot)}
          liveFrom={running[0] === slot ? feed : undefined}
        />
      </div>
    );
  }

  return (
    <FoldMemory value={folds}>
      <section
        ref={scroller}
        aria-label="Transcript"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it is scrolled from the keyboard
        tabIndex={0}
        className="min-h-0 flex-1 overflow-y-auto overscroll-contain -outline-offset-2 [overflow-anchor:none]"
        style={{ paddingTop: TOP_MARGIN }}
      >
        <Virtualizer
          {...anchor}
          data={{ length }}
          startMargin={TOP_MARGIN}
          bufferSize={DRAWN_AHEAD}
          itemSize={USUAL_ROW}
        >
          {renderRow}
        </Virtualizer>
      </section>
      <div className="pointer-events-none absolute inset-x-0 bottom-0 h-5 bg-linear-to-t from-surface" />
      {isAway && (
        <Button size="sm" icon={ArrowDown} onClick={goToEnd} className="absolute bottom-3 self-center rounded-full!">
          Latest
        </Button>
      )}
    </FoldMemory>
  );
}
