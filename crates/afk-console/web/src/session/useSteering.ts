// Carries out what a person does in a session, and holds the dialog that comes of it.

import { useNavigate } from "@tanstack/react-router";
import { useRef, useState } from "react";
import { hasCode } from "../api/errors";
import { EXPORT_FORMATS, exportSession } from "../api/files";
import type { Action, Session, UserMessage } from "../api/types";
import type { Delivery, HubMenu, HubResponse, Part } from "../content/protocol";
import { toast, toastError } from "../ui/toast";
import { postAction } from "./actions";
import { commandOf } from "./composer/completion";
import { restoreDraft } from "./composer/draft";

export type OwnDialog = "rename" | "checks" | "diagnostics";

export type OpenDialog = { kind: OwnDialog } | { kind: "menu"; menu: HubMenu } | { kind: "report"; parts: Part[] };

export interface Steering {
  dialog: OpenDialog | null;
  isActing: boolean;
  open: (kind: OwnDialog) => void;
  close: () => void;
  /** Throws if the hub refuses. */
  perform: (action: Action) => Promise<void>;
  /** Tells the person if the hub refuses, and says whether it did not. */
  act: (action: Action) => Promise<boolean>;
  /** A message, a /command or a !command. Throws if the hub refuses. */
  submit: (message: UserMessage, isUrgent?: boolean) => Promise<void>;
}

interface Surroundings {
  showChanges: () => void;
  showLatest: () => void;
}

export function isBusy(session: Session): boolean {
  return session.state === "working" || session.state === "stopping";
}

/** Only "now" can be taken for an answer, so it is never used while a request is open or may be about to open. */
function deliveryFor(session: Session, isUrgent: boolean): Delivery {
  if (isBusy(session)) return isUrgent ? "into_the_turn" : "after_the_turn";
  return session.request ? "after_the_turn" : "now";
}

function startsWork(action: Action): boolean {
  return action.type === "submit" || (action.type === "send" && action.command.type === "do");
}

export function useSteering(session: Session, { showChanges, showLatest }: Surroundings): Steering {
  const navigate = useNavigate();
  const [dialog, setDialog] = useState<OpenDialog | null>(null);
  const [pending, setPending] = useState(0);
  const latest = useRef<Action | null>(null);

  function respond(response: HubResponse): void {
    setDialog(null);
    if (response.type === "menu") setDialog({ kind: "menu", menu: response.value });
    else if (response.type === "show") report(response.value);
    else if (response.type === "draft") restoreDraft(session.id, response.value);
    else if (response.type === "exit") void navigate({ to: "/" });
    else if (response.type === "open") openSession(response.value);
  }

  function report(parts: Part[]): void {
    const [only, second] = parts;
    if (only?.type === "remark" && !second) toast(only.value);
    else setDialog({ kind: "report", parts });
  }

  function openSession(id: string | null | undefined): void {
    if (id) void navigate({ to: "/sessions/$id", params: { id } });
    else void navigate({ to: "/new", search: { project: session.project } });
  }

  async function perform(action: Action): Promise<void> {
    latest.current = action;
    setPending((count) => count + 1);
    try {
      const response = await postAction(session.id, action);
      // A search can be overtaken by the next keystroke's, or by closing its menu.
      if (action.type !== "find_sessions" || latest.current === action) respond(response);
      if (response.type === "nothing" && startsWork(action)) showLatest();
    } catch (error) {
      if (!hasCode(error, "no_checks")) throw error;
      setDialog({ kind: "checks" });
    } finally {
      setPending((count) => count - 1);
    }
  }

  async function act(action: Action): Promise<boolean> {
    try {
      await perform(action);
      return true;
    } catch (error) {
      toastError(error);
      return false;
    }
  }

  async function submit(message: UserMessage, isUrgent = false): Promise<void> {
    const command = commandOf(message.text);
    if (command?.name === "export") return download(session.id, command.argument);
    if (command?.name === "diff") return showChanges();
    if (command?.name === "clear") return openSession(null);
    if (command?.name === "exit" || command?.name === "quit") return navigate({ to: "/" });
    return perform({ type: "submit", message, delivery: deliveryFor(session, isUrgent) });
  }

  function close(): void {
    latest.current = null;
    setDialog(null);
  }

  return { dialog, isActing: pending > 0, open: (kind) => setDialog({ kind }), close, perform, act, submit };
}

/** `wanted` is a format, or a file's name that ends in one. */
function download(id: string, wanted: string): Promise<void> {
  const named = EXPORT_FORMATS.find(({ format }) => wanted.toLowerCase().endsWith(format));
  return exportSession(id, named?.format ?? "md");
}
