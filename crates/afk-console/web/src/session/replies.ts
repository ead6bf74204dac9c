// The words that a person types on a card, and what becomes of them when the card is answered elsewhere.

import { useEffect, useEffectEvent } from "react";
import type { Run, Session } from "../api/types";
import { unsent } from "../content/saved";
import { isAsking } from "../run/waits";
import { type Store, useStore } from "../state/store";
import { copyText } from "../ui/CopyButton";
import { type Toast, toast, toastError } from "../ui/toast";
import { draftOf, focusComposer } from "./composer/draft";

interface Reply {
  text: Store<string>;
  /** What the words were typed in answer to. Empty once that is dealt with. */
  topic: Store<string>;
}

/** `id` is that of a session or a run. */
export function replyOf(id: string): Reply {
  return { text: unsent<string>(`reply.${id}`, ""), topic: unsent<string>(`replyTopic.${id}`, "") };
}

/** Tells one request from the next, or is null if there is none. A provider may use a call's id again. */
export function sessionTopic({ request }: Session): string | null {
  return request ? JSON.stringify([request.call, request.request]) : null;
}

export function runTopic(run: Run): string | null {
  if (isAsking(run)) return `question ${run.question}`;
  return run.revisable ? `approval ${run.candidate}` : null;
}

/** A card often goes before the receipt of its answer comes, and that must not pass for another device's doing. */
export async function answerHere<Receipt>(id: string, post: () => Promise<Receipt>): Promise<Receipt> {
  const { topic } = replyOf(id);
  const answered = topic.get();
  topic.set("");
  try {
    return await post();
  } catch (error) {
    topic.set(answered);
    throw error;
  }
}

/** Calls `keep` once if words were typed for something other than `waiting`, which is undefined until it is known. */
export function useLeftWords(id: string, waiting: string | null | undefined, keep: (id: string) => void): void {
  const reply = replyOf(id);
  const topic = useStore(reply.topic);
  const onLeft = useEffectEvent(keep);
  useEffect(() => {
    if (waiting === undefined || !topic || topic === waiting) return;
    reply.topic.set("");
    if (reply.text.get().trim()) onLeft(id);
  }, [id, reply.text, reply.topic, topic, waiting]);
}

export function moveToComposer(session: string, action?: Toast["action"]): void {
  const [words, draft] = [replyOf(session).text, draftOf(session).text];
  draft.set([draft.get(), words.get()].filter(Boolean).join("\n\n"));
  words.set("");
  toast("That was answered elsewhere. Your words are in the session's message box.", { action });
  // The focus went with the card, and the rest of the sentence would be taken for shortcuts.
  if (document.activeElement === document.body) focusComposer();
}

/** A run has no composer, so the words stay where its next form will find them. */
export function keepForRun(run: string): void {
  const words = replyOf(run).text.get();
  const action = { label: "Copy my words", run: () => copyText(words).catch(toastError) };
  toast("That was answered elsewhere. Your words are kept for your next reply to the run.", { action });
}
