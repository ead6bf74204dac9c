// The frame of something that waits for a person, and the field for answering it in words.

import { clsx } from "clsx";
import type { LucideIcon } from "lucide-react";
import { type KeyboardEvent, type ReactNode, type SyntheticEvent, useRef } from "react";
import { useStore } from "../state/store";
import type { Tone } from "../text/states";
import { TONE_TEXT } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Textarea } from "../ui/Field";
import { isSendKey } from "./composer/keys";
import { replyOf } from "./replies";
import { useSteady } from "./useSteady";

interface CardProps {
  icon: LucideIcon;
  title: string;
  tone?: Tone;
  /** For what must be read whole before deciding. */
  isTall?: boolean;
  /** The controls, which stay in view however long the rest is. */
  footer?: ReactNode;
  children?: ReactNode;
}

export function Card({ icon: Icon, title, tone = "warn", isTall, footer, children }: CardProps): ReactNode {
  const height = isTall ? "max-h-[50dvh] min-h-12" : "max-h-[30dvh] shrink-0";
  return (
    <section
      aria-label={title}
      data-card
      tabIndex={-1}
      className={clsx(
        "flex animate-appear flex-col gap-2.5 overflow-y-auto rounded-xl border bg-raised p-3.5 shadow-card",
        tone === "warn" && "border-warn/35",
      )}
    >
      <h2 className="flex items-center gap-2 font-medium text-sm">
        <Icon className={TONE_TEXT[tone]} />
        {title}
      </h2>
      {children && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a long text is scrolled from the keyboard
        <div tabIndex={0} className={clsx("wrap-anywhere space-y-2 overflow-y-auto", height)}>
          {children}
        </div>
      )}
      {footer}
    </section>
  );
}

/** Disabled while they are new to their place, where a press was probably meant for what stood there before. */
export function CardButtons({ children }: { children: ReactNode }): ReactNode {
  const buttons = useRef<HTMLFieldSetElement>(null);
  const isSteady = useSteady(buttons);
  return (
    <fieldset
      ref={buttons}
      disabled={!isSteady}
      className="flex min-w-0 flex-wrap gap-1.5 max-md:*:grow max-md:*:text-sm"
    >
      {children}
    </fieldset>
  );
}

/** The card itself takes the focus and not its first button, so that a stray Enter decides nothing. */
export function focusCard(): void {
  [...document.querySelectorAll<HTMLElement>("[data-card]")].at(-1)?.focus();
}

interface ReplyFormProps {
  /** What the unsent words are kept under. */
  name: string;
  /** What they answer. */
  topic: string | null;
  label: string;
  action: string;
  isBusy: boolean;
  isOptional?: boolean;
  onSend: (text: string, onSent: () => void) => void;
  /** Given when the person asked for the form, which then takes the focus. */
  onCancel?: () => void;
}

export function ReplyForm(props: ReplyFormProps): ReactNode {
  const { name, topic, label, action, isBusy, isOptional, onSend, onCancel } = props;
  const reply = replyOf(name);
  const text = useStore(reply.text);
  const isReady = isOptional || text.trim() !== "";

  function write(words: string): void {
    reply.text.set(words);
    reply.topic.set(topic ?? "");
  }

  function submit(event: SyntheticEvent): void {
    event.preventDefault();
    if (isReady && !isBusy) onSend(text.trim(), () => reply.text.set(""));
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (isSendKey(event)) submit(event);
    else if (event.key === "Escape") onCancel?.();
  }

  return (
    <form onSubmit={submit} className="flex flex-wrap items-end justify-end gap-1.5">
      <Textarea
        aria-label={label}
        placeholder={label}
        autoFocus={Boolean(onCancel)}
        value={text}
        onChange={(event) => write(event.target.value)}
        onKeyDown={onKeyDown}
        className="max-h-40 min-h-8! flex-1 basis-48 py-[0.3125rem]! max-md:min-h-10! max-md:py-[0.4375rem]!"
      />
      {onCancel && (
        <Button variant="ghost" onClick={onCancel}>
          Back
        </Button>
      )}
      <Button type="submit" variant="primary" disabled={!isReady} isBusy={isBusy}>
        {action}
      </Button>
    </form>
  );
}
