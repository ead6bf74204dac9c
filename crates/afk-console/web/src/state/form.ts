// The state of a form: its edits, its faults and its sending.

import { useMutation } from "@tanstack/react-query";
import { type ChangeEvent, type SyntheticEvent, useState } from "react";

export type Faults<T> = Partial<Record<keyof T, string>>;

type TextField<T> = { [Name in keyof T]: string extends T[Name] ? Name : never }[keyof T];

interface FormOptions<T> {
  /** What an untouched field shows. It may change while the form is open. */
  initial: T;
  validate?: (values: T) => Faults<T>;
  submit: (values: T) => Promise<unknown>;
}

interface TextBinding {
  value: string;
  onChange: (event: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>) => void;
}

export interface Form<T> {
  values: T;
  /** Empty until the first attempt to send, so that nobody is told off while still typing. */
  faults: Faults<T>;
  isValid: boolean;
  isDirty: boolean;
  isSending: boolean;
  /** Why the hub refused. */
  error: Error | null;
  set: (edits: Partial<T>) => void;
  /** The props that tie an input to a field. */
  text: (name: TextField<T>) => TextBinding;
  send: (event?: SyntheticEvent) => void;
}

export function useForm<T extends object>({ initial, validate, submit }: FormOptions<T>): Form<T> {
  const [edits, setEdits] = useState<Partial<T>>({});
  const [wasTried, setTried] = useState(false);
  const values: T = { ...initial, ...edits };
  const faults: Faults<T> = validate?.(values) ?? {};
  const isValid = !Object.values(faults).some(Boolean);

  const sending = useMutation({ mutationFn: submit, meta: { showsError: true } });

  function set(more: Partial<T>): void {
    setEdits((before) => ({ ...before, ...more }));
    if (sending.isError) sending.reset();
  }

  function send(event?: SyntheticEvent): void {
    event?.preventDefault();
    setTried(true);
    if (!isValid) requestAnimationFrame(focusFirstFault);
    if (!isValid || sending.isPending) return;
    sending.mutate(values, {
      onSuccess: () => {
        // What was typed while the form was being sent has not been saved, and stays.
        setEdits((latest) => (latest === edits ? {} : latest));
        setTried(false);
      },
    });
  }

  return {
    values,
    faults: wasTried ? faults : {},
    isValid,
    isDirty: (Object.keys(edits) as (keyof T)[]).some((name) => edits[name] !== initial[name]),
    isSending: sending.isPending,
    error: sending.error,
    set,
    text: (name) => ({
      value: values[name] as string,
      onChange: (event) => set({ [name]: event.target.value } as Partial<T>),
    }),
    send,
  };
}

/** On a phone the field at fault is often out of sight. */
function focusFirstFault(): void {
  const scope = document.querySelector("[role=dialog]") ?? document;
  scope.querySelector<HTMLElement>("[aria-invalid=true]")?.focus();
}
