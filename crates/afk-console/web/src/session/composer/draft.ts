// A session's unsent message.

import type { Attachment, UserMessage } from "../../api/types";
import { unsent } from "../../content/saved";
import type { Store } from "../../state/store";

export const COMPOSER_ID = "composer";

export function draftOf(session: string): { text: Store<string>; attachments: Store<Attachment[]> } {
  return {
    text: unsent<string>(`draft.${session}`, ""),
    attachments: unsent<Attachment[]>(`attachments.${session}`, []),
  };
}

/** Puts a message back to be edited, ahead of whatever is there. */
export function restoreDraft(session: string, message: UserMessage): void {
  const { text, attachments } = draftOf(session);
  text.set([message.text, text.get()].filter(Boolean).join("\n\n"));
  attachments.set([...(message.attachments ?? []), ...attachments.get()]);
  focusComposer();
}

/** Takes out a message that the hub has accepted, and leaves what was added while it was on its way. */
export function dropSent(session: string, sent: UserMessage): void {
  const { text, attachments } = draftOf(session);
  if (text.get().startsWith(sent.text)) text.set(text.get().slice(sent.text.length));
  attachments.set(attachments.get().filter((attachment) => !sent.attachments?.includes(attachment)));
}

export function focusComposer(): void {
  // Later, when any dialog has closed and given back the focus.
  setTimeout(() => document.getElementById(COMPOSER_ID)?.focus());
}
