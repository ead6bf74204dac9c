// Why a run waits or how it ended, with what a person can do about it.

import { CircleCheck, CirclePause, CircleSlash, CircleX, MessageCircleQuestion, Play, Rocket } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Run, RunCommand } from "../api/types";
import { Markdown } from "../content/Markdown";
import { Card, CardButtons, ReplyForm } from "../session/Card";
import { runTopic } from "../session/replies";
import { cost, count, firstLine, sentence } from "../text/format";
import { runState } from "../text/states";
import { DiffStat } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Ticked } from "../ui/Ticked";
import { canResume, hasEnded, RESUME, useBranching, useRunCommand } from "./commands";
import { shortCommit } from "./ProofPane";
import { CancelDialog, ResumeDialog } from "./RunDialogs";

/** Nothing while the run is at work. */
export function RunCard({ run }: { run: Run }): ReactNode {
  if (run.state === "waiting_for_you") return <Question run={run} />;
  if (run.state === "awaiting_approval") return <Approval key={run.candidate} run={run} />;
  if (canResume(run) || run.state === "cancelled") return <Stopped run={run} />;
  if (!run.commit) return null;
  const title = run.state === "proven" ? `Proven, on the branch ${run.branch}` : `Shipped to ${run.target}`;
  return (
    <Card icon={CircleCheck} tone="good" title={`${title} as ${shortCommit(run.commit)}`}>
      <Summary run={run} />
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
    <Card icon={Rocket} title={`Proven, and ready for ${run.target}`} footer={footer}>
      <Summary run={run} />
      {run.reason && (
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
        <span>{count(passed.length, "check")} passed</span>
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
  const resuming = useRunCommand(run.runId);
  const branching = useBranching(run.runId);
  const look = run.state === "failed" || run.state === "cancelled" ? ENDINGS[run.state] : { icon: CirclePause };
  const footer = (canResume(run) || run.candidate) && (
    <CardButtons>
      {canResume(run) && (
        <>
          <Button variant="primary" icon={Play} isBusy={resuming.isPending} onClick={() => resuming.mutate(RESUME)}>
            Resume
          </Button>
          <Button onClick={() => setDialog("resume")}>Resume with…</Button>
        </>
      )}
      {run.candidate && (
        <Button isBusy={branching.isPending} onClick={() => branching.mutate()}>
          Take as a branch
        </Button>
      )}
      {!hasEnded(run) && <Button onClick={() => setDialog("cancel")}>Cancel the run</Button>}
    </CardButtons>
  );
  return (
    <>
      <Card {...look} title={runState(run).label} footer={footer}>
        <p className="whitespace-pre-wrap text-muted text-sm">
          <Ticked text={sentence(run.reason ?? "afk stopped in the middle of this run. The work so far is kept")} />
        </p>
      </Card>
      {dialog === "resume" && <ResumeDialog run={run} onClose={() => setDialog(null)} />}
      {dialog === "cancel" && <CancelDialog run={run} onClose={() => setDialog(null)} />}
    </>
  );
}
