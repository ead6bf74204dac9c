// Key bindings drawn as keycaps.

import { clsx } from "clsx";
import type { ReactNode } from "react";
import { keycaps } from "../keys/binding";
import { useKeys } from "../keys/shortcuts";

export function Kbd({ keys, className }: { keys: string; className?: string }): ReactNode {
  return (
    <span className={clsx("inline-flex shrink-0 gap-0.5", className)}>
      {keycaps(keys).map((cap) => (
        <kbd
          key={cap}
          className="min-w-4.5 rounded-sm border px-1 text-center font-medium font-sans text-2xs text-faint"
        >
          {cap}
        </kbd>
      ))}
    </span>
  );
}

/** A reminder of a shortcut's present keys. It is no part of a control's name, and a phone leaves it out. */
export function ShortcutKeys({ id }: { id: string }): ReactNode {
  const keys = useKeys(id);
  if (!keys) return null;
  return (
    <span aria-hidden className="flex max-md:hidden">
      <Kbd keys={keys} />
    </span>
  );
}
