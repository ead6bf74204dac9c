// What the gate saw for one tree.

import type { ReactNode } from "react";
import type { Proof } from "../api/types";
import { Checks } from "../run/Checks";
import { isGreen, resultsOf } from "../run/results";
import { shortHash } from "../text/format";
import { Badge } from "../ui/Badge";

interface GateResultProps {
  title: string;
  proof: Proof;
  /** In place of "Passed" or "Failed". */
  verdict?: ReactNode;
  opensFailure?: boolean;
}

export function GateResult({ title, proof, verdict, opensFailure }: GateResultProps): ReactNode {
  const id = `${title}:${proof.tree}`;
  const hasPassed = isGreen(proof);
  return (
    <div className="rounded-lg border px-3 pt-2 pb-1">
      <div className="mb-1 flex items-center gap-2 text-muted text-sm">
        <h3 className="truncate">{title}</h3>
        <span title={proof.tree} className="mr-auto shrink-0 text-faint text-xs">
          {proof.tree && (
            <>
              tree <code>{shortHash(proof.tree)}</code>
            </>
          )}
        </span>
        {verdict ?? <Badge tone={hasPassed ? "good" : "bad"}>{hasPassed ? "Passed" : "Failed"}</Badge>}
      </div>
      <Checks id={id} results={resultsOf(proof)} opensFailure={opensFailure} />
      {proof.retried && (
        <div className="mt-1 border-t pt-2">
          <p className="text-faint text-xs">The gate ran twice. The first time, this failed:</p>
          <Checks id={`${id}:retried`} results={[proof.retried]} />
        </div>
      )}
    </div>
  );
}
