// A modal window, which on a phone is a sheet that rises from the bottom.

import { Dialog as BaseDialog } from "@base-ui/react/dialog";
import { clsx } from "clsx";
import { X } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { Button, IconButton } from "./Button";

const WIDTHS = { sm: "md:max-w-md", md: "md:max-w-xl", lg: "md:max-w-4xl" };

interface ModalProps extends Omit<ComponentProps<typeof BaseDialog.Popup>, "className"> {
  onClose: () => void;
  className?: string;
}

/** The backdrop and the bare panel. It is open for as long as it is rendered. */
export function Modal({ onClose, className, ...rest }: ModalProps): ReactNode {
  return (
    <BaseDialog.Root open onOpenChange={onClose}>
      <BaseDialog.Portal>
        <BaseDialog.Backdrop className="fixed inset-0 bg-scrim transition-opacity starting:opacity-0" />
        <BaseDialog.Popup
          {...rest}
          className={clsx(
            "fixed inset-x-0 mx-auto flex animate-appear flex-col overflow-hidden border bg-raised shadow-float outline-none",
            "md:top-[12dvh] md:max-h-[76dvh] md:w-[calc(100%-3rem)] md:rounded-xl",
            className,
          )}
        />
      </BaseDialog.Portal>
    </BaseDialog.Root>
  );
}

interface DialogProps extends Pick<ModalProps, "onClose" | "initialFocus"> {
  title: string;
  description?: ReactNode;
  size?: keyof typeof WIDTHS;
  /** Buttons, the main one last. */
  footer?: ReactNode;
  children?: ReactNode;
}

export function Dialog({ title, description, size = "md", footer, children, ...modal }: DialogProps): ReactNode {
  return (
    <Modal
      {...modal}
      className={clsx("pb-safe max-md:bottom-0 max-md:max-h-[92dvh] max-md:rounded-t-2xl", WIDTHS[size])}
    >
      <div className="px-5 pt-4 pb-3">
        <BaseDialog.Title className="wrap-anywhere pr-8 font-semibold text-lg">{title}</BaseDialog.Title>
        {description && (
          <BaseDialog.Description className="wrap-anywhere mt-1 text-muted text-sm">
            {description}
          </BaseDialog.Description>
        )}
      </div>
      {children && <div className="min-h-0 overflow-y-auto px-5 pt-1 pb-5">{children}</div>}
      {footer && <div className="flex flex-wrap justify-end gap-2 border-t px-5 py-3 max-md:*:flex-1">{footer}</div>}
      {/* Last, so that the focus starts on the dialog's own controls. */}
      <IconButton icon={X} label="Close" onClick={modal.onClose} className="absolute top-3 right-3 max-md:top-2" />
    </Modal>
  );
}

interface ConfirmProps {
  title: string;
  description: ReactNode;
  /** The verb on the button. */
  action: string;
  isBusy?: boolean;
  onConfirm: () => void;
  onClose: () => void;
}

/** Asks before something that cannot be undone. */
export function Confirm({ action, isBusy, onConfirm, ...dialog }: ConfirmProps): ReactNode {
  const footer = (
    <>
      <Button onClick={dialog.onClose}>Cancel</Button>
      <Button variant="danger" isBusy={isBusy} onClick={onConfirm}>
        {action}
      </Button>
    </>
  );
  return <Dialog {...dialog} size="sm" footer={footer} />;
}
