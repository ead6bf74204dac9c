// A setting that is on or off, with its label.

import { clsx } from "clsx";
import { type ReactNode, useId } from "react";

interface SwitchProps {
  label: string;
  hint?: ReactNode;
  isOn: boolean;
  onChange: (isOn: boolean) => void;
  disabled?: boolean;
}

export function Switch({ label, hint, isOn, onChange, disabled }: SwitchProps): ReactNode {
  const id = useId();
  return (
    <div className="flex items-center justify-between gap-6">
      <div className="min-w-0">
        <label htmlFor={id} className="block font-medium text-sm">
          {label}
        </label>
        <p id={`${id}-hint`} className="text-faint text-xs">
          {hint}
        </p>
      </div>
      <button
        id={id}
        type="button"
        role="switch"
        aria-checked={isOn}
        aria-describedby={`${id}-hint`}
        disabled={disabled}
        onClick={() => onChange(!isOn)}
        className={clsx(
          "group relative h-5 w-8.5 shrink-0 rounded-full bg-line-strong p-0.5 transition-colors",
          "before:absolute before:-inset-3 disabled:opacity-50 aria-checked:bg-accent",
        )}
      >
        <span className="block size-4 rounded-full bg-on-accent shadow-card transition-transform group-aria-checked:translate-x-3.5" />
      </button>
    </div>
  );
}
