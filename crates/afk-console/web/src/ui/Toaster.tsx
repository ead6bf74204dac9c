// Draws the toasts.

import { clsx } from "clsx";
import { CircleAlert, CircleCheck, X } from "lucide-react";
import type { ReactNode } from "react";
import { createPortal } from "react-dom";
import { useStore } from "../state/store";
import { Button, IconButton } from "./Button";
import { Ticked } from "./Ticked";
import { dismissToast, type Toast, toasts } from "./toast";

export function Toaster(): ReactNode {
  const shown = useStore(toasts);
  return createPortal(
    <section
      aria-label="Messages"
      aria-live="polite"
      className={clsx(
        "pointer-events-none fixed inset-x-3 z-10 flex flex-col items-center gap-2",
        "max-md:top-[calc(env(safe-area-inset-top)+3.5rem)] md:right-5 md:bottom-5 md:items-end",
      )}
    >
      {shown.map((toast) => (
        <ToastCard key={toast.text} toast={toast} />
      ))}
    </section>,
    document.body,
  );
}

function ToastCard({ toast }: { toast: Toast }): ReactNode {
  function act(): void {
    dismissToast(toast);
    toast.action?.run();
  }

  return (
    <div className="pointer-events-auto flex max-w-md animate-appear items-center gap-2.5 rounded-lg border bg-raised py-1.5 pr-1.5 pl-3 text-sm shadow-float">
      {toast.isError ? <CircleAlert className="text-bad" /> : <CircleCheck className="text-good" />}
      <p className="wrap-anywhere min-w-0 py-1">
        <Ticked text={toast.text} />
      </p>
      {toast.action && (
        <Button size="sm" onClick={act}>
          {toast.action.label}
        </Button>
      )}
      <IconButton icon={X} size="sm" label="Dismiss" onClick={() => dismissToast(toast)} />
    </div>
  );
}
