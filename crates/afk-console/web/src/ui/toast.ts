// The short messages that come and go at the edge of the window.

import { errorText } from "../api/errors";
import { createStore } from "../state/store";

export interface Toast {
  text: string;
  isError?: boolean;
  action?: { label: string; run: () => void };
}

const SHOWN_MS = 4000;
const SHOWN_TO_ACT_MS = 9000;
const MOST_SHOWN = 3;

export const toasts = createStore<Toast[]>([]);

export function toast(text: string, details: Omit<Toast, "text"> = {}): void {
  const added = { text, ...details };
  const others = toasts.get().filter((other) => other.text !== text);
  toasts.set([...others, added].slice(-MOST_SHOWN));
  setTimeout(() => dismissToast(added), added.isError || added.action ? SHOWN_TO_ACT_MS : SHOWN_MS);
}

export function toastError(error: unknown): void {
  toast(errorText(error), { isError: true });
}

export function dismissToast(gone: Toast): void {
  toasts.set(toasts.get().filter((other) => other !== gone));
}
