// The box that a task is written in. It takes files by picking, pasting and dropping.

import { clsx } from "clsx";
import { type KeyboardEvent, type ReactNode, useEffect, useRef } from "react";
import { bindingOf } from "../keys/binding";
import { AttachButton, AttachmentList, type Attachments } from "../session/attachments";
import { Kbd } from "../ui/Kbd";

const SUBMIT_KEYS = "mod+enter";

interface TaskBoxProps {
  text: string;
  placeholder: string;
  files: Attachments;
  onChange: (text: string) => void;
  onSubmit: () => void;
  /** The button that submits. */
  children: ReactNode;
}

export function TaskBox({ text, placeholder, files, onChange, onSubmit, children }: TaskBoxProps): ReactNode {
  const area = useRef<HTMLTextAreaElement>(null);

  useEffect(() => {
    // On a touch screen the keyboard would cover the choices.
    if (!matchMedia("(pointer: coarse)").matches) area.current?.focus();
  }, []);

  function onKeyDown(event: KeyboardEvent<HTMLTextAreaElement>): void {
    if (event.nativeEvent.isComposing) return;
    const binding = bindingOf(event);
    if (binding === SUBMIT_KEYS) onSubmit();
    if (binding === "escape") event.currentTarget.blur();
  }

  return (
    <div
      {...files.target}
      className={clsx(
        "rounded-xl border border-line-strong shadow-card ring-accent/15 transition-colors",
        "has-[textarea:focus]:border-accent-ink has-[textarea:focus]:ring-2",
        files.isDraggedOver ? "bg-accent-soft" : "bg-raised",
      )}
    >
      <textarea
        ref={area}
        aria-label="Task"
        placeholder={placeholder}
        value={text}
        onChange={(event) => onChange(event.target.value)}
        onKeyDown={onKeyDown}
        className="field-sizing-content block max-h-[45dvh] min-h-28 w-full resize-none px-4 pt-3.5 text-lg outline-none md:text-prose"
      />
      <AttachmentList {...files} className="px-3" />
      <div className="flex items-center gap-3 p-2">
        <AttachButton add={files.add} />
        <span className="flex-1" />
        <Kbd keys={SUBMIT_KEYS} className="max-md:hidden" />
        {children}
      </div>
    </div>
  );
}
