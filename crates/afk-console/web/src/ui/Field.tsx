// Form controls, and the label, hint and error that go round one.

import { Field as BaseField } from "@base-ui/react/field";
import { clsx } from "clsx";
import { ChevronsUpDown } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { Ticked } from "./Ticked";

// iOS zooms in on a control whose text is under 16px.
const CONTROL =
  "w-full rounded-md border border-line-strong bg-raised px-2.5 text-ink text-sm shadow-card outline-none " +
  "transition-colors focus:border-accent-ink focus:ring-2 focus:ring-accent/20 disabled:opacity-60 " +
  "aria-invalid:border-bad max-md:text-lg";

/** Lays fields out side by side where there is room. */
export const TWO_COLUMNS = "grid grid-cols-1 gap-x-3 gap-y-5 sm:grid-cols-2";

interface FieldProps {
  label: ReactNode;
  hint?: ReactNode;
  error?: string | null;
  className?: string;
  children: ReactNode;
}

export function Field({ label, hint, error, className, children }: FieldProps): ReactNode {
  return (
    <BaseField.Root invalid={Boolean(error)} className={clsx("flex min-w-0 flex-col gap-1.5", className)}>
      <BaseField.Label className="font-medium text-sm">{label}</BaseField.Label>
      {children}
      {hint && !error && <BaseField.Description className="text-faint text-xs">{hint}</BaseField.Description>}
      <BaseField.Error match={Boolean(error)} role="alert" className="text-bad text-xs">
        {error && <Ticked text={error} />}
      </BaseField.Error>
    </BaseField.Root>
  );
}

export function Input({ className, ...rest }: ComponentProps<"input">): ReactNode {
  return <BaseField.Control autoComplete="off" {...rest} className={clsx(CONTROL, "h-8 max-md:h-10", className)} />;
}

export function Textarea({ className, id, value, disabled, ...rest }: ComponentProps<"textarea">): ReactNode {
  return (
    <BaseField.Control
      {...{ id, value, disabled }}
      render={<textarea {...rest} />}
      className={clsx(CONTROL, "field-sizing-content min-h-16 resize-none py-1.5", className)}
    />
  );
}

export interface Option<T extends string> {
  value: T;
  label: string;
  /** The heading to list it under. */
  group?: string;
  disabled?: boolean;
  title?: string;
}

interface SelectProps<T extends string> extends Omit<ComponentProps<"select">, "value" | "onChange"> {
  value: T;
  options: readonly Option<T>[];
  onChange: (value: T) => void;
}

/** The browser's own, which a phone turns into its system picker. */
export function Select<T extends string>(props: SelectProps<T>): ReactNode {
  const { value, options, onChange, className, disabled, ...rest } = props;
  return (
    <div className={clsx("relative", className)}>
      <BaseField.Control
        {...{ value, disabled }}
        onValueChange={(chosen) => onChange(chosen as T)}
        className={clsx(CONTROL, "h-8 appearance-none truncate pr-8 max-md:h-10")}
        render={<select {...rest} />}
      >
        {[...new Set(options.map((option) => option.group))].map((group) => (
          <OptionGroup key={group ?? ""} group={group} options={options} />
        ))}
      </BaseField.Control>
      <ChevronsUpDown className="pointer-events-none absolute inset-y-0 right-2.5 my-auto size-3.5 text-faint" />
    </div>
  );
}

function OptionGroup({ group, options }: { group?: string; options: readonly Option<string>[] }): ReactNode {
  const within = options.filter((option) => option.group === group);
  const items = within.map(({ value, label, disabled, title }) => (
    <option key={value} {...{ value, disabled, title }}>
      {label}
    </option>
  ));
  return group ? <optgroup label={group}>{items}</optgroup> : items;
}
