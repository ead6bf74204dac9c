// The dialogs for resuming a run differently, and for cancelling it.

import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { agentSettingsQuery } from "../api/queries";
import type { Run } from "../api/types";
import { ModelField, RuntimeField } from "../models/AgentFields";
import { NATIVE } from "../models/runtimes";
import { linesOf } from "../text/format";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Field, Textarea } from "../ui/Field";
import { ErrorNotice } from "../ui/Notice";
import { isInPlace, postCommand, useRunCommand } from "./commands";

interface RunDialogProps {
  run: Run;
  onClose: () => void;
}

export function ResumeDialog({ run, onClose }: RunDialogProps): ReactNode {
  const offered = useQuery(agentSettingsQuery).data;
  const [runtime, setRuntime] = useState(run.runtime);
  const current = runtime === run.runtime ? (run.model ?? "") : "";
  const [model, setModel] = useState(current);
  const [install, setInstall] = useState("");
  const [checks, setChecks] = useState("");
  const resuming = useMutation({
    mutationFn: () =>
      postCommand(run.runId, {
        type: "resume",
        runtime: runtime === run.runtime ? null : runtime,
        model: model === current ? null : model || null,
        gate: { install: linesOf(install), checks: linesOf(checks) },
      }),
    onSuccess: onClose,
    meta: { showsError: true },
  });

  function chooseRuntime(chosen: string): void {
    setRuntime(chosen);
    setModel(chosen === run.runtime ? (run.model ?? "") : "");
  }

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
        <RuntimeField value={runtime} runtimes={offered?.runtimes ?? []} onChange={chooseRuntime} />
        <ModelField
          key={runtime}
          value={model}
          models={offered?.models ?? []}
          unset={current ? undefined : "Automatic"}
          canDefer={runtime !== NATIVE}
          onChange={setModel}
        />
        {!isInPlace(run) && (
          <Field label="Install" hint={hint}>
            <Textarea className="font-mono" value={install} onChange={(event) => setInstall(event.target.value)} />
          </Field>
        )}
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
  const description = isInPlace(run)
    ? "It cannot be resumed. The work so far stays in your folder."
    : "It cannot be resumed. The work so far is kept, and you can take it as a branch.";
  return <Dialog title="Cancel this run?" description={description} size="sm" footer={footer} onClose={onClose} />;
}
