// The marks of a wait.

import { clsx } from "clsx";
import { LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";

export function Spinner({ className }: { className?: string }): ReactNode {
  return <LoaderCircle className={clsx("size-3.5 animate-spin", className)} />;
}

/** Says what is being waited for. It fades in late, so that a quick answer causes no flicker. */
export function Loading({ children }: { children: ReactNode }): ReactNode {
  return (
    <p
      role="status"
      className="flex flex-1 items-center justify-center gap-2 p-8 text-faint text-sm transition-opacity delay-300 starting:opacity-0"
    >
      <Spinner />
      {children}
    </p>
  );
}
