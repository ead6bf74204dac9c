// The gate's commands: those that have ended, and the one that is running.

import { Check, X } from "lucide-react";
import type { ReactNode } from "react";
import type { Run } from "../api/types";
import { describeExit } from "../content/exit";
import { Fold } from "../content/Fold";
import { LiveOutput, Output } from "../content/Output";
import type { Activity, CheckResult } from "../content/protocol";
import { Wait } from "../session/transcript/Tail";
import { duration } from "../text/format";

const WAITS: Partial<Record<Run["state"], string>> = {
  queued: "Waiting for a free slot",
  workstation: "Making a checkout",
  prove: "Proving on a clean checkout",
  land: "Landing",
};

interface ChecksProps {
  /** Tells these results from those of other attempts. */
  id: string;
  results: readonly CheckResult[];
  opensFailure?: boolean;
}

export function Checks({ id, results, opensFailure }: ChecksProps): ReactNode {
  return results.map((result, index) => {
    const failure = describeExit(result.exit);
    const Icon = failure ? X : Check;
    const line = (
      <>
        <code className="truncate text-muted text-xs">{result.command}</code>
        {failure && <span className="text-bad text-xs">{failure}</span>}
        <span className="ml-auto text-xs tabular-nums">{duration(result.durationMs)}</span>
      </>
    );
    const icon = (
      <Icon role="img" aria-label={failure ? "Failed" : "Passed"} className={failure ? "text-bad" : "text-good"} />
    );
    const key = `${id}:${index}`;
    return (
      <Fold key={key} id={key} icon={icon} line={line} startsOpen={opensFailure && failure !== null}>
        <Output text={result.excerpt} whole={result.log} />
      </Fold>
    );
  });
}

/** What the line itself is doing. While the agent builds, its transcript says. */
export function LiveGate({ run, activity }: { run: Run; activity: Activity | null }): ReactNode {
  const stage = run.active && WAITS[run.state];
  if (!stage) return null;
  const label = activity?.waiting ? `Waiting for ${activity.waiting}` : activity?.check && `Running ${activity.check}`;
  return (
    <div>
      <Checks id={`live${run.seq}`} results={activity?.checks ?? []} />
      <Wait key={label}>{label || stage}</Wait>
      {activity?.check && <LiveOutput text={activity.output} />}
    </div>
  );
}
