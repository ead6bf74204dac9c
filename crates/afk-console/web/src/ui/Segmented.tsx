// A choice of a few options, all in view.

import { clsx } from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { type RadioChoice, RadioGroup } from "./RadioGroup";

interface SegmentedProps<T extends string> extends RadioChoice<T, { label: ReactNode; icon?: LucideIcon }> {
  className?: string;
}

export function Segmented<T extends string>({ className, ...choice }: SegmentedProps<T>): ReactNode {
  return (
    <RadioGroup
      {...choice}
      className={clsx("inline-flex rounded-lg bg-selected p-0.5", className)}
      optionClassName={clsx(
        "flex h-7 flex-auto items-center justify-center gap-1.5 whitespace-nowrap rounded-md",
        "px-2.5 font-medium text-muted text-sm hover:text-ink max-md:h-9",
        "has-checked:bg-raised has-checked:text-ink has-checked:shadow-card dark:has-checked:bg-line-strong",
      )}
    >
      {(option) => (
        <>
          {option.icon && <option.icon className="size-3.5" />}
          {option.label}
        </>
      )}
    </RadioGroup>
  );
}
