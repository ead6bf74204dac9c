// The task, and the choices that go with it.

import { useNavigate } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { errorText, hasCode } from "../api/errors";
import type { Setup } from "../api/types";
import { NoModelNotice } from "../models/NoModelNotice";
import { useAttachments } from "../session/attachments";
import { useForm } from "../state/form";
import { readSaved, writeSaved } from "../state/store";
import { Button } from "../ui/Button";
import { ErrorNotice, Notice } from "../ui/Notice";
import { ChoiceFields } from "./ChoiceFields";
import { SetupNotices } from "./SetupNotices";
import { SetupDialog } from "./SetupOffer";
import { type Choices, canShip, defaultChoices, faultsOf, needsModel, start } from "./start";
import { TaskBox } from "./TaskBox";

interface TaskFormProps {
  setup: Setup;
  /** False while `setup` is still that of the project before. */
  isSettled: boolean;
  /** The task that the address holds. */
  given: string | undefined;
  /** "ship" if the address asks for a run. */
  intent: string | undefined;
}

export function TaskForm({ setup, isSettled, given = "", intent: asked }: TaskFormProps): ReactNode {
  const navigate = useNavigate();
  const files = useAttachments();
  // A task from a link has a draft of its own, and so never replaces one that was being typed.
  const draftName = `task:${given}`;
  const [text, setText] = useState(() => readSaved(draftName, given));

  const [isSettingUp, setSettingUp] = useState(false);

  const form = useForm<Choices>({
    initial: { ...defaultChoices(setup), intent: asked === "ship" && canShip(setup) ? "ship" : "talk" },
    validate: (choices) => faultsOf(choices, setup),
    submit: async (choices) => {
      const link = await start(setup, { text: text.trim(), attachments: files.attachments }, choices);
      writeSaved(draftName, null);
      await navigate({ ...link, replace: true });
    },
  });

  // Another project has other workflows, branches and commands, and may not be a repository at all.
  const [projectId, setProjectId] = useState(setup.projectId);
  if (projectId !== setup.projectId) {
    const { isolation, workflow, onto, install, checks, land, after, from } = defaultChoices(setup);
    setProjectId(setup.projectId);
    const intent = form.values.intent === "ship" ? "talk" : form.values.intent;
    form.set({ workflow, onto, install, checks, land, after, from, ...(!canShip(setup) && { intent, isolation }) });
  }

  const isTalking = form.values.intent === "talk";
  const from = form.values.intent === "ship" && form.values.from;
  const hasTask = text.trim() !== "" || Boolean(from) || (isTalking && files.attachments.length > 0);
  const canStart = hasTask && isSettled && files.uploading.length === 0;

  function edit(typed: string): void {
    setText(typed);
    writeSaved(draftName, typed || null);
  }

  return (
    <>
      <form noValidate onSubmit={form.send} className="flex flex-col gap-4">
        {!setup.model && needsModel(form.values, setup) && <NoModelNotice />}
        <SetupNotices setup={setup} />
        <TaskBox
          placeholder={
            from ? `Optional: a commit message for the work on ${from}` : "Describe a change, a bug or a question"
          }
          text={text}
          onChange={edit}
          files={files}
          onSubmit={() => canStart && form.send()}
        >
          <Button type="submit" variant="primary" disabled={!canStart} isBusy={form.isSending}>
            {isTalking ? "Start session" : "Start run"}
          </Button>
        </TaskBox>
        {isTalking && text.trim().startsWith("!") && (
          <Notice tone="warn">
            This starts with “!”, so it runs as a shell command, and is not sent to the model.
          </Notice>
        )}
        {hasCode(form.error, "no_model") ? (
          <NoModelNotice reason={errorText(form.error)} />
        ) : (
          <ErrorNotice error={form.error} />
        )}
        <ChoiceFields form={form} setup={setup} onSetUp={() => setSettingUp(true)} />
      </form>
      {/* Outside the form, which would otherwise be sent along with the dialog's own. */}
      {isSettingUp && <SetupDialog setup={setup} onClose={() => setSettingUp(false)} />}
    </>
  );
}
