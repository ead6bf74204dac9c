// Where a person writes to the agent.

import { useMutation } from "@tanstack/react-query";
import { clsx } from "clsx";
import { ArrowUp, ListPlus, ShieldOff, Square } from "lucide-react";
import type { ReactNode } from "react";
import type { Session, UserMessage } from "../../api/types";
import { useStore } from "../../state/store";
import { IconButton } from "../../ui/Button";
import { send } from "../actions";
import { AttachButton, AttachmentList, useAttachments } from "../attachments";
import { isBusy, type Steering } from "../useSteering";
import { commandOf } from "./completion";
import { draftOf, dropSent } from "./draft";
import { MessageField } from "./MessageField";
import { Queue, takeBack } from "./Queue";
import { SessionControls } from "./SessionControls";

export function Composer({ session, steering }: { session: Session; steering: Steering }): ReactNode {
  const draft = draftOf(session.id);
  const text = useStore(draft.text);
  const files = useAttachments(draft.attachments);
  // The draft stays until the hub has it, so neither a failure nor a reload can lose it.
  const sending = useMutation({
    mutationFn: (order: { message: UserMessage; isUrgent: boolean }) => steering.submit(order.message, order.isUrgent),
    onSuccess: (_, { message }) => dropSent(session.id, message),
  });
  const isEmpty = text.trim() === "" && files.attachments.length === 0;
  const canSend = !isEmpty && files.uploading.length === 0 && !sending.isPending;
  const isCommand = text.startsWith("!") || commandOf(text) !== null;
  const willQueue = (isBusy(session) || Boolean(session.request)) && !isCommand;
  const isBypassing = session.mode === "bypassPermissions";

  function submit(isUrgent: boolean): void {
    // A command takes no attachments, so they stay for the next message.
    const attachments = isCommand ? [] : files.attachments;
    if (canSend) sending.mutate({ message: { text, attachments }, isUrgent });
  }

  function recall(): void {
    const last = session.queue.at(-1);
    if (last) void takeBack(session.id, last, steering);
  }

  return (
    <div
      {...files.target}
      className={clsx(
        "relative rounded-xl border bg-raised shadow-card transition-colors",
        isBypassing ? "border-bad/50" : "border-line-strong has-[textarea:focus]:border-accent-ink/60",
        files.isDraggedOver && "outline-dashed outline-2 outline-accent-ink",
      )}
    >
      {isBypassing && (
        <p className="flex items-center gap-2 rounded-t-[0.6875rem] bg-bad-soft px-3.5 py-1.5 text-bad text-xs">
          <ShieldOff className="size-3.5" />
          Bypassing permissions: no sandbox and no approvals
        </p>
      )}
      <Queue session={session} steering={steering} />
      <AttachmentList {...files} className="px-3 pt-3" />
      <MessageField
        session={session.id}
        draft={draft.text}
        placeholder={placeholderFor(session)}
        onSend={submit}
        onRecall={recall}
      />
      {text.startsWith("!") && <p className="px-3.5 text-warn text-xs">This runs as you, outside the sandbox.</p>}
      <div className="flex items-center p-1.5 md:gap-0.5">
        <AttachButton add={files.add} />
        <SessionControls session={session} steering={steering} />
        {isBusy(session) && (
          <IconButton
            variant="secondary"
            icon={Square}
            label="Stop"
            disabled={session.state === "stopping"}
            onClick={() => steering.act(send({ type: "stop" }))}
            className="ml-1 *:size-3! *:fill-current"
          />
        )}
        <IconButton
          variant="primary"
          icon={willQueue ? ListPlus : ArrowUp}
          label={willQueue ? "Queue" : "Send"}
          disabled={!canSend}
          // Keeps a phone's keyboard open.
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => submit(false)}
          className="ml-1"
        />
      </div>
    </div>
  );
}

function placeholderFor(session: Session): string {
  if (session.request) return "Queue a message for later";
  return isBusy(session) ? "Queue a message for after this turn" : "Reply, / for commands, @ for files";
}
