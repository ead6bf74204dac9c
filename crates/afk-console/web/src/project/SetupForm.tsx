// The form for all of a project's setup.

import { useMutation } from "@tanstack/react-query";
import { clsx } from "clsx";
import { ScanSearch } from "lucide-react";
import type { ReactNode } from "react";
import { api, unwrap } from "../api/client";
import type { ProjectFacts } from "../api/types";
import { Group } from "../settings/layout";
import { type Form, useForm } from "../state/form";
import { Button } from "../ui/Button";
import { ErrorNotice } from "../ui/Notice";
import { CARD } from "../ui/Page";
import { toast } from "../ui/toast";
import { gateOf, hasChecks, rowsOf } from "./commands";
import { GateFields } from "./GateFields";
import { Reasons } from "./Proposal";
import { storeSetup } from "./queries";
import { LandingFields, RuleFields } from "./RuleFields";
import { type SetupValues, setupOf, valuesOf } from "./setupValues";
import { TrialButton, TrialResult, useTrial } from "./Trial";

const FIELDS = clsx(CARD, "flex flex-col gap-5 p-4");

interface SetupFormProps {
  path: string;
  facts: ProjectFacts;
}

export function SetupForm({ path, facts }: SetupFormProps): ReactNode {
  const form = useForm({
    initial: valuesOf(facts.setup ?? {}),
    submit: async (values) => {
      await storeSetup(path, setupOf(values));
      toast("Saved.");
    },
  });
  return (
    <form noValidate onSubmit={form.send} className="flex flex-col gap-7">
      <Commands path={path} facts={facts} form={form} />
      <Group title="Rules">
        <div className={FIELDS}>
          <RuleFields form={form} facts={facts} />
        </div>
      </Group>
      <Group title="Where changes land">
        <div className={FIELDS}>
          <LandingFields form={form} facts={facts} />
        </div>
      </Group>
      {form.isDirty && (
        <div className="sticky bottom-3 space-y-2 rounded-xl border bg-raised p-2 shadow-float">
          <ErrorNotice error={form.error} />
          <div className="flex items-center justify-between gap-3 pl-2">
            <p className="text-muted text-sm">You have unsaved changes.</p>
            <Button type="submit" variant="primary" isBusy={form.isSending}>
              Save
            </Button>
          </div>
        </div>
      )}
    </form>
  );
}

function Commands({ path, facts, form }: SetupFormProps & { form: Form<SetupValues> }): ReactNode {
  const { rows } = form.values;
  const trial = useTrial(path, gateOf(rows));
  const detection = useMutation({
    mutationFn: () => unwrap(api.GET("/project", { params: { query: { path } } })),
    onSuccess: ({ proposal }) => {
      // Finding nothing is no reason to wipe what a person wrote.
      if (hasChecks(proposal.gate)) form.set({ rows: rowsOf(proposal.gate) });
    },
  });
  return (
    <Group title="Commands">
      <div className={FIELDS}>
        {detection.data && <Reasons facts={detection.data} />}
        <GateFields rows={rows} committed={facts.committed} onChange={(edited) => form.set({ rows: edited })} />
        <TrialResult trial={trial} branch={facts.branch} />
        <div className="flex gap-2 max-md:*:flex-1">
          <Button icon={ScanSearch} isBusy={detection.isPending} onClick={() => detection.mutate()}>
            Detect again
          </Button>
          <TrialButton trial={trial} />
        </div>
      </div>
    </Group>
  );
}
