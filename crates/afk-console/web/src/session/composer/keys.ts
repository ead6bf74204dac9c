// When Enter sends, in any field that takes several lines.

import type { KeyboardEvent } from "react";

/** Safari ends a composition before the keydown that confirms it, and marks that key only by this code. */
const IME_KEY_CODE = 229;

export function isComposing(event: KeyboardEvent): boolean {
  return event.nativeEvent.isComposing || event.keyCode === IME_KEY_CODE;
}

export function hasTouchKeyboard(): boolean {
  return matchMedia("(pointer: coarse)").matches;
}

/** A touch keyboard has no Shift+Enter, so there Enter makes a new line. */
export function isSendKey(event: KeyboardEvent): boolean {
  if (event.key !== "Enter" || event.shiftKey || event.altKey || isComposing(event)) return false;
  return event.ctrlKey || event.metaKey || !hasTouchKeyboard();
}
