// The command palette.

import { Search } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useId, useRef, useState } from "react";
import { afterArrow } from "../keys/arrows";
import { Modal } from "../ui/Dialog";
import { ShortcutKeys } from "../ui/Kbd";
import { type Entry, useEntries } from "./entries";
import { isPaletteOpen } from "./state";

export function Palette(): ReactNode {
  const [typed, setTyped] = useState("");
  // By id, because the list is live and may change under the cursor.
  const [activeId, setActiveId] = useState<string>();
  const input = useRef<HTMLInputElement>(null);
  const listId = useId();

  const groups = useEntries(typed);
  const entries = groups.flatMap((group) => group.entries);
  const active = entries.find((entry) => entry.id === activeId) ?? entries[0];

  function onKeyDown(event: KeyboardEvent): void {
    if (!active || event.nativeEvent.isComposing) return;
    const next = afterArrow(event.key, entries.indexOf(active), entries.length);
    if (next !== null) setActiveId(entries[next]?.id);
    else if (event.key === "Enter") choose(active);
    else return;
    event.preventDefault();
  }

  return (
    <Modal
      aria-label="Search and commands"
      initialFocus={input}
      onClose={() => isPaletteOpen.set(false)}
      className="rounded-xl max-md:inset-x-3 max-md:top-[calc(env(safe-area-inset-top)+0.75rem)] max-md:max-h-[70dvh] md:max-w-xl"
    >
      <div className="flex shrink-0 items-center gap-3 border-b px-4">
        <Search className="text-faint" />
        <input
          ref={input}
          role="combobox"
          aria-label="Search and commands"
          aria-expanded
          aria-controls={listId}
          aria-activedescendant={active && optionId(active)}
          placeholder="Find a session, a run or a command"
          autoComplete="off"
          spellCheck={false}
          value={typed}
          onChange={(event) => {
            setTyped(event.target.value);
            setActiveId(undefined);
          }}
          onKeyDown={onKeyDown}
          className="h-12 min-w-0 flex-1 text-lg outline-none md:text-prose"
        />
      </div>
      <div id={listId} role="listbox" aria-label="Results" className="max-h-104 scroll-py-8 overflow-y-auto p-1.5">
        {groups.map(({ title, entries }) => (
          // biome-ignore lint/a11y/useSemanticElements: a listbox may not hold a fieldset
          <div key={title ?? "found"} role="group" aria-label={title}>
            {title && (
              <p aria-hidden className="px-2.5 pt-2 pb-1 font-medium text-faint text-xs">
                {title}
              </p>
            )}
            {entries.map((entry) => (
              <Option key={entry.id} entry={entry} isActive={entry === active} onPoint={() => setActiveId(entry.id)} />
            ))}
          </div>
        ))}
      </div>
    </Modal>
  );
}

interface OptionProps {
  entry: Entry;
  isActive: boolean;
  onPoint: () => void;
}

function Option({ entry, isActive, onPoint }: OptionProps): ReactNode {
  const element = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    if (isActive) element.current?.scrollIntoView({ block: "nearest" });
  }, [isActive]);

  return (
    <button
      ref={element}
      id={optionId(entry)}
      type="button"
      role="option"
      tabIndex={-1}
      aria-selected={isActive}
      onPointerMove={onPoint}
      onClick={() => choose(entry)}
      className="flex h-9 w-full items-center gap-3 rounded-lg px-2.5 text-sm aria-selected:bg-selected max-md:h-11 max-md:text-base"
    >
      <span className="grid w-4 shrink-0 place-items-center text-faint">{entry.mark}</span>
      <span className="mr-auto truncate">{entry.label}</span>
      {entry.detail && <span className="max-w-32 shrink-0 truncate text-faint text-xs">{entry.detail}</span>}
      <ShortcutKeys id={entry.id} />
    </button>
  );
}

function choose(entry: Entry): void {
  isPaletteOpen.set(false);
  // Closing hands the focus back, which must not undo a command that moves it.
  requestAnimationFrame(() => entry.run());
}

function optionId(entry: Entry): string {
  return `palette.${entry.id}`;
}
