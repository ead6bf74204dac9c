// The dialogs for resuming a run differently, and for cancelling it.

import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { agentSettingsQuery } from "../api/queries";
import type { Run } from "../api/types";
import { linesOf } from "../text/format";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Field, Select, Textarea } from "../ui/Field";
import { ErrorNotice } from "../ui/Notice";
import { postCommand, useRunCommand } from "./commands";

interface RunDialogProps {
  run: Run;
  onClose: () => void;
}

export function ResumeDialog({ run, onClose }: RunDialogProps): ReactNode {
  const offered = useQuery(agentSettingsQuery).data?.models ?? [];
  const current = run.model ?? "";
  const names = new Set([current, ...offered.map(({ name }) => name)]);
  const models = [...names].map((name) => ({ value: name, label: name || "None" }));
  const [model, setModel] = useState(current);
  const [install, setInstall] = useState("");
  const [checks, setChecks] = useState("");
  const resuming = useMutation({
    mutationFn: () =>
      postCommand(run.runId, {
        type: "resume",
        model: model === current ? null : model,
        gate: { install: linesOf(install), checks: linesOf(checks) },
      }),
    onSuccess: onClose,
    meta: { showsError: true },
  });

  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button variant="primary" isBusy={resuming.isPending} onClick={() => resuming.mutate()}>
        Resume
      </Button>
    </>
  );
  const hint = "One command a line. Leave it empty to keep what the run has.";
  return (
    <Dialog title="Resume the run" footer={footer} onClose={onClose}>
      <div className="space-y-4">
        <Field label="Model">
          <Select value={model} options={models} onChange={setModel} />
        </Field>
        <Field label="Install" hint={hint}>
          <Textarea className="font-mono" value={install} onChange={(event) => setInstall(event.target.value)} />
        </Field>
        <Field label="Checks" hint={hint}>
          <Textarea className="font-mono" value={checks} onChange={(event) => setChecks(event.target.value)} />
        </Field>
        <ErrorNotice error={resuming.error} />
      </div>
    </Dialog>
  );
}

export function CancelDialog({ run, onClose }: RunDialogProps): ReactNode {
  const command = useRunCommand(run.runId);
  const footer = (
    <>
      <Button onClick={onClose}>Keep it</Button>
      <Button
        variant="danger"
        isBusy={command.isPending}
        onClick={() => command.mutate({ type: "cancel" }, { onSuccess: onClose })}
      >
        Cancel the run
      </Button>
    </>
  );
  const description = "It cannot be resumed. The work so far is kept, and you can take it as a branch.";
  return <Dialog title="Cancel this run?" description={description} size="sm" footer={footer} onClose={onClose} />;
}
