// The run that a /ship began, in its session's transcript.

import { Link } from "@tanstack/react-router";
import { Rocket } from "lucide-react";
import type { ReactNode } from "react";
import { Wait } from "../session/transcript/Tail";
import { destination } from "../text/states";
import { ErrorNotice } from "../ui/Notice";
import { Checks } from "./Checks";
import { LiveGate } from "./LiveGate";
import { RunCard } from "./RunCard";
import { resultsOf } from "./results";
import { Stages } from "./Stages";
import { useRunFeed } from "./useRunFeed";

export function InlineRun({ id }: { id: string }): ReactNode {
  const { run, progress, activity, error } = useRunFeed(id);
  if (!run) return <ErrorNotice error={error} />;
  const proof = progress.milestones.findLast((milestone) => milestone.kind === "proof");
  return (
    <div className="space-y-2 py-2">
      <div className="space-y-2.5 rounded-xl border px-3.5 py-3">
        <p className="flex items-center gap-2 font-medium text-sm">
          <Rocket className="text-faint" />
          <span className="min-w-0 flex-1 truncate">Ship to {destination(run)}</span>
          <Link to="/runs/$id" params={{ id }} className="link font-normal text-xs">
            Open the run
          </Link>
        </p>
        <Stages run={run} progress={progress} />
        <div className="-mb-1 empty:hidden">
          {proof && run.state !== "prove" && (
            <Checks id={`${id}:${proof.seq}`} results={resultsOf(proof.proof)} opensFailure />
          )}
          {run.state === "build" && run.active && <Wait>An agent is repairing the change</Wait>}
          <LiveGate run={run} progress={progress} activity={activity} />
        </div>
      </div>
      <RunCard run={run} />
    </div>
  );
}
