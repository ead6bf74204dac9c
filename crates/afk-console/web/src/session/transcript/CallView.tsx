// A tool call: one quiet line, which expands to what came of it.

import { clsx } from "clsx";
import { type ReactNode, useMemo } from "react";
import { CodeBlock } from "../../content/CodeBlock";
import { Hunks } from "../../content/DiffLines";
import { Fold } from "../../content/Fold";
import { LiveOutput, Output, Well } from "../../content/Output";
import type { ToolResult } from "../../content/protocol";
import { useStore } from "../../state/store";
import { DiffStat } from "../../ui/Badge";
import { AttachmentList } from "../attachments";
import { TaskItems } from "../Tasks";
import { summarise } from "./calls";
import type { Feed } from "./Feed";
import type { RowOptions } from "./RowView";
import type { CallRow } from "./rows";

const LONGEST_SUBJECT = 300;
const ALWAYS_FITS = 24;

interface CallViewProps {
  id: string;
  row: CallRow;
  options: RowOptions;
  isRunning: boolean;
  liveFrom?: Feed;
}

export function CallView({ id, row, options, isRunning, liveFrom }: CallViewProps): ReactNode {
  const { call, result, isDenied } = row;
  const { icon: Icon, verb, subject } = useMemo(() => summarise(call, options.workspace), [call, options.workspace]);
  const isBad = isDenied || result?.isError;
  const mayBeCut = subject.length > ALWAYS_FITS || subject.includes("\n");
  const line = (
    <>
      <span className="max-w-3/5 shrink-0 truncate text-muted">{verb}</span>
      {subject && <code className="truncate text-xs">{subject.slice(0, LONGEST_SUBJECT)}</code>}
      {isBad && <span className="text-bad text-xs">{isDenied ? "denied" : "failed"}</span>}
      {!isBad && !result && call.id === options.openCall && <span className="text-warn text-xs">needs you</span>}
      {result?.product && "diff" in result.product && <DiffStat files={[result.product.diff]} />}
    </>
  );
  const icon = <Icon className={clsx("size-3.5", isBad && "text-bad", isRunning && "animate-pulse text-accent-ink")} />;
  return (
    <>
      <Fold id={id} icon={icon} line={line}>
        {call.name === "bash" && (!result || mayBeCut) && <CodeBlock code={subject} language="sh" isWrapped />}
        {result && <Outcome result={result} />}
        {!result && call.name !== "bash" && <Output text={call.arguments} />}
      </Fold>
      {liveFrom && <Arriving feed={liveFrom} />}
    </>
  );
}

function Outcome({ result: { product, output, fullOutput } }: { result: ToolResult }): ReactNode {
  if (product && "diff" in product && product.diff.hunks) {
    return (
      <Well>
        <Hunks path={product.diff.path} text={product.diff.hunks} />
      </Well>
    );
  }
  if (product && "tasks" in product) return <TaskItems tasks={product.tasks} />;
  if (product && "attachment" in product) return <AttachmentList attachments={[product.attachment]} />;
  return <Output text={output} whole={fullOutput} />;
}

function Arriving({ feed }: { feed: Feed }): ReactNode {
  return <LiveOutput text={useStore(feed.activity)?.output} />;
}
