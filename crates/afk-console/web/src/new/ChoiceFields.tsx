// How a new task is to be worked on: by talking, by a workflow in place, or by shipping.

import { useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { MessagesSquare, Rocket, Workflow } from "lucide-react";
import type { ReactNode } from "react";
import type { Isolation, Setup } from "../api/types";
import { EffortField, ModeField, ModelField, RuntimeField } from "../models/AgentFields";
import { NATIVE } from "../models/runtimes";
import { factsQuery } from "../project/queries";
import type { Form } from "../state/form";
import { Field, Input, type Option, Select, Textarea, TWO_COLUMNS } from "../ui/Field";
import { RadioCards } from "../ui/RadioCards";
import { Switch } from "../ui/Switch";
import { MoreShipFields } from "./MoreShipFields";
import { SetupOffer } from "./SetupOffer";
import { type Choices, canShip, needsModel } from "./start";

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

export function ChoiceFields({ form, setup, onSetUp }: FieldsProps & { onSetUp: () => void }): ReactNode {
  const { values, faults, set } = form;
  const hasUsualModel = values.runtime === setup.runtime && Boolean(setup.model);
  const intents = [
    { value: "talk", label: "Talk", icon: MessagesSquare, detail: "Work together, then ship." },
    { value: "workflow", label: "Run here", icon: Workflow, detail: "Run a workflow in your folder." },
    {
      value: "ship",
      label: "Ship",
      icon: Rocket,
      detail: canShip(setup) ? "Build, prove and land it for you." : "Needs a git repository with a commit.",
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
      {values.intent === "ship" && setup.checks.length === 0 && <SetupOffer onOpen={onSetUp} />}
      <div className={clsx(TWO_COLUMNS, "mt-2")}>
        {values.intent === "workflow" && <InPlaceFields form={form} setup={setup} />}
        <RuntimeField
          value={values.runtime}
          runtimes={setup.runtimes}
          onChange={(runtime) => set({ runtime, model: runtime === setup.runtime ? (setup.model ?? "") : "" })}
        />
        <ModelField
          key={values.runtime}
          unset={hasUsualModel || needsModel(values, setup) ? undefined : "Automatic"}
          canDefer={values.runtime !== NATIVE}
          value={values.model}
          models={setup.models}
          error={faults.model}
          onChange={(model) => set({ model })}
        />
        <EffortField value={values.effort} onChange={(effort) => set({ effort })} />
        {values.intent === "talk" && <TalkFields form={form} setup={setup} />}
        {values.intent === "ship" && <ShipFields form={form} setup={setup} />}
      </div>
      {values.intent === "ship" && <MoreShipFields form={form} setup={setup} />}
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

function InPlaceFields({ form, setup }: FieldsProps): ReactNode {
  return (
    <>
      <WorkflowField form={form} setup={setup} />
      <Field label="Session" hint="Name an earlier session to go on in it.">
        <Input
          {...form.text("sessionKey")}
          placeholder="Named after the task"
          autoCapitalize="none"
          spellCheck={false}
        />
      </Field>
    </>
  );
}

function WorkflowField({ form: { values, set }, setup: { workflows } }: FieldsProps): ReactNode {
  const isOptional = values.intent === "ship";
  const chosen = values.workflow || (isOptional ? "" : (workflows[0]?.name ?? ""));
  const options = workflows.map(({ name }) => ({ value: name, label: name }));
  if (isOptional) options.unshift({ value: "", label: "None" });
  const hint = chosen ? workflows.find(({ name }) => name === chosen)?.description : "One agent builds the change.";
  return (
    <Field label="Workflow" hint={hint}>
      <Select value={chosen} options={options} onChange={(workflow) => set({ workflow })} />
    </Field>
  );
}

function ShipFields({ form, setup }: FieldsProps): ReactNode {
  const { values, faults, set } = form;
  const stored = useQuery(factsQuery(setup.root)).data?.setup;
  const lands = values.land ?? !stored?.noLand;
  const branches = setup.branches.map((name) => ({ value: name, label: name }));
  const code = { className: "font-mono", autoCapitalize: "none", spellCheck: false };
  return (
    <>
      <WorkflowField form={form} setup={setup} />
      <Field label="Checks" hint="One command on each line. All must pass." error={faults.checks}>
        <Textarea {...form.text("checks")} {...code} placeholder={setup.checks.join("\n") || "npm test"} />
      </Field>
      <Field label="Install" hint="Run first, in a clean checkout.">
        <Textarea {...form.text("install")} {...code} placeholder={setup.install.join("\n") || "Optional"} />
      </Field>
      <Field
        label="Branch"
        hint={
          stored?.remote
            ? `The work starts from its last commit on ${stored.remote}.`
            : "The work starts from its last commit."
        }
      >
        <Select
          value={values.onto}
          options={branches}
          onChange={(onto) => set({ onto, ...(onto === values.from && { from: "" }) })}
        />
      </Field>
      <div className="flex flex-col gap-3 sm:pl-1">
        <Switch
          label="Land it"
          hint={lands ? "Moves the branch once proven." : "Stays on a branch of its own."}
          isOn={lands}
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
