// The parts of a proof of work that stand round the gate. Each is left out if it has nothing to say.

import type { ReactNode } from "react";
import { useShortPath } from "../api/queries";
import type { Probe, ProofOfWork, Run } from "../api/types";
import { engineName } from "../models/runtimes";
import { RunLink } from "../run/RunLink";
import { isGreen } from "../run/results";
import { hasHadAgent, isHandedIn, SourceText } from "../run/SourceText";
import { Fields, type Labelled } from "../session/menus/Parts";
import { cost, count, dateTime, duration, shortHash, tokens } from "../text/format";
import { destination } from "../text/states";
import { Badge, DiffStat } from "../ui/Badge";
import { stopOf } from "../workflow/course";
import { Findings } from "./Findings";
import { GateResult } from "./GateResult";
import { Remark, Section } from "./Section";

interface WorkProps {
  work: ProofOfWork;
}

export function Change({ run }: { run: Run }): ReactNode {
  if (!run.message || !run.candidate) return null;
  const [subject, ...body] = run.message.trim().split("\n");
  const why = unwrapped(body.filter((line) => line !== `Afk-Run: ${run.runId}`).join("\n"));
  return (
    <Section title="The change">
      <div className="wrap-anywhere space-y-1.5 text-sm">
        <p>{subject}</p>
        {why && <p className="whitespace-pre-wrap text-muted">{why}</p>}
        {run.source.kind !== "task" && (
          <Remark>
            This change <SourceText source={run.source} />.
          </Remark>
        )}
      </div>
      <Fields
        fields={[
          ...(isHandedIn(run) || run.task === subject
            ? []
            : [["Asked for", <Clamped key="task" text={run.task} />] as const]),
          ["Commit", `${shortHash(run.candidate)}, on ${shortHash(run.base)} of ${destination(run)}`],
          [
            "Size",
            <>
              {count(run.files.length, "file")} <DiffStat files={run.files} />
            </>,
          ],
        ]}
      />
    </Section>
  );
}

/** The transcript has all of it. */
function Clamped({ text }: { text: string }): ReactNode {
  return <span className="line-clamp-4">{text}</span>;
}

/** Git's line breaks within a sentence look ragged in a narrower pane. */
function unwrapped(message: string): string {
  return message.trim().replace(/(?<=\S)\n(?=[a-z])/g, " ");
}

export function WorkflowFacts({ run: { workflow, stopReason, sessionKey, artifacts } }: { run: Run }): ReactNode {
  if (!workflow) return null;
  const fields: Labelled[] = [["Name", workflow.name]];
  if (stopReason) fields.push(["Outcome", stopOf(workflow, stopReason).label]);
  if (sessionKey) fields.push(["Session", sessionKey]);
  if (artifacts) fields.push(["Artifacts", <Folder key="artifacts" path={artifacts} />]);
  return (
    <Section title="The workflow">
      <Fields fields={fields} />
    </Section>
  );
}

function Folder({ path }: { path: string }): ReactNode {
  return <code className="text-xs">{useShortPath()(path)}</code>;
}

export function Decisions({ work: { findings, approval } }: WorkProps): ReactNode {
  if (findings.length === 0 && !approval) return null;
  return (
    <Section title="For a person">
      <Findings findings={findings} isApproved={approval !== null} />
      {approval && (
        <p className="wrap-anywhere text-muted text-sm">
          Approved by {approval.by} on {dateTime(approval.at)}, as {shortHash(approval.commit)}.
        </p>
      )}
    </Section>
  );
}

export function BaseTests({ probe }: { probe: Probe | null }): ReactNode {
  if (!probe) return null;
  return (
    <Section title="The base's versions of changed tests">
      <Remark>{isGreen(probe.proof) ? "They still pass." : "They fail with the change."}</Remark>
      <Subjects probe={probe} />
      <GateResult title="With the change" proof={probe.proof} />
    </Section>
  );
}

export function NewTests({ probe }: { probe: Probe | null }): ReactNode {
  if (!probe) return null;
  const hasPassed = isGreen(probe.proof);
  const verdict = <Badge tone={hasPassed ? "warn" : "good"}>{hasPassed ? "Passed" : "Failed, as expected"}</Badge>;
  return (
    <Section title="New tests, on the base">
      <Remark>
        {hasPassed ? "They pass there too, so they do not show the change." : "They fail there, as they should."}
      </Remark>
      <Subjects probe={probe} />
      <GateResult title="On the base" proof={probe.proof} verdict={verdict} />
    </Section>
  );
}

function Subjects({ probe }: { probe: Probe }): ReactNode {
  return <p className="wrap-anywhere font-mono text-muted text-xs">{probe.subjects.join(", ")}</p>;
}

export function Landing({ work }: WorkProps): ReactNode {
  if (!work.landing) return null;
  const { from, to, batch, proof } = work.landing;
  const fields: Labelled[] = [["Moved", `${destination(work)} from ${shortHash(from)} to ${shortHash(to)}`]];
  const others = batch.filter((id) => id !== work.runId);
  if (others.length > 0) fields.push(["Together with", <Batch key="batch" ids={others} />]);
  return (
    <Section title="The landing">
      <Fields fields={fields} />
      {proof ? (
        <GateResult title="Landing checks" proof={proof} />
      ) : (
        <Remark>What landed is the very tree that passed the gate.</Remark>
      )}
    </Section>
  );
}

function Batch({ ids }: { ids: string[] }): ReactNode {
  return (
    <ul>
      {ids.map((id) => (
        <li key={id}>
          <RunLink id={id} />
        </li>
      ))}
    </ul>
  );
}

export function Cost({ run }: { run: Run }): ReactNode {
  const { input, output, cacheRead, cacheWrite } = run.usage;
  const model = ["Model", (hasHadAgent(run) && engineName(run)) || "None was used"];
  const spent = [
    ["Cost", cost(run.costUsd)],
    ["Tokens", `${tokens(input + cacheRead + cacheWrite)} in, ${tokens(output)} out`],
    ["Work", `${count(run.steps, "step")} and ${count(run.repairs, "repair")}`],
  ];
  const times = [
    ["Time", duration(run.timeMs)],
    ["Started", dateTime(run.createdAt)],
  ];
  return (
    <Section title="The cost">
      <Fields fields={[model, ...(run.steps > 0 ? spent : []), ...times]} />
    </Section>
  );
}
