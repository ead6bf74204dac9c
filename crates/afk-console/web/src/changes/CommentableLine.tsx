// A line of a diff that can be commented on, by pointer, finger or keyboard.

import { clsx } from "clsx";
import { Plus, Trash2 } from "lucide-react";
import { type KeyboardEvent, memo, type ReactNode, useEffect, useRef } from "react";
import { DiffLineView } from "../content/DiffLines";
import { isComposing, isSendKey } from "../session/composer/keys";
import { IconButton } from "../ui/Button";
import type { LineComment } from "./comments";
import type { LinePlace } from "./patchRows";
import type { Review } from "./useReview";

const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };

export const CommentableLine = memo(function CommentableLine(props: LinePlace & { review: Review }): ReactNode {
  const { file, hunk, line, index, review } = props;
  const button = useRef<HTMLButtonElement>(null);
  const comment = review.on(file.path, line);
  return (
    <>
      <DiffLineView path={file.path} hunk={hunk} index={index}>
        <button
          ref={button}
          type="button"
          data-line
          aria-label={`Comment on ${line.kind === "removed" ? "removed line" : "line"} ${line.number} of ${file.path}`}
          // Tab goes from hunk to hunk, and the arrow keys from line to line.
          tabIndex={index === 0 ? 0 : -1}
          onKeyDown={moveFocus}
          onClick={() => review.open(file.path, line)}
          className="group/add absolute inset-y-0 left-0 flex pointer-coarse:w-full w-17 scroll-my-10 -outline-offset-2"
        >
          <span
            className={clsx(
              "mt-0.5 ml-12 grid size-4 place-items-center rounded-sm bg-accent text-on-accent opacity-0",
              "group-hover/line:opacity-100 group-focus-visible/add:opacity-100",
            )}
          >
            <Plus className="size-3" />
          </span>
        </button>
      </DiffLineView>
      {comment && <CommentBox comment={comment} review={review} onDone={() => button.current?.focus()} />}
    </>
  );
});

function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const step = STEPS[event.key];
  if (!step) return;
  event.preventDefault();
  const lines = [...document.querySelectorAll<HTMLElement>("[data-line]")];
  lines[lines.indexOf(event.currentTarget) + step]?.focus();
}

interface CommentBoxProps {
  comment: LineComment;
  review: Review;
  /** Its line is no longer in the diff, so it must say which that was. */
  isAdrift?: boolean;
  onDone?: () => void;
}

export function CommentBox({ comment, review, isAdrift, onDone }: CommentBoxProps): ReactNode {
  const field = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    if (review.opening.current !== comment) return;
    review.opening.current = null;
    field.current?.focus();
  });

  function onKeyDown(event: KeyboardEvent): void {
    if (!isSendKey(event) && (event.key !== "Escape" || isComposing(event))) return;
    event.preventDefault();
    if (!comment.text.trim()) review.remove([comment]);
    onDone?.();
  }

  return (
    <div className="px-3 py-2">
      {isAdrift && (
        <p className="mb-1 truncate text-faint text-xs">
          {comment.path}:{comment.line.number} has changed. It was <code>{comment.line.text.trim()}</code>
        </p>
      )}
      <div className="flex items-start rounded-lg border border-line-strong bg-raised p-1 shadow-card focus-within:border-accent-ink">
        <textarea
          ref={field}
          rows={1}
          aria-label={`Your comment on line ${comment.line.number}`}
          placeholder="What should change here?"
          value={comment.text}
          onChange={(event) => review.write(comment, event.target.value)}
          onKeyDown={onKeyDown}
          className="field-sizing-content min-w-0 flex-1 resize-none px-1.5 py-0.5 text-sm outline-none max-md:py-1.5 max-md:text-lg"
        />
        <IconButton size="sm" icon={Trash2} label="Delete the comment" onClick={() => review.remove([comment])} />
      </div>
    </div>
  );
}
