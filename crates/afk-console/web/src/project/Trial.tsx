// Trying commands on the base, before they are stored.

import { useMutation } from "@tanstack/react-query";
import { FlaskConical, Square } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { api, unwrap } from "../api/client";
import { ApiError, unreachable } from "../api/errors";
import { framesOf } from "../api/stream";
import type { Gate, Proof, Schemas } from "../api/types";
import type { Activity } from "../content/protocol";
import { GateResult } from "../proof/GateResult";
import { GateActivity } from "../run/LiveGate";
import { isGreen, problemOf, resultsOf } from "../run/results";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { ErrorNotice } from "../ui/Notice";

export interface Trial {
  isRunning: boolean;
  activity: Activity | null;
  /** Absent once the commands have been edited, since it says nothing of the new ones. */
  proof: Proof | undefined;
  error: unknown;
  start: () => void;
  stop: () => void;
}

export function useTrial(path: string, gate: Gate): Trial {
  // The hub ends the commands when its caller hangs up.
  const call = useRef<AbortController>(null);
  useEffect(() => () => call.current?.abort(), []);
  const [activity, setActivity] = useState<Activity | null>(null);
  const trying = useMutation({
    mutationFn: async (body: Gate) => {
      call.current = new AbortController();
      setActivity(null);
      const request = { params: { query: { path } }, body, signal: call.current.signal, parseAs: "stream" } as const;
      for await (const frame of framesOf<Schemas["TrialFrame"]>(await unwrap(api.POST("/project/trial", request)))) {
        if (frame.type === "activity") setActivity(frame.activity);
        else if (frame.type === "proof") return frame.proof;
        else if (frame.type === "problem") throw new ApiError(frame.problem.code, frame.problem.error);
      }
      throw unreachable();
    },
    meta: { showsError: true },
  });
  const isCurrent = JSON.stringify(trying.variables) === JSON.stringify(gate);
  return {
    isRunning: trying.isPending,
    activity,
    proof: isCurrent ? trying.data : undefined,
    error: isCurrent ? trying.error : null,
    start: () => trying.mutate(gate),
    stop: () => {
      trying.reset();
      call.current?.abort();
    },
  };
}

export function TrialButton({ trial: { isRunning, start, stop } }: { trial: Trial }): ReactNode {
  return (
    <Button icon={isRunning ? Square : FlaskConical} onClick={isRunning ? stop : start}>
      {isRunning ? "Stop trying" : "Try on the base"}
    </Button>
  );
}

export function TrialResult({
  trial: { isRunning, activity, proof, error },
  branch,
}: {
  trial: Trial;
  branch: string;
}): ReactNode {
  if (isRunning) return <GateActivity id="trial" activity={activity} otherwise={`Checking out ${branch}`} />;
  if (!proof) return <ErrorNotice error={error} />;
  const lacksChecks = !isGreen(proof) && !resultsOf(proof).some(problemOf);
  const verdict = lacksChecks ? <Badge tone="warn">No checks</Badge> : undefined;
  return (
    <section aria-label="Trial" aria-live="polite">
      <GateResult title={`On ${branch}`} proof={proof} verdict={verdict} opensFailure />
    </section>
  );
}
