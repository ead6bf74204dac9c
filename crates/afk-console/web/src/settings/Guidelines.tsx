// Settings › Guidelines: the person's instructions for every project.

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api, unwrap } from "../api/client";
import { useForm } from "../state/form";
import { size } from "../text/format";
import { Field, Textarea } from "../ui/Field";
import { Loaded } from "../ui/Page";
import { SavedForm } from "./layout";
import { settingsChanged } from "./saved";

const MOST_BYTES = 64 * 1024;

const EXAMPLE = "Write a failing test before you fix a bug.\nAsk before you add a dependency.";

export function Guidelines(): ReactNode {
  const guidelines = useQuery({
    queryKey: ["settings", "guidelines"],
    queryFn: () => unwrap(api.GET("/settings/guidelines")),
  });
  return (
    <Loaded query={guidelines} what="guidelines">
      {({ text }) => <GuidelinesForm saved={text} />}
    </Loaded>
  );
}

function GuidelinesForm({ saved }: { saved: string }): ReactNode {
  const form = useForm({
    initial: { text: saved },
    validate: ({ text }) => {
      const excess = new Blob([text]).size - MOST_BYTES;
      return { text: excess > 0 ? `That is ${size(excess)} too long.` : undefined };
    },
    submit: async (body) => {
      await unwrap(api.PUT("/settings/guidelines", { body }));
      await settingsChanged();
    },
  });

  return (
    <SavedForm form={form} extra={<p className="text-faint text-xs">Changes apply to new sessions.</p>}>
      <Field
        label="Your instructions"
        hint="In Markdown. A project's AGENTS.md is read as well."
        error={form.faults.text}
      >
        <Textarea {...form.text("text")} placeholder={EXAMPLE} className="max-h-[55dvh] min-h-64 font-mono" />
      </Field>
    </SavedForm>
  );
}
