// The composer's text field, with completion.

import { type KeyboardEvent, type ReactNode, useId, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { type Store, useStore } from "../../state/store";
import { Options, useActiveOption } from "../menus/Options";
import { complete, prefixAt } from "./completion";
import { COMPOSER_ID } from "./draft";
import { isComposing, isSendKey } from "./keys";
import { useSuggestions } from "./useSuggestions";

interface MessageFieldProps {
  session: string;
  draft: Store<string>;
  placeholder: string;
  /** `isUrgent` is Ctrl or Command with Enter. */
  onSend: (isUrgent: boolean) => void;
  /** The up arrow in an empty field. */
  onRecall: () => void;
}

export function MessageField({ session, draft, placeholder, onSend, onRecall }: MessageFieldProps): ReactNode {
  const listId = useId();
  const field = useRef<HTMLTextAreaElement>(null);
  const text = useStore(draft);
  /** Where the person last typed. Null once they have dismissed the suggestions or gone elsewhere. */
  const [caret, setCaret] = useState<number | null>(null);
  const prefix = caret === null || caret > text.length ? null : prefixAt(text, caret);
  const suggestions = useSuggestions(session, prefix);
  const active = useActiveOption(listId, suggestions.length);
  const suggested = suggestions[active.index];

  function write(next: string, nextCaret: number): void {
    draft.set(next);
    setCaret(nextCaret);
    active.set(0);
  }

  function accept(index: number): void {
    const suggestion = suggestions[index];
    if (!prefix || !suggestion) return;
    const completed = complete(text, prefix, suggestion.value);
    flushSync(() => write(completed.text, completed.caret));
    field.current?.setSelectionRange(completed.caret, completed.caret);
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (isComposing(event) || active.move(event)) return;
    const isUnfinished = suggested && suggested.value !== prefix?.typed;
    if ((suggested && event.key === "Tab" && !event.shiftKey) || (isUnfinished && event.key === "Enter")) {
      accept(active.index);
    } else if (isSendKey(event)) {
      onSend(event.ctrlKey || event.metaKey);
    } else if (event.key === "Escape") {
      // Outside the field, the shortcuts of a single key work.
      if (suggested) setCaret(null);
      else field.current?.blur();
    } else if (event.key === "ArrowUp" && text === "") {
      onRecall();
    } else {
      return;
    }
    event.preventDefault();
  }

  return (
    <>
      {suggested && (
        <Options
          id={listId}
          aria-label="Suggestions"
          tabIndex={0}
          options={suggestions}
          active={active}
          onChoose={accept}
          className="absolute inset-x-0 bottom-full z-10 mb-2 max-h-[min(18rem,35dvh)] rounded-xl border bg-raised p-1 shadow-float"
        />
      )}
      <textarea
        ref={field}
        id={COMPOSER_ID}
        rows={1}
        aria-label="Message"
        aria-autocomplete="list"
        aria-controls={suggested && listId}
        aria-activedescendant={active.id}
        placeholder={placeholder}
        value={text}
        onChange={({ target }) => write(target.value, target.selectionStart)}
        onSelect={({ currentTarget }) => currentTarget.selectionStart !== caret && setCaret(null)}
        onBlur={() => setCaret(null)}
        onKeyDown={onKeyDown}
        className="field-sizing-content block max-h-[30dvh] w-full resize-none px-3.5 pt-3 pb-1 text-prose outline-none max-md:text-lg"
      />
    </>
  );
}
