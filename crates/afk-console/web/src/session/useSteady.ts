// Knows whether a control has stood still for long enough to have been seen.

import { type RefObject, useLayoutEffect, useState } from "react";

const HOLD_MS = 1000;
/** A smaller shift leaves the same button under a finger. */
const SLACK_PX = 8;

/** False for a moment after the element appears, and after the page moves it. Scrolling is the person's own doing. */
export function useSteady(ref: RefObject<HTMLElement | null>): boolean {
  const [isSteady, setSteady] = useState(false);

  useLayoutEffect(() => {
    const measure = (): number => ref.current?.getBoundingClientRect().top ?? 0;
    const wait = (): number => window.setTimeout(() => setSteady(true), HOLD_MS);
    let top = measure();
    let timer = wait();

    function accept(): void {
      top = measure();
    }

    function check(): void {
      if (Math.abs(measure() - top) <= SLACK_PX) return;
      accept();
      setSteady(false);
      clearTimeout(timer);
      timer = wait();
    }

    const observer = new MutationObserver(check);
    observer.observe(document.body, { subtree: true, childList: true, characterData: true, attributes: true });
    const listening = new AbortController();
    const options = { capture: true, passive: true, signal: listening.signal };
    window.addEventListener("scroll", accept, options);
    window.addEventListener("resize", accept, options);
    window.addEventListener("input", check, options);
    return () => {
      clearTimeout(timer);
      observer.disconnect();
      listening.abort();
    };
  }, [ref]);

  return isSteady;
}
