// A choice of a few options that each need a line of explanation.

import { clsx } from "clsx";
import type { LucideIcon } from "lucide-react";
import { type ReactNode, useId } from "react";

interface RadioCardsProps<T extends string> {
  /** Read out, not shown. */
  label: string;
  value: T;
  options: readonly { value: T; label: string; detail: string; icon: LucideIcon; disabled?: boolean }[];
  onChange: (value: T) => void;
}

export function RadioCards<T extends string>({ label, value, options, onChange }: RadioCardsProps<T>): ReactNode {
  const name = useId();
  return (
    <div role="radiogroup" aria-label={label} className="grid auto-cols-fr grid-flow-col gap-3">
      {options.map((option) => (
        <label
          key={option.value}
          className={clsx(
            "group relative rounded-xl border bg-raised p-3 outline-accent-ink outline-offset-1",
            "transition-colors has-checked:border-accent-ink/60 has-checked:bg-accent-soft",
            "has-disabled:border-dashed has-disabled:bg-transparent has-disabled:text-faint",
            "has-focus-visible:outline-2 not-has-checked:hover:border-line-strong",
          )}
        >
          <input
            type="radio"
            name={name}
            checked={option.value === value}
            disabled={option.disabled}
            onChange={() => onChange(option.value)}
            className="absolute inset-0 size-full opacity-0 enabled:cursor-pointer"
          />
          <span className="flex items-center gap-2 font-medium text-sm">
            <option.icon className="text-faint group-has-checked:text-accent-ink" />
            {option.label}
          </span>
          <span className="mt-1 block text-faint text-xs">{option.detail}</span>
        </label>
      ))}
    </div>
  );
}
