// A choice of a few options, all in view.

import { clsx } from "clsx";
import type { LucideIcon } from "lucide-react";
import { type ReactNode, useId } from "react";

interface SegmentedProps<T extends string> {
  /** Read out, not shown. */
  label: string;
  value: T;
  options: readonly { value: T; label: ReactNode; icon?: LucideIcon }[];
  onChange: (value: T) => void;
  className?: string;
}

export function Segmented<T extends string>(props: SegmentedProps<T>): ReactNode {
  const { label, value, options, onChange, className } = props;
  const name = useId();
  return (
    <div role="radiogroup" aria-label={label} className={clsx("inline-flex rounded-lg bg-selected p-0.5", className)}>
      {options.map((option) => (
        <label
          key={option.value}
          className={clsx(
            "relative flex h-7 flex-auto items-center justify-center gap-1.5 whitespace-nowrap rounded-md",
            "px-2.5 font-medium text-muted text-sm outline-accent-ink transition-colors hover:text-ink",
            "has-checked:bg-raised has-checked:text-ink has-checked:shadow-card has-focus-visible:outline-2",
            "max-md:h-9 dark:has-checked:bg-line-strong",
          )}
        >
          <input
            type="radio"
            name={name}
            checked={option.value === value}
            onChange={() => onChange(option.value)}
            className="absolute inset-0 size-full cursor-pointer opacity-0"
          />
          {option.icon && <option.icon className="size-3.5" />}
          {option.label}
        </label>
      ))}
    </div>
  );
}
