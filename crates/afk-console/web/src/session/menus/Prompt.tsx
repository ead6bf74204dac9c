// A dialog that asks for one line of text.

import { useMutation } from "@tanstack/react-query";
import { type ReactNode, type SyntheticEvent, useId, useState } from "react";
import { errorText } from "../../api/errors";
import { Button } from "../../ui/Button";
import { Dialog } from "../../ui/Dialog";
import { Field, Input } from "../../ui/Field";

interface PromptProps {
  title: string;
  description?: string;
  label: string;
  initial?: string;
  placeholder?: string;
  action: string;
  /** It is for this to close the dialog. If it fails, the dialog says why. */
  onSubmit: (text: string) => Promise<unknown>;
  onClose: () => void;
}

export function Prompt({ label, initial = "", placeholder, action, onSubmit, ...dialog }: PromptProps): ReactNode {
  const form = useId();
  const [text, setText] = useState(initial);
  const submission = useMutation({ mutationFn: onSubmit, meta: { showsError: true } });

  function submit(event: SyntheticEvent): void {
    event.preventDefault();
    submission.mutate(text.trim());
  }

  const footer = (
    <>
      <Button onClick={dialog.onClose}>Cancel</Button>
      <Button type="submit" form={form} variant="primary" disabled={!text.trim()} isBusy={submission.isPending}>
        {action}
      </Button>
    </>
  );
  return (
    <Dialog {...dialog} size="sm" footer={footer}>
      <form id={form} onSubmit={submit}>
        <Field label={label} error={submission.error && errorText(submission.error)}>
          <Input
            value={text}
            placeholder={placeholder}
            autoCapitalize="off"
            onFocus={(event) => event.target.select()}
            onChange={(event) => setText(event.target.value)}
          />
        </Field>
      </form>
    </Dialog>
  );
}
