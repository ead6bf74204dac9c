// Keeps a scrolling list at its end as it grows, until the reader goes elsewhere.

import { type RefObject, useEffectEvent, useLayoutEffect, useRef, useState } from "react";

/** All in pixels. */
const AT_END = 8;
const FAR_FROM_END = 160;
const NEAR_START = 1500;
/** How long after its cause a scroll can come. */
const CAUSE_MS = 300;
const INPUTS = ["wheel", "touchmove", "keydown", "pointerdown"];

export interface Follow {
  scroller: RefObject<HTMLElement | null>;
  isAway: boolean;
  goToEnd: () => void;
}

export function useFollow(onNearStart: () => void): Follow {
  const scroller = useRef<HTMLElement>(null);
  const isFollowing = useRef(true);
  const [isAway, setAway] = useState(false);
  const nearStart = useEffectEvent(onNearStart);

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return;
    const distance = (): number => element.scrollHeight - element.clientHeight - element.scrollTop;
    const isRecent = (time: number): boolean => performance.now() - time < CAUSE_MS;
    const last = { top: 0, height: 0, inputAt: -CAUSE_MS, resizeAt: 0 };

    const note = (): void => {
      last.top = element.scrollTop;
      setAway(!isFollowing.current && distance() > FAR_FROM_END);
      if (element.scrollTop < NEAR_START) nearStart();
    };
    const onResize = (): void => {
      last.resizeAt = performance.now();
      last.height = element.scrollHeight;
      if (distance() <= 1) isFollowing.current = true;
      if (isFollowing.current) element.scrollTop = element.scrollHeight;
      note();
    };
    const onScroll = (): void => {
      // The list also scrolls itself, to make up for rows that it has just measured.
      const isByReader = isRecent(last.inputAt) || element.matches(":active") || !isRecent(last.resizeAt);
      const hasGoneUp = element.scrollTop < last.top && distance() > 1;
      if (isByReader && hasGoneUp) isFollowing.current = false;
      else if (distance() <= AT_END) isFollowing.current = true;
      else if (isFollowing.current) element.scrollTop = element.scrollHeight;
      note();
    };
    const onInput = (): void => {
      last.inputAt = performance.now();
    };
    // What the reader has just opened must stay where it is.
    const onClick = ({ target }: MouseEvent): void => {
      if (target instanceof Element && target.closest("[aria-expanded=false]")) isFollowing.current = false;
    };

    const frame = new ResizeObserver(onResize);
    frame.observe(element);
    // The virtual list sets its height from a resize observer of its own, so another would hear of it a frame late.
    const content = new MutationObserver(() => {
      if (element.scrollHeight !== last.height) onResize();
    });
    for (const list of element.children) content.observe(list, { attributeFilter: ["style"] });
    const listening = new AbortController();
    const options = { signal: listening.signal, passive: true };
    element.addEventListener("scroll", onScroll, options);
    element.addEventListener("click", onClick, options);
    for (const input of INPUTS) element.addEventListener(input, onInput, options);
    onResize();
    return () => {
      frame.disconnect();
      content.disconnect();
      listening.abort();
    };
  }, []);

  function goToEnd(): void {
    isFollowing.current = true;
    scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }

  return { scroller, isAway, goToEnd };
}
