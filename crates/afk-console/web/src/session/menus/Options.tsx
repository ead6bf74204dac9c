// A list to choose from with the pointer, or with the arrow keys while the focus stays in a field.

import { clsx } from "clsx";
import { type ComponentProps, type KeyboardEvent, type ReactNode, useState } from "react";
import { afterArrow } from "../../keys/arrows";
import { isFirstClick } from "../composer/keys";

export interface Option {
  label: string;
  detail: string;
}

export interface ActiveOption {
  index: number;
  /** For `aria-activedescendant`. */
  id: string | undefined;
  set: (index: number) => void;
  /** Follows an arrow key, and says whether it was one. */
  move: (event: KeyboardEvent) => boolean;
}

const LOOKS = {
  row: "rounded-md px-2 py-1.5 aria-selected:bg-selected",
  button:
    "not-first:mt-1.5 rounded-lg border border-line-strong px-3 py-2 " +
    "aria-selected:border-accent-ink aria-selected:bg-accent-soft aria-selected:text-accent-ink",
};

export function useActiveOption(listId: string, count: number, first = 0): ActiveOption {
  const [wanted, set] = useState(first);
  const index = Math.min(wanted, count - 1);

  function move(event: KeyboardEvent): boolean {
    const next = afterArrow(event.key, index, count);
    if (next === null) return false;
    event.preventDefault();
    set(next);
    document.getElementById(`${listId}-${next}`)?.scrollIntoView({ block: "nearest" });
    return true;
  }

  return { index, id: count > 0 ? `${listId}-${index}` : undefined, set, move };
}

interface OptionsProps extends ComponentProps<"div"> {
  id: string;
  options: readonly Option[];
  active: ActiveOption;
  /** For a few choices that each do something, as against a list to pick from. */
  areButtons?: boolean;
  onChoose: (index: number) => void;
}

export function Options({ options, active, areButtons, onChoose, className, ...list }: OptionsProps): ReactNode {
  return (
    <div
      tabIndex={-1}
      {...list}
      role="listbox"
      aria-activedescendant={active.id}
      className={clsx("overflow-y-auto outline-none", className)}
    >
      {options.map(({ label, detail }, index) => (
        <button
          key={index}
          type="button"
          role="option"
          id={`${list.id}-${index}`}
          aria-selected={index === active.index}
          tabIndex={-1}
          onMouseDown={(event) => event.preventDefault()}
          onMouseMove={() => active.set(index)}
          onClick={(event) => isFirstClick(event) && onChoose(index)}
          className={clsx(
            "flex w-full gap-x-4 text-left text-sm max-md:flex-col max-md:py-2 md:items-baseline",
            areButtons ? LOOKS.button : LOOKS.row,
          )}
        >
          <span className="max-w-full truncate font-medium max-md:text-base">{label.slice(0, 300)}</span>
          <span className="max-w-full shrink-0 truncate text-muted text-xs md:ml-auto md:max-w-3/5">{detail}</span>
        </button>
      ))}
    </div>
  );
}
