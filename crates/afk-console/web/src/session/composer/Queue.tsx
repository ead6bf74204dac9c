// The messages that wait for their turn.

import { Clock, Pencil, X } from "lucide-react";
import type { ReactNode } from "react";
import type { Action, Session } from "../../api/types";
import type { Queued } from "../../content/protocol";
import { Button, IconButton } from "../../ui/Button";
import { send } from "../actions";
import { isBusy, type Steering } from "../useSteering";
import { restoreDraft } from "./draft";

export function Queue({ session, steering }: { session: Session; steering: Steering }): ReactNode {
  if (session.queue.length === 0) return null;
  return (
    <ul aria-label="Queue" className="max-h-32 overflow-y-auto border-b py-1">
      {session.queue.map((queued) => {
        const { message } = queued;
        const hasten = hastening(session, queued);
        return (
          <li key={message.key} className="flex items-center gap-0.5 pr-1.5 pl-3.5 text-sm">
            <Clock className="mr-1.5 size-3.5 text-faint" />
            <span className="min-w-0 flex-1 truncate text-muted">{message.text || message.attachments?.[0]?.name}</span>
            {hasten && (
              <Button size="sm" variant="ghost" onClick={() => steering.act(hasten.action)}>
                {hasten.label}
              </Button>
            )}
            {!hasten && queued.isUrgent && <span className="px-2 text-faint text-xs leading-7">After this step</span>}
            <IconButton size="sm" icon={Pencil} label="Edit" onClick={() => takeBack(session.id, queued, steering)} />
            <IconButton size="sm" icon={X} label="Remove" onClick={() => steering.act(unqueue(queued))} />
          </li>
        );
      })}
    </ul>
  );
}

/** A queued message answers a request only by a button that says so. */
function hastening(session: Session, { message, isUrgent }: Queued): { label: string; action: Action } | null {
  if (session.request) {
    const action = send({ type: "answer", call: session.request.call, answer: { kind: "reply", ...message } });
    return session.request.request.kind === "question" ? { label: "Use as the answer", action } : null;
  }
  if (!isBusy(session)) return { label: "Send now", action: send({ type: "say", ...message }) };
  return isUrgent ? null : { label: "Send now", action: send({ type: "queue", message, isUrgent: true }) };
}

function unqueue({ message }: Queued): Action {
  return send({ type: "unqueue", key: message.key ?? "" });
}

export async function takeBack(session: string, queued: Queued, steering: Steering): Promise<void> {
  if (await steering.act(unqueue(queued))) restoreDraft(session, queued.message);
}
