// The pieces that the sections of Settings are laid out with.

import { clsx } from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import type { Form } from "../state/form";
import { Button } from "../ui/Button";
import { ErrorNotice } from "../ui/Notice";
import { CARD } from "../ui/Page";

interface GroupProps {
  title: string;
  action?: ReactNode;
  children: ReactNode;
}

export function Group({ title, action, children }: GroupProps): ReactNode {
  return (
    <section aria-label={title} className="flex flex-col gap-2.5">
      <div className="flex items-end justify-between gap-3">
        <h3 className="font-medium text-muted text-sm">{title}</h3>
        {action}
      </div>
      {children}
    </section>
  );
}

export function Rows({ children }: { children: ReactNode }): ReactNode {
  return <ul className={clsx(CARD, "divide-y")}>{children}</ul>;
}

interface RowProps {
  icon?: LucideIcon;
  title: string;
  badge?: ReactNode;
  detail?: ReactNode;
  /** Controls at the right. */
  children?: ReactNode;
}

export function Row({ icon: Icon, title, badge, detail, children }: RowProps): ReactNode {
  return (
    <li className="flex items-center gap-3 px-4 py-3">
      {Icon && <Icon className="text-faint" />}
      <div className="min-w-0 flex-1">
        <p className="flex items-center gap-2 font-medium text-sm">
          <span className="truncate">{title}</span>
          {badge}
        </p>
        {detail && <p className="wrap-anywhere text-faint text-xs">{detail}</p>}
      </div>
      {children}
    </li>
  );
}

interface SavedFormProps<T> {
  form: Form<T>;
  /** Beside the Save button. */
  extra?: ReactNode;
  children: ReactNode;
}

/** A card of fields with one Save button. */
export function SavedForm<T>({ form, extra, children }: SavedFormProps<T>): ReactNode {
  return (
    <form noValidate onSubmit={form.send} className={CARD}>
      <div className="flex flex-col gap-5 p-4">
        {children}
        <ErrorNotice error={form.error} />
      </div>
      <div className="flex items-center justify-between gap-3 border-t px-4 py-2.5">
        <div className="min-w-0">{extra}</div>
        <Button
          type="submit"
          variant={form.isDirty ? "primary" : "secondary"}
          disabled={!form.isDirty}
          isBusy={form.isSending}
        >
          Save
        </Button>
      </div>
    </form>
  );
}
