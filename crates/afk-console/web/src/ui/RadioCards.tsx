// A choice of a few options that each need a line of explanation.

import { clsx } from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { type RadioChoice, RadioGroup } from "./RadioGroup";

type RadioCardsProps<T extends string> = RadioChoice<T, { label: string; detail: string; icon: LucideIcon }>;

export function RadioCards<T extends string>(props: RadioCardsProps<T>): ReactNode {
  return (
    <RadioGroup
      {...props}
      className="grid gap-2 sm:auto-cols-fr sm:grid-flow-col sm:gap-3"
      optionClassName={clsx(
        "group rounded-xl border bg-raised px-3 py-2 sm:py-3 outline-offset-1 not-has-checked:hover:border-line-strong",
        "has-checked:border-accent-ink/60 has-checked:bg-accent-soft",
        "has-disabled:border-dashed has-disabled:bg-transparent has-disabled:text-faint",
      )}
    >
      {(option) => (
        <>
          <span className="flex items-center gap-2 font-medium text-sm">
            <option.icon className="text-faint group-has-checked:text-accent-ink" />
            {option.label}
          </span>
          <span className="block text-faint text-xs max-sm:pl-6 sm:mt-1">{option.detail}</span>
        </>
      )}
    </RadioGroup>
  );
}
