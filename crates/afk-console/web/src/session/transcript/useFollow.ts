// Keeps a scrolling list at its end as it grows, until the reader goes elsewhere.

import { type RefObject, useEffectEvent, useLayoutEffect, useRef, useState } from "react";

/** All in pixels. */
const AT_END = 8;
const FAR_FROM_END = 160;
const NEAR_START = 1500;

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
    let last = { top: 0, range: 0 };

    const note = (): void => {
      last = { top: element.scrollTop, range: element.scrollHeight - element.clientHeight };
      setAway(!isFollowing.current && distance() > FAR_FROM_END);
      if (element.scrollTop < NEAR_START) nearStart();
    };
    const onResize = (): void => {
      if (distance() <= 1) isFollowing.current = true;
      if (isFollowing.current) element.scrollTop = element.scrollHeight;
      note();
    };
    const onScroll = (): void => {
      // Content that shrinks also moves the list up, but by no more than it shrank.
      const shrinkage = Math.max(0, last.range - (element.scrollHeight - element.clientHeight));
      if (last.top - element.scrollTop > shrinkage + 1) isFollowing.current = false;
      else if (distance() <= AT_END) isFollowing.current = true;
      note();
    };
    // What the reader has just opened must stay where it is.
    const onClick = ({ target }: MouseEvent): void => {
      if (target instanceof Element && target.closest("[aria-expanded=false]")) isFollowing.current = false;
    };

    const observer = new ResizeObserver(onResize);
    for (const watched of [element, ...element.children]) observer.observe(watched);
    const listening = new AbortController();
    element.addEventListener("scroll", onScroll, { signal: listening.signal, passive: true });
    element.addEventListener("click", onClick, { signal: listening.signal });
    onResize();
    return () => {
      observer.disconnect();
      listening.abort();
    };
  }, []);

  function goToEnd(): void {
    isFollowing.current = true;
    scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }

  return { scroller, isAway, goToEnd };
}
