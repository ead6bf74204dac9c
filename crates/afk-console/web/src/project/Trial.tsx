// Trying commands on the base, before they are stored.

import { useMutation } from "@tanstack/react-query";
import { FlaskConical, Square } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { api, unwrap } from "../api/client";
import type { Gate, Proof } from "../api/types";
import { GateResult } from "../proof/GateResult";
import { isGreen, problemOf, resultsOf } from "../run/results";
import { Wait } from "../session/transcript/Tail";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { ErrorNotice } from "../ui/Notice";

export interface Trial {
  isRunning: boolean;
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
  const trying = useMutation({
    mutationFn: (body: Gate) => {
      call.current = new AbortController();
      return unwrap(api.POST("/project/trial", { params: { query: { path } }, body, signal: call.current.signal }));
    },
    meta: { showsError: true },
  });
  const isCurrent = JSON.stringify(trying.variables) === JSON.stringify(gate);
  return {
    isRunning: trying.isPending,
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
  trial: { isRunning, proof, error },
  branch,
}: {
  trial: Trial;
  branch: string;
}): ReactNode {
  if (isRunning) return <Wait>{`Running the commands on a clean checkout of ${branch}`}</Wait>;
  if (!proof) return <ErrorNotice error={error} />;
  const lacksChecks = !isGreen(proof) && !resultsOf(proof).some(problemOf);
  const verdict = lacksChecks ? <Badge tone="warn">No checks</Badge> : undefined;
  return (
    <section aria-label="Trial" aria-live="polite">
      <GateResult title={`On ${branch}`} proof={proof} verdict={verdict} opensFailure />
    </section>
  );
}
