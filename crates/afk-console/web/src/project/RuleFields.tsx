// A project's rules: what waits for a person, and where a change goes.

import { ShieldAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { ProjectFacts } from "../api/types";
import { Fold } from "../content/Fold";
import { Well } from "../content/Output";
import type { Form } from "../state/form";
import { count } from "../text/format";
import { Field, type Option, Select, Textarea, TWO_COLUMNS } from "../ui/Field";
import { Switch } from "../ui/Switch";
import type { SetupValues } from "./setupValues";

const CODE = { className: "font-mono", autoCapitalize: "none", spellCheck: false };

const ENDINGS: Option<"land" | "leave">[] = [
  { value: "land", label: "Land it" },
  { value: "leave", label: "Leave it on a new branch" },
];

interface FieldsProps {
  form: Form<SetupValues>;
  facts: ProjectFacts;
}

export function RuleFields({ form, facts }: FieldsProps): ReactNode {
  const { values, set } = form;
  const defaults = `Show the ${count(facts.defaultRiskyPaths.length, "default pattern")}`;
  return (
    <>
      <div className="space-y-1">
        <Field
          label="T3 paths"
          hint={
            "A change to these waits for your approval, as one to schema, money, auth or policy does. " +
            "One pattern a line, as in .gitignore; ! exempts a path."
          }
        >
          <Textarea {...form.text("riskyPaths")} {...CODE} placeholder="infra/" />
        </Field>
        <Fold
          id="defaults"
          icon={<ShieldAlert className="size-3.5" />}
          line={<span className="truncate">{defaults}</span>}
        >
          <Well className="bg-sunken px-3 py-2">
            <ul className="flex flex-wrap gap-x-4 gap-y-1 font-mono text-muted text-xs">
              {facts.defaultRiskyPaths.map((pattern) => (
                <li key={pattern}>{pattern}</li>
              ))}
            </ul>
          </Well>
        </Fold>
      </div>
      <Field label="Files that may hold credentials" hint="In any other file, what looks like one stops the run.">
        <Textarea {...form.text("credentialPaths")} {...CODE} placeholder="tests/fixtures/" />
      </Field>
      <Switch
        label="Allow test changes"
        hint="Approves in advance every change to tests, and to what defines the gate."
        isOn={values.allowTestChanges}
        onChange={(allowTestChanges) => set({ allowTestChanges })}
      />
      {facts.hasHooks && (
        <Switch
          label="Skip commit hooks"
          hint="Leaves the repository's hooks out of the gate."
          isOn={values.skipHooks}
          onChange={(skipHooks) => set({ skipHooks })}
        />
      )}
    </>
  );
}

export function LandingFields({ form: { values, set }, facts }: FieldsProps): ReactNode {
  // The stored remote may have been removed from the repository since.
  const names = [...new Set(["", ...facts.remotes, values.remote])];
  const places = names.map((name) => ({ value: name, label: name ? `The remote ${name}` : "This repository" }));
  const hint = values.remote
    ? `Runs start from ${values.remote}/${facts.branch}, and push there.`
    : `Runs start from your local ${facts.branch}. Nothing is pushed.`;
  return (
    <div className={TWO_COLUMNS}>
      <Field label="Destination" hint={hint}>
        <Select value={values.remote} options={places} onChange={(remote) => set({ remote })} />
      </Field>
      <Field label="Once a change is proven" hint="A run can choose otherwise.">
        <Select
          value={values.noLand ? "leave" : "land"}
          options={ENDINGS}
          onChange={(ending) => set({ noLand: ending === "leave" })}
        />
      </Field>
    </div>
  );
}
