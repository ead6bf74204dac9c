// A dialog that holds one form.

import { type ReactNode, useId } from "react";
import type { Form } from "../state/form";
import { Button } from "./Button";
import { Dialog } from "./Dialog";
import { ErrorNotice } from "./Notice";

interface FormDialogProps<T> {
  title: string;
  description?: string;
  form: Form<T>;
  /** The verb on the button that sends it. */
  action: string;
  /** Another button, at the far end of the footer. */
  extra?: ReactNode;
  onClose: () => void;
  children: ReactNode;
}

export function FormDialog<T>({ form, action, extra, children, ...dialog }: FormDialogProps<T>): ReactNode {
  const id = useId();
  const footer = (
    <>
      {extra}
      <Button type="submit" form={id} variant="primary" className="ml-auto" isBusy={form.isSending}>
        {action}
      </Button>
    </>
  );
  return (
    <Dialog {...dialog} size="sm" footer={footer}>
      <form id={id} noValidate onSubmit={form.send} className="flex flex-col gap-4">
        {children}
        <ErrorNotice error={form.error} />
      </form>
    </Dialog>
  );
}
