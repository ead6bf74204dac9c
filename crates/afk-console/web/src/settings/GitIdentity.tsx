// Settings › Git identity: who afk's commits are by, and how they credit the agent.

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api, unwrap } from "../api/client";
import type { Attribution, GitDefaults } from "../api/types";
import { useForm } from "../state/form";
import { emailFault, optional } from "../text/rules";
import { Field, Input, type Option, Select, TWO_COLUMNS } from "../ui/Field";
import { Loaded } from "../ui/Page";
import { SavedForm } from "./layout";
import { settingsChanged } from "./saved";

const ATTRIBUTIONS: Option<Attribution>[] = [
  { value: "trailer", label: "Name the run" },
  { value: "co_author", label: "Name the run, and afk as a co-author" },
  { value: "none", label: "None" },
];

const ATTRIBUTION_HINTS: Record<Attribution, string> = {
  trailer: "The message ends with an Afk-Run line.",
  co_author: "The message ends with Afk-Run and Co-authored-by lines.",
  none: "Nothing is added to the message.",
};

export function GitIdentity(): ReactNode {
  const git = useQuery({ queryKey: ["settings", "git"], queryFn: () => unwrap(api.GET("/settings/git")) });
  return (
    <Loaded query={git} what="your identity">
      {(saved) => <IdentityForm saved={saved} />}
    </Loaded>
  );
}

function IdentityForm({ saved }: { saved: GitDefaults }): ReactNode {
  const form = useForm({
    initial: { name: saved.name ?? "", email: saved.email ?? "", attribution: saved.attribution },
    validate: ({ name, email }) => ({
      name: /[<>]/.test(name) ? "Git does not allow < or > in a name." : undefined,
      email: optional(email, emailFault),
    }),
    submit: async ({ name, email, attribution }) => {
      const body = { name: name.trim() || null, email: email.trim() || null, attribution };
      await unwrap(api.PUT("/settings/git", { body }));
      await settingsChanged();
    },
  });
  const { attribution } = form.values;
  const whenEmpty = saved.fallback
    ? "Empty fields follow git's own settings."
    : "Git has no identity, so empty means afk.";

  return (
    <SavedForm form={form} extra={<p className="text-faint text-xs">{whenEmpty}</p>}>
      <div className={TWO_COLUMNS}>
        <Field label="Name" error={form.faults.name}>
          <Input {...form.text("name")} placeholder={saved.fallback?.name} />
        </Field>
        <Field label="E-mail" error={form.faults.email}>
          <Input {...form.text("email")} type="email" placeholder={saved.fallback?.email} />
        </Field>
      </div>
      <Field label="Attribution" hint={ATTRIBUTION_HINTS[attribution]}>
        <Select value={attribution} options={ATTRIBUTIONS} onChange={(chosen) => form.set({ attribution: chosen })} />
      </Field>
    </SavedForm>
  );
}
