// How a new task is to be worked on: by talking, or by shipping.

import { clsx } from "clsx";
import { MessagesSquare, Rocket } from "lucide-react";
import type { ReactNode } from "react";
import type { Isolation, Setup } from "../api/types";
import { EffortField, ModeField, ModelField } from "../models/AgentFields";
import type { Form } from "../state/form";
import { Field, type Option, Select, Textarea, TWO_COLUMNS } from "../ui/Field";
import { RadioCards } from "../ui/RadioCards";
import { Switch } from "../ui/Switch";
import { type Choices, canShip } from "./start";

interface FieldsProps {
  form: Form<Choices>;
  setup: Setup;
}

const ISOLATIONS: Option<Isolation>[] = [
  { value: "in_place", label: "In place" },
  { value: "checkout", label: "In its own checkout" },
];

const ISOLATION_HINTS = {
  in_place: "Edits the files in your folder.",
  checkout: "Leaves your files alone until you ship.",
};

export function ChoiceFields({ form, setup }: FieldsProps): ReactNode {
  const { values, faults, set } = form;
  const intents = [
    { value: "talk", label: "Talk", icon: MessagesSquare, detail: "Work together, and ship when ready." },
    {
      value: "ship",
      label: "Ship",
      icon: Rocket,
      detail: canShip(setup) ? "Build, prove and land it without you." : "Needs a git repository with a commit.",
      disabled: !canShip(setup),
    },
  ] as const;

  return (
    <>
      <RadioCards
        label="Way of working"
        value={values.intent}
        options={intents}
        onChange={(intent) => set({ intent })}
      />
      <div className={clsx(TWO_COLUMNS, "mt-2")}>
        <ModelField
          value={values.model}
          models={setup.models}
          error={faults.model}
          onChange={(model) => set({ model })}
        />
        <EffortField value={values.effort} onChange={(effort) => set({ effort })} />
        {values.intent === "talk" ? <TalkFields form={form} setup={setup} /> : <ShipFields form={form} setup={setup} />}
      </div>
    </>
  );
}

function TalkFields({ form: { values, set }, setup }: FieldsProps): ReactNode {
  return (
    <>
      <ModeField value={values.mode} modes={setup.modes} onChange={(mode) => set({ mode })} />
      <Field label="Where it works" hint={ISOLATION_HINTS[values.isolation]}>
        <Select
          value={values.isolation}
          options={ISOLATIONS}
          disabled={!canShip(setup)}
          onChange={(isolation) => set({ isolation })}
        />
      </Field>
    </>
  );
}

function ShipFields({ form, setup }: FieldsProps): ReactNode {
  const { values, faults, set } = form;
  const branches = setup.branches.map((name) => ({ value: name, label: name }));
  const code = { className: "font-mono", autoCapitalize: "none", spellCheck: false };
  return (
    <>
      <Field label="Checks" hint="One command on each line. All must pass." error={faults.checks}>
        <Textarea {...form.text("checks")} {...code} placeholder={setup.checks.join("\n") || "npm test"} />
      </Field>
      <Field label="Install" hint="Run first, in a clean checkout.">
        <Textarea {...form.text("install")} {...code} placeholder={setup.install.join("\n") || "Optional"} />
      </Field>
      <Field label="Branch" hint="The work starts from its last commit.">
        <Select value={values.onto} options={branches} onChange={(onto) => set({ onto })} />
      </Field>
      <div className="flex flex-col gap-3 sm:pl-1">
        <Switch
          label="Land it"
          hint={values.land ? "Moves the branch once proven." : "Stays on a branch of its own."}
          isOn={values.land}
          onChange={(land) => set({ land })}
        />
        <Switch
          label="Review first"
          hint="Waits for your approval once proven."
          isOn={values.review}
          onChange={(review) => set({ review })}
        />
      </div>
    </>
  );
}
