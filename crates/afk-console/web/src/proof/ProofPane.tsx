// A run's proof of work: all that speaks for its change.

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api, unwrap } from "../api/client";
import type { ProofOfWork, Run } from "../api/types";
import type { Activity } from "../content/protocol";
import { hasEnded } from "../run/commands";
import { LiveGate } from "../run/LiveGate";
import type { Progress } from "../run/progress";
import { Loaded } from "../ui/Page";
import { EvidenceList } from "./EvidenceList";
import { GateResult } from "./GateResult";
import { BaseTests, Change, Cost, Decisions, Landing, NewTests } from "./Parts";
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
  const { gate } = work;
  const attempts = progress.milestones.filter((milestone) => milestone.kind === "proof");
  const current = attempts.findLast(({ proof }) => proof.tree === gate?.tree);
  const history = progress.milestones.filter((milestone) => milestone !== current);
  const isChecking = (run.state === "prove" || run.state === "land") && run.active;
  return (
    <>
      <Change run={run} />
      <Section title="The gate">
        {gate && <GateResult key={current?.seq} title="On a clean checkout" proof={gate} opensFailure />}
        {isChecking && <LiveGate run={run} progress={progress} activity={activity} />}
        {!gate && !isChecking && (
          <Remark>
            {run.candidate || hasEnded(run)
              ? "The checks have not run on this change."
              : "The checks run on a clean checkout once the agent has finished."}
          </Remark>
        )}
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
