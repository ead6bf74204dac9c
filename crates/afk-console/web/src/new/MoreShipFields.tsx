// The choices for a run that are seldom needed, folded away.

import { clsx } from "clsx";
import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Setup } from "../api/types";
import { useWorkIn } from "../project/queries";
import { hasEnded } from "../run/commands";
import type { Form } from "../state/form";
import { Button } from "../ui/Button";
import { Field, Select, TWO_COLUMNS } from "../ui/Field";
import { Switch } from "../ui/Switch";
import type { Choices } from "./start";

interface FieldsProps {
  form: Form<Choices>;
  setup: Setup;
}

export function MoreShipFields({ form, setup }: FieldsProps): ReactNode {
  const { after, from, allowTestChanges } = form.values;
  const chosen = [after, from, allowTestChanges].filter(Boolean).length;
  const [isOpen, setOpen] = useState(chosen > 0);
  return (
    <div className="space-y-3">
      <Button
        size="sm"
        variant="ghost"
        aria-expanded={isOpen}
        className="-ml-2.5 not-hover:bg-transparent!"
        onClick={() => setOpen(!isOpen)}
      >
        <ChevronRight className={clsx("size-3.5 transition-transform", isOpen && "rotate-90")} />
        More options{chosen > 0 && ` (${chosen} set)`}
      </Button>
      {isOpen && <Fields form={form} setup={setup} />}
    </div>
  );
}

function Fields({ form: { values, set }, setup }: FieldsProps): ReactNode {
  // The chosen run stays on offer if it ends meanwhile.
  const runs = (useWorkIn(setup.projectId) ?? [])
    .filter((work) => work.kind === "run" && (!hasEnded(work.run) || work.id === values.after))
    .map(({ id, title, state }) => ({ value: id, label: `${title} (${state.label.toLowerCase()})` }));
  const branches = [...setup.branches, ...setup.remoteBranches]
    .filter((name) => name !== values.onto)
    .map((name) => ({ value: name, label: name }));
  return (
    <div className={TWO_COLUMNS}>
      <Field label="After run" hint={runs.length > 0 ? "Starts once that run has ended." : "No run is unfinished."}>
        <Select
          value={values.after}
          options={[{ value: "", label: "Start now" }, ...runs]}
          disabled={runs.length === 0}
          onChange={(after) => set({ after })}
        />
      </Field>
      <Field
        label="From branch"
        hint={branches.length > 0 ? "Ships its commits as one change." : "There is no other branch."}
      >
        <Select
          value={values.from}
          options={[{ value: "", label: "None, the agent builds it" }, ...branches]}
          disabled={branches.length === 0}
          onChange={(from) => set({ from })}
        />
      </Field>
      <div className="sm:col-span-2">
        <Switch
          label="Allow test changes"
          hint="Approves in advance its changes to tests, and to what defines the gate."
          isOn={values.allowTestChanges}
          onChange={(allowTestChanges) => set({ allowTestChanges })}
        />
      </div>
    </div>
  );
}
