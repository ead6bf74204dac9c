// How long ago something happened, kept up to date.

import type { ReactNode } from "react";
import { useNow } from "../state/time";
import { age, dateTime, shortAge } from "../text/format";

interface AgeProps {
  of: string;
  isShort?: boolean;
  className?: string;
}

export function Age({ of, isShort, className }: AgeProps): ReactNode {
  const now = useNow(30_000);
  return (
    <time dateTime={of} title={dateTime(of)} className={className}>
      {isShort ? shortAge(of, now) : age(of, now)}
    </time>
  );
}
