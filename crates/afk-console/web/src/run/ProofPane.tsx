// A run's proof of work: what the gate saw each time, the commit, and the cost.

import type { ReactNode } from "react";
import type { Run } from "../api/types";
import { describeExit } from "../content/exit";
import type { Activity } from "../content/protocol";
import { Fields } from "../session/menus/Parts";
import { cost, count, dateTime, duration, tokens } from "../text/format";
import { Badge } from "../ui/Badge";
import { Checks, LiveGate } from "./Checks";
import type { Milestone, Progress } from "./progress";

interface ProofPaneProps {
  run: Run;
  progress: Progress;
  activity: Activity | null;
}

export function ProofPane({ run, progress: { milestones }, activity }: ProofPaneProps): ReactNode {
  const proofs = milestones.filter((milestone) => milestone.kind === "proof");
  const isProving = run.state === "prove" && run.active;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it is scrolled from the keyboard
    <div tabIndex={0} className="pb-safe min-h-0 flex-1 divide-y overflow-y-auto -outline-offset-2">
      <Section title="Gate">
        {proofs.length === 0 && !isProving && (
          <p className="text-faint text-sm">The checks run on a clean checkout once the agent has finished.</p>
        )}
        {milestones.map((milestone) =>
          milestone.kind === "remark" ? (
            <p key={milestone.seq} className="wrap-anywhere text-faint text-sm">
              {milestone.text}
            </p>
          ) : (
            <Attempt
              key={milestone.seq}
              proof={milestone}
              number={proofs.indexOf(milestone) + 1}
              isLast={milestone === proofs.at(-1)}
            />
          ),
        )}
        {isProving && <LiveGate run={run} activity={activity} />}
      </Section>
      {run.message && (
        <Section title="Commit message">
          <p className="wrap-anywhere whitespace-pre-wrap text-muted text-sm">{unwrapped(run.message)}</p>
        </Section>
      )}
      <Section title="Run">
        <Fields fields={factsOf(run)} />
      </Section>
    </div>
  );
}

/** Git's line breaks within a sentence look ragged in a narrower pane. */
function unwrapped(message: string): string {
  return message.trim().replace(/(?<=\S)\n(?=[a-z])/g, " ");
}

function Section({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <section className="space-y-3 p-4">
      <h2 className="font-medium text-sm">{title}</h2>
      {children}
    </section>
  );
}

interface AttemptProps {
  proof: Extract<Milestone, { kind: "proof" }>;
  number: number;
  isLast: boolean;
}

function Attempt({ proof, number, isLast }: AttemptProps): ReactNode {
  const hasFailed = proof.results.some((result) => describeExit(result.exit) !== null);
  return (
    <div className="rounded-lg border px-3 pt-2 pb-1">
      <h3 className="mb-1 flex items-center justify-between text-muted text-sm">
        Attempt {number} <Badge tone={hasFailed ? "bad" : "good"}>{hasFailed ? "Failed" : "Passed"}</Badge>
      </h3>
      <Checks id={`proof${proof.seq}`} results={proof.results} opensFailure={isLast} />
    </div>
  );
}

function factsOf(run: Run): string[][] {
  const { input, output, cacheRead, cacheWrite } = run.usage;
  return [
    ["Onto", `${run.target}, from ${shortCommit(run.base)}`],
    ["Model", run.model],
    ["Cost", cost(run.costUsd)],
    ["Tokens", `${tokens(input + cacheRead + cacheWrite)} in, ${tokens(output)} out`],
    ["Work", `${count(run.steps, "step")} and ${count(run.repairs, "repair")} in ${duration(run.timeMs)}`],
    ["Started", dateTime(run.createdAt)],
  ];
}

export function shortCommit(commit: string): string {
  return commit.slice(0, 7);
}
