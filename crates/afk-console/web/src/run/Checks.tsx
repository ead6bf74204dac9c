// The gate's commands that have ended, each with its log.

import { clsx } from "clsx";
import { Check, X } from "lucide-react";
import type { ReactNode } from "react";
import { Fold } from "../content/Fold";
import { Output } from "../content/Output";
import type { CheckResult } from "../content/protocol";
import { duration } from "../text/format";
import { describeTests, problemOf } from "./results";

/** A longer one may be cut off on its line, so it is repeated above its log. */
const SHORT_COMMAND = 24;

interface ChecksProps {
  /** Tells these results from those of other attempts. */
  id: string;
  results: readonly CheckResult[];
  opensFailure?: boolean;
}

export function Checks({ id, results, opensFailure }: ChecksProps): ReactNode {
  return results.map((result, index) => {
    const failure = problemOf(result);
    const tests = describeTests(result.tests);
    const Icon = failure ? X : Check;
    const line = (
      <>
        <code className="truncate text-muted text-xs">{result.command}</code>
        {failure && !result.tests?.failed && <span className="text-bad text-xs">{failure}</span>}
        {tests && <span className={clsx("text-xs", result.tests?.failed && "text-bad")}>{tests}</span>}
        <span className="ml-auto text-xs tabular-nums">{duration(result.durationMs)}</span>
      </>
    );
    const icon = (
      <Icon role="img" aria-label={failure ? "Failed" : "Passed"} className={failure ? "text-bad" : "text-good"} />
    );
    const key = `${id}:${index}`;
    return (
      <Fold key={key} id={key} icon={icon} line={line} startsOpen={opensFailure && failure !== null}>
        {result.command.length > SHORT_COMMAND && (
          <code className="wrap-anywhere block whitespace-pre-wrap text-muted text-xs">{result.command}</code>
        )}
        <Output text={result.excerpt} whole={result.log} />
      </Fold>
    );
  });
}
