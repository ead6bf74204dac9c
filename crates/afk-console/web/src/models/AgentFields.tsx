// The choice of runtime, model, effort and permission mode, for one session or as the default.

import { type ReactNode, useState } from "react";
import type { Effort, ModelOffer, ModeOffer, PermissionMode, RuntimeOffer } from "../api/types";
import { sentence, tokens } from "../text/format";
import { EFFORT_LABELS, MODE_LABELS } from "../text/states";
import { Field, Input, type Option, Select } from "../ui/Field";
import { Ticked } from "../ui/Ticked";
import { NATIVE, OWN_MODEL } from "./runtimes";

/** No model's name has a space in it. */
const ANOTHER = "another model";

const EFFORTS: Option<Effort | "">[] = [
  { value: "", label: "The model's default" },
  ...Object.entries(EFFORT_LABELS).map(([value, label]) => ({ value: value as Effort, label })),
];

interface ChoiceProps<T> {
  value: T;
  onChange: (value: T) => void;
}

interface RuntimeFieldProps extends ChoiceProps<string> {
  runtimes: RuntimeOffer[];
}

export function RuntimeField({ value, onChange, runtimes }: RuntimeFieldProps): ReactNode {
  const options = runtimes.map(runtimeOption);
  if (!options.some((option) => option.value === value)) options.unshift({ value, label: value });
  const problem = value !== NATIVE && runtimes.find(({ name }) => name === value)?.problem;
  const hint = problem ? (
    <span className="text-warn">
      <Ticked text={sentence(problem)} />
    </span>
  ) : (
    "The agent program that does the work."
  );
  return (
    <Field label="Runtime" hint={hint}>
      <Select value={value} options={options} onChange={onChange} />
    </Field>
  );
}

/** All that afk's own agent can lack is a model, and the next field gives it one. */
function runtimeOption({ name, label, problem }: RuntimeOffer): Option<string> {
  if (!problem || name === NATIVE) return { value: name, label };
  const [cause = problem] = problem.replaceAll("`", "").split(/; |\. /, 1);
  const text = cause.includes(label) ? cause : `${label}: ${cause}`;
  return { value: name, label: text, title: problem, group: "Cannot be used", disabled: true };
}

interface ModelFieldProps extends ChoiceProps<string> {
  models: ModelOffer[];
  /** What to call having none. Without it, none cannot be chosen. */
  unset?: string;
  /** Offers to leave the model to the runtime. */
  canDefer?: boolean;
  error?: string;
}

export function ModelField({ value, onChange, models, unset, canDefer, error }: ModelFieldProps): ReactNode {
  const [isTyped, setTyped] = useState(false);
  const known = models.find((model) => model.name === value || model.alias === value);

  const options = models.map(({ name }) => ({ value: name, label: name }));
  const isDeferred = value === OWN_MODEL;
  if (canDefer || isDeferred) options.unshift({ value: OWN_MODEL, label: "The runtime chooses" });
  if (value && !known && !isTyped && !isDeferred) options.unshift({ value, label: value });
  if (unset || (!value && !isTyped)) options.unshift({ value: "", label: unset ?? "Choose a model" });
  options.push({ value: ANOTHER, label: "Another model…" });

  function choose(chosen: string): void {
    setTyped(chosen === ANOTHER);
    onChange(chosen === ANOTHER ? "" : chosen);
  }

  return (
    <div className="flex min-w-0 flex-col gap-3">
      <Field label="Model" hint={!isTyped && known && facts(known)} error={isTyped ? null : error}>
        <Select value={isTyped ? ANOTHER : (known?.name ?? value)} options={options} onChange={choose} />
      </Field>
      {isTyped && (
        <Field label="Name of the model" error={error}>
          <Input
            value={value}
            placeholder="provider/model"
            autoCapitalize="none"
            spellCheck={false}
            onChange={(event) => onChange(event.target.value.trim())}
          />
        </Field>
      )}
    </div>
  );
}

export function EffortField({ value, onChange }: ChoiceProps<Effort | null>): ReactNode {
  return (
    <Field label="Effort" hint="How long the model thinks before it acts.">
      <Select value={value ?? ""} options={EFFORTS} onChange={(effort) => onChange(effort || null)} />
    </Field>
  );
}

interface ModeFieldProps extends ChoiceProps<PermissionMode> {
  modes: ModeOffer[];
}

export function ModeField({ value, onChange, modes }: ModeFieldProps): ReactNode {
  const meaning = sentence(modes.find((mode) => mode.name === value)?.meaning ?? "");
  const options = modes.map(({ name }) => ({ value: name, label: MODE_LABELS[name] }));
  return (
    <Field
      label="Permissions"
      hint={<span className={value === "bypassPermissions" ? "text-bad" : ""}>{meaning}</span>}
    >
      <Select value={value} options={options} onChange={onChange} />
    </Field>
  );
}

function facts({ window, price }: ModelOffer): string {
  const room = window ? `${tokens(window).replace(".0", "")} context` : null;
  const rates = price ? `$${price.input} in, $${price.output} out per million` : null;
  return [room, rates].filter(Boolean).join(" · ");
}
