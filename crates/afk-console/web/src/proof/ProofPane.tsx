// A run's proof of work: all that speaks for its change.

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api, unwrap } from "../api/client";
import type { ProofOfWork, Run } from "../api/types";
import type { Activity } from "../content/protocol";
import { hasEnded, isInPlace } from "../run/commands";
import { LiveGate } from "../run/LiveGate";
import type { Progress } from "../run/progress";
import { resultsOf } from "../run/results";
import { Loaded } from "../ui/Page";
import { EvidenceList } from "./EvidenceList";
import { GateResult } from "./GateResult";
import { BaseTests, Change, Cost, Decisions, Landing, NewTests, WorkflowFacts } from "./Parts";
import { Remark, Section } from "./Section";

interface ProofPaneProps {
  run: Run;
  progress: Progress;
  activity: Activity | null;
}

export function ProofPane(props: ProofPaneProps): ReactNode {
  const { runId: id, seq } = props.run;
  const proof = useQuery({
    queryKey: ["run", id, "proof", seq],
    queryFn: () => unwrap(api.GET("/runs/{id}/proof", { params: { path: { id } } })),
    placeholderData: keepPreviousData,
  });
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it is scrolled from the keyboard
    <div tabIndex={0} className="pb-safe min-h-0 flex-1 divide-y overflow-y-auto -outline-offset-2">
      <Loaded query={proof} what="the proof">
        {(work) => <Sections {...props} work={work} />}
      </Loaded>
    </div>
  );
}

function Sections({ run, progress, activity, work }: ProofPaneProps & { work: ProofOfWork }): ReactNode {
  // Checks in place prove no tree, and may find none to run.
  const gate = work.gate && resultsOf(work.gate).length > 0 ? work.gate : null;
  const attempts = progress.milestones.filter((milestone) => milestone.kind === "proof");
  const current = attempts.findLast(({ proof }) => proof.tree === gate?.tree);
  const history = progress.milestones.filter((milestone) => milestone !== current);
  const isChecking = (run.state === "prove" || run.state === "land") && run.active;
  return (
    <>
      <Change run={run} />
      <WorkflowFacts run={run} />
      <Section title={isInPlace(run) ? "The checks" : "The gate"}>
        {gate && (
          <GateResult
            key={current?.seq}
            title={isInPlace(run) ? "In your folder" : "On a clean checkout"}
            proof={gate}
            opensFailure
          />
        )}
        {isChecking && <LiveGate run={run} progress={progress} activity={activity} />}
        {!gate && !isChecking && <Remark>{whyUnproven(run)}</Remark>}
      </Section>
      {gate && gate.evidence.length > 0 && (
        <Section title="Evidence">
          <EvidenceList files={gate.evidence} />
        </Section>
      )}
      <Decisions work={work} />
      <BaseTests probe={work.baseTests} />
      <NewTests probe={work.newTests} />
      <Landing work={work} />
      {history.length > 0 && (
        <Section title="On the way">
          {history.map((milestone) =>
            milestone.kind === "remark" ? (
              <Remark key={milestone.seq}>{milestone.text}</Remark>
            ) : (
              <GateResult
                key={milestone.seq}
                title={`Attempt ${attempts.indexOf(milestone) + 1}`}
                proof={milestone.proof}
              />
            ),
          )}
        </Section>
      )}
      <Cost run={run} />
    </>
  );
}

function whyUnproven(run: Run): string {
  if (run.state === "completed") return "The project has no checks, so none were run.";
  if (run.candidate || hasEnded(run)) return "The checks have not run on this change.";
  return isInPlace(run)
    ? "Any checks run in your folder once the workflow has finished."
    : "The checks run on a clean checkout once the agent has finished.";
}
