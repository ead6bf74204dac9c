// Which presses of a key or a button are meant.

import type { KeyboardEvent, MouseEvent } from "react";

/** Safari ends a composition before the keydown that confirms it, and marks that key only by this code. */
const IME_KEY_CODE = 229;

export function isComposing(event: KeyboardEvent): boolean {
  return event.nativeEvent.isComposing || event.keyCode === IME_KEY_CODE;
}

/** The second half of a double click would land on whatever the first half brought up. */
export function isFirstClick(event: MouseEvent): boolean {
  return event.detail < 2;
}

export function hasTouchKeyboard(): boolean {
  return matchMedia("(pointer: coarse)").matches;
}

/** A touch keyboard has no Shift+Enter, so there Enter makes a new line. */
export function isSendKey(event: KeyboardEvent): boolean {
  if (event.key !== "Enter" || event.shiftKey || event.altKey || isComposing(event)) return false;
  return event.ctrlKey || event.metaKey || !hasTouchKeyboard();
}
