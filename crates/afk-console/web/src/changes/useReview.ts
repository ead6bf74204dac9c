// The comments that a person has written on a diff and not yet sent.

import { type RefObject, useRef } from "react";
import type { DiffLine } from "../content/patch";
import { unsent } from "../content/saved";
import { useStore } from "../state/store";
import { type LineComment, placeOf } from "./comments";

export interface Review {
  comments: LineComment[];
  /** The comment that should take the focus when it is next drawn. */
  opening: RefObject<LineComment | null>;
  on: (path: string, line: DiffLine) => LineComment | undefined;
  open: (path: string, line: DiffLine) => void;
  write: (comment: LineComment, text: string) => void;
  remove: (comments: readonly LineComment[]) => void;
}

export function useReview(owner: string): Review {
  const store = unsent<LineComment[]>(`comments.${owner}`, []);
  const comments = useStore(store);
  const opening = useRef<LineComment | null>(null);
  const byPlace = new Map(comments.map((comment) => [placeOf(comment.path, comment.line), comment]));

  function on(path: string, line: DiffLine): LineComment | undefined {
    return byPlace.get(placeOf(path, line));
  }

  function open(path: string, line: DiffLine): void {
    const earlier = on(path, line);
    const others = comments.filter((comment) => comment !== earlier && comment.text.trim());
    opening.current = { path, line, text: earlier?.text ?? "" };
    store.set([...others, opening.current]);
  }

  return {
    comments,
    opening,
    on,
    open,
    write: (comment, text) => store.set(comments.map((each) => (each === comment ? { ...each, text } : each))),
    remove: (gone) => store.set(store.get().filter((comment) => !gone.includes(comment))),
  };
}
