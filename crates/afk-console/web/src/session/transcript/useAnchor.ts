// Holds the reader's row still in the moments after an older page is put in.
//
// From a `shift` until scrolling ends, virtua keeps the distance to the list's end, whatever the prop says by then.
// That is right for rows that are measured above the reader and wrong for those below, and nothing turns it off.

import { type RefObject, useLayoutEffect, useRef } from "react";
import type { VirtualizerHandle } from "virtua";
import type { Rows } from "./Feed";

interface Anchor {
  /** The first row that was there before the page. Those above it may still have guessed heights. */
  seam: number;
  index: number;
  /** The height from that row to the list's end. */
  below: number;
}

/** For the `Virtualizer`. */
interface AnchorProps {
  ref: RefObject<VirtualizerHandle | null>;
  shift: boolean;
  onScroll: () => void;
  onScrollEnd: () => void;
  onResize: () => void;
}

/** `length` is the number of items in the list. */
export function useAnchor(scroller: RefObject<HTMLElement | null>, rows: Rows, length: number): AnchorProps {
  const list = useRef<VirtualizerHandle>(null);
  const anchor = useRef<Anchor>(null);

  function heightFrom(index: number): number {
    return list.current ? list.current.getItemOffset(length) - list.current.getItemOffset(index) : 0;
  }

  function hold(seam: number): void {
    const index = Math.max(seam, list.current?.findItemIndex(scroller.current?.scrollTop ?? 0) ?? 0);
    anchor.current = { seam, index, below: heightFrom(index) };
  }

  function onResize(): void {
    if (!anchor.current) return;
    const growth = heightFrom(anchor.current.index) - anchor.current.below;
    anchor.current.below += growth;
    // The browser rounded virtua's scroll, and would round half a pixel the same way on the way back.
    const scrolled = Math.round(growth * devicePixelRatio) / devicePixelRatio;
    // By a distance and not to a place, since the reader may be scrolling too.
    if (scrolled !== 0) scroller.current?.scrollBy({ top: -scrolled, behavior: "instant" });
  }

  // A row that is added at the end moves nothing until it is measured, so its guessed height is no growth.
  useLayoutEffect(() => {
    const seam = rows.addedAtStart || anchor.current?.seam;
    if (seam) hold(seam);
  }, [rows]);

  return {
    ref: list,
    shift: rows.addedAtStart > 0,
    onScroll: () => anchor.current && hold(anchor.current.seam),
    onScrollEnd: () => {
      anchor.current = null;
    },
    onResize,
  };
}
