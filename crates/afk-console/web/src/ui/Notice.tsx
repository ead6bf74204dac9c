// Messages that stay in the page: a remark, an error, or what to do with an empty view.

import { clsx } from "clsx";
import { CircleAlert, CircleCheck, Info, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { errorText } from "../api/errors";
import type { Tone } from "../text/states";
import { TONE_BACKGROUND, TONE_TEXT } from "./Badge";
import { Ticked } from "./Ticked";

const ICONS = { neutral: Info, accent: Info, warn: TriangleAlert, good: CircleCheck, bad: CircleAlert };

interface NoticeProps {
  tone?: Tone;
  className?: string;
  children: ReactNode;
}

export function Notice({ tone = "neutral", className, children }: NoticeProps): ReactNode {
  const Icon = ICONS[tone];
  return (
    <div
      role={tone === "bad" ? "alert" : "status"}
      className={clsx("flex gap-2.5 rounded-lg px-3 py-2.5 text-sm", TONE_BACKGROUND[tone], className)}
    >
      <Icon className={clsx("mt-0.5", TONE_TEXT[tone])} />
      <div className="wrap-anywhere min-w-0 flex-1">{children}</div>
    </div>
  );
}

/** Nothing while there is no error. */
export function ErrorNotice({ error, className }: { error: unknown; className?: string }): ReactNode {
  if (!error) return null;
  return (
    <Notice tone="bad" className={className}>
      <Ticked text={errorText(error)} />
    </Notice>
  );
}

interface EmptyStateProps {
  icon: LucideIcon;
  title: string;
  action?: ReactNode;
  /** What to do next. */
  children: ReactNode;
}

export function EmptyState({ icon: Icon, title, action, children }: EmptyStateProps): ReactNode {
  return (
    <div className="flex flex-1 flex-col items-center justify-center px-6 py-12 text-center">
      <span className="mb-4 grid size-11 place-items-center rounded-xl border bg-raised text-faint shadow-card">
        <Icon className="size-5" />
      </span>
      <h2 className="font-medium">{title}</h2>
      <p className="wrap-anywhere mt-1 max-w-sm text-balance text-faint text-sm">{children}</p>
      {action && <div className="mt-5 flex gap-2">{action}</div>}
    </div>
  );
}
