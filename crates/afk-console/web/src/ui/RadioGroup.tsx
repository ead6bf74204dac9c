// Real radio buttons, each unseen and stretched over a label that gives it its look.

import { clsx } from "clsx";
import { type ReactNode, useId } from "react";

export interface RadioChoice<T extends string, Look> {
  /** Read out, not shown. */
  label: string;
  value: T;
  options: readonly (Look & { value: T; disabled?: boolean })[];
  onChange: (value: T) => void;
}

interface RadioGroupProps<T extends string, Look> extends RadioChoice<T, Look> {
  className: string;
  optionClassName: string;
  children: (option: Look) => ReactNode;
}

export function RadioGroup<T extends string, Look>(props: RadioGroupProps<T, Look>): ReactNode {
  const { label, value, options, onChange, className, optionClassName, children } = props;
  const name = useId();
  return (
    <div role="radiogroup" aria-label={label} className={className}>
      {options.map((option) => (
        <label
          key={option.value}
          className={clsx("relative outline-accent-ink transition-colors has-focus-visible:outline-2", optionClassName)}
        >
          <input
            type="radio"
            name={name}
            checked={option.value === value}
            disabled={option.disabled}
            onChange={() => onChange(option.value)}
            className="absolute inset-0 size-full opacity-0 enabled:cursor-pointer"
          />
          {children(option)}
        </label>
      ))}
    </div>
  );
}
