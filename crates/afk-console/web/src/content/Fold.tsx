// One quiet line that expands.

import { clsx } from "clsx";
import { ChevronRight } from "lucide-react";
import { createContext, type ReactNode, use, useState } from "react";

/** What the reader has opened or closed. A virtual list provides it, since its rows forget when they scroll away. */
export const FoldMemory = createContext<Map<string, boolean> | null>(null);

export function useFold(id: string, startsOpen = false): [isOpen: boolean, toggle: () => void] {
  const memory = use(FoldMemory);
  const [isOpen, setOpen] = useState(memory?.get(id) ?? startsOpen);
  function toggle(): void {
    memory?.set(id, !isOpen);
    setOpen(!isOpen);
  }
  return [isOpen, toggle];
}

interface FoldProps {
  id: string;
  icon: ReactNode;
  line: ReactNode;
  startsOpen?: boolean;
  children: ReactNode;
}

export function Fold({ id, icon, line, startsOpen, children }: FoldProps): ReactNode {
  const [isOpen, toggle] = useFold(id, startsOpen);
  return (
    <div>
      <button
        type="button"
        aria-expanded={isOpen}
        onClick={toggle}
        className={clsx(
          "group/fold -mx-2 flex h-7 w-[calc(100%+1rem)] items-center gap-2 whitespace-nowrap rounded-md",
          "px-2 text-left text-faint text-sm -outline-offset-2 hover:bg-hover max-md:h-8",
        )}
      >
        <span className="grid w-4 shrink-0 place-items-center">{icon}</span>
        {line}
        <ChevronRight
          className={clsx(
            "size-3.5 transition group-hover/fold:opacity-100 group-focus-visible/fold:opacity-100",
            isOpen ? "rotate-90" : "pointer-fine:opacity-0",
          )}
        />
      </button>
      {isOpen && <div className="space-y-1.5 pt-1 pb-2 md:ml-6">{children}</div>}
    </div>
  );
}
