// The end of a transcript: the reply as it streams, and what is being waited for.

import { type ReactNode, useState } from "react";
import type { Session } from "../../api/types";
import { Nodes } from "../../content/Markdown";
import { LiveOutput } from "../../content/Output";
import type { Chore } from "../../content/protocol";
import { engineName } from "../../models/runtimes";
import { useStore } from "../../state/store";
import { useNow } from "../../state/time";
import { duration } from "../../text/format";
import { Spinner } from "../../ui/Spinner";
import type { Draft, Feed } from "./Feed";
import { Aside, PROSE } from "./RowView";
import type { Transcript } from "./Transcript";

/** A shorter wait needs no clock. */
const LONG_WAIT_MS = 10_000;

interface TailProps {
  feed: Feed;
  transcript: Transcript;
  /** Null unless it is at work. */
  session: Session | null;
}

export function Tail({ feed, transcript, session }: TailProps): ReactNode {
  const draft = useStore(feed.draft);
  const activity = useStore(feed.activity);
  if (!session) return null;
  const label = activity?.waiting ? `Waiting for ${activity.waiting}` : awaited(session, transcript, draft);
  return (
    <>
      {draft.reasoning && <Aside id={`draft${transcript.length}`} title="Thought" text={draft.reasoning} />}
      {draft.text.source && (
        <div className={`prose ${PROSE}`}>
          <Nodes nodes={draft.text.settled} />
          <Nodes nodes={draft.text.open} />
        </div>
      )}
      {label && <Wait key={label}>{label}</Wait>}
      {["shell", "install"].includes(transcript.chore?.kind ?? "") && <LiveOutput text={activity?.output} />}
    </>
  );
}

function awaited(session: Session, { chore, running }: Transcript, draft: Draft): string | null {
  if (session.state === "stopping") return "Stopping";
  if (chore) return choreLabel(chore);
  if (running[0]) return running[0].row.call.name === "bash" ? "Waiting for the command" : "Waiting for the tool";
  if (draft.text.source) return "Writing";
  return draft.reasoning ? "Thinking" : `Waiting for ${engineName(session) ?? "the model"}`;
}

function choreLabel(chore: Chore): string | null {
  switch (chore.kind) {
    case "shell":
      return `Running ${chore.command}`;
    case "install":
      return "Installing in the new checkout";
    case "rewind":
      return "Rewinding";
    case "ship":
      // The run's own row says more.
      return null;
    default:
      return "Compacting";
  }
}

export function Wait({ children }: { children: string }): ReactNode {
  const [since] = useState(Date.now);
  const waited = useNow(1000) - since;
  return (
    <p className="flex h-7 items-center gap-2 text-faint text-sm">
      <Spinner className="mx-px text-accent-ink" />
      <span role="status" className="truncate">
        {children}
      </span>
      {waited >= LONG_WAIT_MS && <span className="shrink-0 text-xs tabular-nums">{duration(waited)}</span>}
    </p>
  );
}
