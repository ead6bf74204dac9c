// One session or run in History.

import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useProject } from "../api/queries";
import { cost, count } from "../text/format";
import { Age } from "../ui/Age";
import { Badge, DiffStat, StateIcon } from "../ui/Badge";
import { linkTo, type Work, type WorkLink } from "../work/work";
import { markWords } from "./markWords";
import { SessionMenu } from "./SessionMenu";

export function HistoryRow({ work, words }: { work: Work; words: string }): ReactNode {
  const project = useProject(work.projectId);
  const session = work.kind === "session" ? work.session : undefined;
  const link: WorkLink = session?.runId ? { to: "/runs/$id", params: { id: session.runId } } : linkTo(work);

  return (
    <li className="flex items-center pr-2 hover:bg-hover">
      <Link {...link} className="flex min-w-0 flex-1 gap-3 py-2.5 pr-2 pl-4 -outline-offset-2">
        <span className="pt-0.75">
          <StateIcon state={work.state} />
        </span>
        <div className="min-w-0 flex-1">
          <p className="flex items-center gap-2 font-medium text-sm">
            <span className="truncate">{work.title}</span>
            {session?.runId && <Badge>Run</Badge>}
            {words && session?.isArchived && <Badge>Archived</Badge>}
          </p>
          {session?.match && <Snippet text={session.match} words={words} />}
          <p className="truncate text-faint text-xs">{[project?.name, ...facts(work)].filter(Boolean).join(" · ")}</p>
        </div>
        <span className="flex shrink-0 items-center gap-3">
          {work.kind === "run" && <DiffStat files={work.run.files} />}
          <Age of={work.updatedAt} isShort className="text-faint text-xs tabular-nums" />
        </span>
      </Link>
      {session && <SessionMenu session={session} />}
    </li>
  );
}

function Snippet({ text, words }: { text: string; words: string }): ReactNode {
  return (
    <p className="wrap-anywhere my-0.5 line-clamp-2 text-muted text-sm">
      {markWords(text, words).map((piece) =>
        piece.isMarked ? (
          <mark key={piece.start} className="rounded-xs bg-accent-soft font-medium text-accent-ink">
            {piece.text}
          </mark>
        ) : (
          piece.text
        ),
      )}
    </p>
  );
}

function facts(work: Work): string[] {
  const usd = work.kind === "run" ? work.run.costUsd : work.session.spend.costUsd;
  const progress = work.kind === "run" ? work.state.label : count(work.session.turns, "turn");
  return usd == null ? [progress] : [progress, cost(usd)];
}
