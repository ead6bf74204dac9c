// What the line itself is doing, or waiting for. While the agent builds, its transcript says.

import type { ReactNode } from "react";
import type { Run } from "../api/types";
import { LiveOutput } from "../content/Output";
import type { Activity } from "../content/protocol";
import { Wait } from "../session/transcript/Tail";
import { sentence } from "../text/format";
import { Notice } from "../ui/Notice";
import { Ticked } from "../ui/Ticked";
import { Checks } from "./Checks";
import { isInPlace } from "./commands";
import type { Progress } from "./progress";
import { RunLink } from "./RunLink";

const WAITS: Partial<Record<Run["state"], string>> = {
  queued: "Starting",
  workstation: "Making a checkout",
  prove: "Proving on a clean checkout",
  land: "In the merge queue",
};

const WAITS_IN_PLACE: typeof WAITS = { queued: "Starting", workstation: "Starting", prove: "Running the checks" };

interface LiveGateProps {
  run: Run;
  progress: Progress;
  activity: Activity | null;
}

export function LiveGate({ run, progress, activity }: LiveGateProps): ReactNode {
  if (run.interrupted) return null;
  if (run.state === "queued" && progress.after) {
    return (
      <Notice className="my-2">
        It starts when <RunLink id={progress.after} /> has ended.
      </Notice>
    );
  }
  const reason = (run.state === "queued" || run.state === "base_moved") && run.reason;
  const stage = (isInPlace(run) ? WAITS_IN_PLACE : WAITS)[run.state];
  // A workflow can run the checks between two turns.
  const isChecking = run.active && activity?.check;
  if (!stage && !reason && !isChecking) return null;
  return (
    <div>
      {reason && (
        <Notice className="my-2">
          {/* It can start with the name of a branch, which keeps its case. */}
          <Ticked text={run.state === "queued" ? sentence(reason) : `${reason}.`} />
        </Notice>
      )}
      <GateActivity id={`live${run.seq}`} activity={activity} otherwise={reason ? undefined : stage} />
    </div>
  );
}

interface GateActivityProps {
  id: string;
  activity: Activity | null;
  /** What is waited for while no command runs. */
  otherwise: string | undefined;
}

export function GateActivity({ id, activity, otherwise }: GateActivityProps): ReactNode {
  const doing = activity?.waiting ? `Waiting for ${activity.waiting}` : activity?.check && `Running ${activity.check}`;
  const label = doing || otherwise;
  return (
    <div>
      {activity?.purpose && <p className="wrap-anywhere py-1 text-muted text-sm">{sentence(activity.purpose)}</p>}
      <Checks id={id} results={activity?.checks ?? []} />
      {label && <Wait key={label}>{label}</Wait>}
      {activity?.check && <LiveOutput text={activity.output} />}
    </div>
  );
}
