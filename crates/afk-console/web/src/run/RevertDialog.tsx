// Asks before a shipped change is taken back, which is a run of its own.

import { useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { api, once } from "../api/client";
import type { Run } from "../api/types";
import { useForm } from "../state/form";
import { destination } from "../text/states";
import { Button } from "../ui/Button";
import { Field, Textarea } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";

export function RevertDialog({ run, onClose }: { run: Run; onClose: () => void }): ReactNode {
  const navigate = useNavigate();
  const form = useForm({
    initial: { reason: "" },
    submit: async ({ reason }) => {
      const source = { kind: "revert", run: run.runId } as const;
      const body = { path: run.project, source, onto: run.target, task: reason.trim() };
      const { runId } = await once((headers) => api.POST("/runs", { body, headers }));
      await navigate({ to: "/runs/$id", params: { id: runId } });
    },
  });
  return (
    <FormDialog
      title="Revert this change?"
      description={`A new run takes it back out of ${destination(run)}, once the gate has passed without it.`}
      form={form}
      action="Revert"
      extra={<Button onClick={onClose}>Keep it</Button>}
      onClose={onClose}
    >
      <Field label="Reason" hint="Optional. It goes into the commit message.">
        <Textarea {...form.text("reason")} />
      </Field>
    </FormDialog>
  );
}
