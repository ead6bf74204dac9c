// Any menu that the hub sends, as a dialog.

import { clsx } from "clsx";
import { FileDiff } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useId, useRef, useState } from "react";
import type { Action } from "../../api/types";
import { Fold } from "../../content/Fold";
import type { Choice, HubMenu } from "../../content/protocol";
import { Dialog } from "../../ui/Dialog";
import { Input } from "../../ui/Field";
import { hasTouchKeyboard, isComposing } from "../composer/keys";
import { Options, useActiveOption } from "./Options";
import { Parts } from "./Parts";

/** A long session has thousands of messages to rewind to. Typing finds the rest. */
const MOST_LISTED = 200;

interface MenuDialogProps {
  menu: HubMenu;
  isBusy: boolean;
  onAct: (action: Action) => void;
  onClose: () => void;
}

export function MenuDialog({ menu, isBusy, onAct, onClose }: MenuDialogProps): ReactNode {
  const id = useId();
  const list = useRef<HTMLDivElement>(null);
  const field = useRef<HTMLInputElement>(null);
  const [words, setWords] = useState("");
  const choices = (menu.search.type === "choices" ? matching(menu.choices, words) : menu.choices).slice(0, MOST_LISTED);
  const active = useActiveOption(id, choices.length, menu.selected);
  const hasSearch = menu.search.type !== "none";

  function choose(index: number): void {
    const choice = choices[index];
    if (choice && !isBusy) onAct(choice.action);
  }

  function search(typed: string): void {
    setWords(typed);
    active.set(0);
    if (menu.search.type === "sessions") {
      onAct({ type: "find_sessions", words: typed, isEverywhere: menu.search.isEverywhere });
    }
  }

  /** Without scrolling to it, so that a long text above is read from its top. */
  function focusList(): false {
    list.current?.focus({ preventScroll: true });
    return false;
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (isComposing(event) || active.move(event)) return;
    // A held Enter must not run on from the menu before into this one's first choice.
    if (event.key === "Enter" && !event.repeat) choose(active.index);
  }

  return (
    <Dialog
      title={menu.title}
      size={menu.patch.length > 0 ? "lg" : "md"}
      initialFocus={hasSearch && !hasTouchKeyboard() ? field : focusList}
      onClose={onClose}
    >
      <div className="space-y-3">
        {menu.body.length > 0 && <Parts parts={menu.body} />}
        {menu.patch.length > 0 && (
          <Fold id="patch" icon={<FileDiff className="size-3.5" />} line="Show the diff">
            <Parts parts={menu.patch} />
          </Fold>
        )}
        {hasSearch && (
          <Input
            ref={field}
            role="combobox"
            aria-label="Search"
            aria-expanded
            aria-controls={id}
            aria-activedescendant={active.id}
            placeholder="Search"
            value={words}
            onChange={(event) => search(event.target.value)}
            onKeyDown={onKeyDown}
          />
        )}
        <Options
          ref={list}
          id={id}
          aria-label={menu.title}
          tabIndex={0}
          options={choices}
          active={active}
          areButtons={!hasSearch}
          onChoose={choose}
          onKeyDown={onKeyDown}
          className={clsx(hasSearch && "-mx-2 -mb-2 max-h-80", isBusy && "opacity-60 transition-opacity delay-200")}
        />
        {choices.length === 0 && <p className="py-4 text-center text-faint text-sm">Nothing matches.</p>}
      </div>
    </Dialog>
  );
}

function matching(choices: readonly Choice[], words: string): Choice[] {
  const wanted = words.toLowerCase().split(/\s+/);
  return choices.filter(({ label, detail }) => {
    const text = `${label} ${detail}`.toLowerCase();
    return wanted.every((word) => text.includes(word));
  });
}
