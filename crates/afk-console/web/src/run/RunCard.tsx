// Why a run waits or how it ended, with what a person can do about it.

import { Link } from "@tanstack/react-router";
import {
  CircleCheck,
  CirclePause,
  CircleSlash,
  CircleX,
  MessageCircleQuestion,
  MessagesSquare,
  Play,
  Rocket,
  Undo2,
} from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Run, RunCommand } from "../api/types";
import { Markdown } from "../content/Markdown";
import { Findings } from "../proof/Findings";
import { Card, CardButtons, ReplyForm } from "../session/Card";
import { runTopic } from "../session/replies";
import { cost, count, dateTime, firstLine, sentence, shortHash } from "../text/format";
import { destination, runState } from "../text/states";
import { DiffStat } from "../ui/Badge";
import { Button, buttonClass } from "../ui/Button";
import { Ticked } from "../ui/Ticked";
import { canResume, hasEnded, RESUME, useBranching, useRunCommand } from "./commands";
import { RevertDialog } from "./RevertDialog";
import { CancelDialog, ResumeDialog } from "./RunDialogs";
import { isAsking } from "./waits";

/** Nothing while the run is at work. */
export function RunCard({ run }: { run: Run }): ReactNode {
  if (isAsking(run)) return <Question run={run} />;
  if (run.state === "awaiting_approval") return <Approval key={run.candidate} run={run} />;
  if (canResume(run) || run.state === "cancelled") return <Stopped run={run} />;
  if (run.state === "completed") return <Completed run={run} />;
  return run.commit && <Delivered run={run} commit={run.commit} />;
}

function Delivered({ run, commit }: { run: Run; commit: string }): ReactNode {
  const [isReverting, setReverting] = useState(false);
  const isShipped = run.state === "shipped";
  const title = isShipped ? `Shipped to ${destination(run)}` : `Proven, on the branch ${run.branch}`;
  return (
    <>
      <Card icon={CircleCheck} tone="good" title={`${title} as ${shortHash(commit)}`}>
        <div className="flex items-end justify-between gap-3">
          <Summary run={run} />
          {isShipped && (
            <Button size="sm" icon={Undo2} className="-outline-offset-2" onClick={() => setReverting(true)}>
              Revert
            </Button>
          )}
        </div>
      </Card>
      {isReverting && <RevertDialog run={run} onClose={() => setReverting(false)} />}
    </>
  );
}

function Completed({ run }: { run: Run }): ReactNode {
  const title = run.files.length > 0 ? "Completed, with the changes in your folder" : "Completed, with no file changed";
  return (
    <Card icon={CircleCheck} tone="good" title={title}>
      <div className="flex flex-wrap items-end justify-between gap-3">
        <Summary run={run} />
        <Link
          to="/sessions/$id"
          params={{ id: run.sessionId }}
          className={`${buttonClass({ size: "sm" })} -outline-offset-2`}
        >
          <MessagesSquare className="size-3.5" />
          Go on in its session
        </Link>
      </div>
    </Card>
  );
}

interface Words {
  name: string;
  topic: string | null;
  isBusy: boolean;
  onSend: (text: string, onSent: () => void) => void;
}

/** What a `ReplyForm` needs to send its words to the run. */
function useWords(run: Run, commandOf: (text: string) => RunCommand): Words {
  const command = useRunCommand(run.runId);
  // A failure is shown as a toast, and the words stay.
  return {
    name: run.runId,
    topic: runTopic(run),
    isBusy: command.isPending,
    onSend: (text, onSent) => command.mutateAsync(commandOf(text)).then(onSent, () => {}),
  };
}

function Question({ run }: { run: Run }): ReactNode {
  const words = useWords(run, (text) => ({ type: "answer", text }));
  const footer = <ReplyForm {...words} label="Your answer" action="Answer" />;
  return (
    <Card icon={MessageCircleQuestion} title="The agent asks" footer={footer}>
      <Markdown text={run.question ?? ""} />
      {run.state === "parked" && (
        <p className="text-faint text-xs">Parked after 24 hours with no answer. Answering resumes the run.</p>
      )}
    </Card>
  );
}

const FORMS = {
  revise: { label: "What should change?", action: "Send" },
  reject: { label: "Why? (optional)", action: "Reject", isOptional: true },
};

function Approval({ run }: { run: Run }): ReactNode {
  const [form, setForm] = useState<keyof typeof FORMS | null>(null);
  const approval = useRunCommand(run.runId);
  const open = run.findings.filter((finding) => !finding.waiver);
  const words = useWords(run, (text) =>
    form === "revise" ? { type: "revise", text } : { type: "reject", reason: text || null },
  );
  const footer = form ? (
    <ReplyForm {...words} {...FORMS[form]} onCancel={() => setForm(null)} />
  ) : (
    <CardButtons>
      <Button
        variant="primary"
        icon={Rocket}
        isBusy={approval.isPending}
        onClick={() => run.candidate && approval.mutate({ type: "approve", commit: run.candidate })}
      >
        Ship it
      </Button>
      <Button onClick={() => setForm("revise")}>Ask for changes</Button>
      <Button onClick={() => setForm("reject")}>Reject</Button>
    </CardButtons>
  );
  return (
    <Card icon={Rocket} title={`Proven, and ready for ${destination(run)}`} isTall={open.length > 0} footer={footer}>
      <Summary run={run} />
      <Findings findings={open} />
      {open.length === 0 && run.reason && (
        <p className="text-faint text-xs">
          <Ticked text={sentence(run.reason)} />
        </p>
      )}
    </Card>
  );
}

function Summary({ run }: { run: Run }): ReactNode {
  const passed = run.checks.filter((check) => check.passed);
  return (
    <div className="space-y-0.5">
      <p>{firstLine(run.message ?? run.task)}</p>
      <p className="flex flex-wrap items-center gap-x-3 text-faint text-xs">
        <span className="flex gap-1.5">
          {count(run.files.length, "file")} <DiffStat files={run.files} />
        </span>
        <span>{run.checks.length > 0 ? `${count(passed.length, "check")} passed` : "No checks"}</span>
        {run.repairs > 0 && <span>{count(run.repairs, "repair")}</span>}
        {Boolean(run.costUsd) && <span>{cost(run.costUsd)}</span>}
      </p>
    </div>
  );
}

const ENDINGS = {
  failed: { icon: CircleX, tone: "bad" },
  cancelled: { icon: CircleSlash, tone: "neutral" },
} as const;

function Stopped({ run }: { run: Run }): ReactNode {
  const [dialog, setDialog] = useState<"resume" | "cancel" | null>(null);
  const [isRevising, setRevising] = useState(false);
  const words = useWords(run, (text) => ({ type: "revise", text }));
  const resuming = useRunCommand(run.runId);
  const branching = useBranching(run.runId);
  const look = run.state === "failed" || run.state === "cancelled" ? ENDINGS[run.state] : { icon: CirclePause };
  const buttons = (canResume(run) || run.candidate) && (
    <CardButtons>
      {canResume(run) && (
        <>
          <Button variant="primary" icon={Play} isBusy={resuming.isPending} onClick={() => resuming.mutate(RESUME)}>
            Resume
          </Button>
          <Button onClick={() => setDialog("resume")}>Resume with…</Button>
        </>
      )}
      {run.revisable && <Button onClick={() => setRevising(true)}>Ask for changes</Button>}
      {run.candidate && (
        <Button isBusy={branching.isPending} onClick={() => branching.mutate()}>
          Take as a branch
        </Button>
      )}
      {!hasEnded(run) && <Button onClick={() => setDialog("cancel")}>Cancel the run</Button>}
    </CardButtons>
  );
  const form = isRevising && run.revisable && (
    <ReplyForm {...words} {...FORMS.revise} onCancel={() => setRevising(false)} />
  );
  return (
    <>
      <Card {...look} title={runState(run).label} footer={form || buttons}>
        <p className="whitespace-pre-wrap text-muted text-sm">
          <Ticked text={sentence(run.reason ?? "afk stopped in the middle of this run. The work so far is kept")} />
        </p>
        {run.resetsAt && <p className="text-faint text-xs">It goes on by itself on {dateTime(run.resetsAt)}.</p>}
      </Card>
      {dialog === "resume" && <ResumeDialog run={run} onClose={() => setDialog(null)} />}
      {dialog === "cancel" && <CancelDialog run={run} onClose={() => setDialog(null)} />}
    </>
  );
}
