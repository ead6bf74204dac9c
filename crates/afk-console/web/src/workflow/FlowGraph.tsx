// A flow as a graph, with the way that a run has taken through it. It is a list too, for those who hear it.

import { clsx } from "clsx";
import { Circle, CircleStop, Lock, MessageCircleQuestion } from "lucide-react";
import type { ReactNode } from "react";
import type { Run, WorkflowNode, WorkflowOutline, WorkflowWay } from "../api/types";
import { engineName } from "../models/runtimes";
import { count } from "../text/format";
import { DONE, runState, STATE_TONES } from "../text/states";
import { StateIcon, TONE_BACKGROUND } from "../ui/Badge";
import { positionOf, stopOf, visitsTo, wasTaken } from "./course";
import { Edges, gutterOf, rem } from "./Edges";
import { layOut, NODE_HEIGHT, type PlacedNode, ROW_HEIGHT } from "./layout";

interface GraphProps {
  run: Run;
  outline: WorkflowOutline;
}

export function FlowGraph({ run, outline }: GraphProps): ReactNode {
  const layout = layOut(outline);
  return (
    <div className="relative mx-auto max-w-md" style={{ height: rem(layout.height) }}>
      <Edges layout={layout} outline={outline} />
      <ol aria-label="Nodes" className="relative h-full" style={{ marginRight: rem(gutterOf(layout)) }}>
        {layout.nodes.map((placed) => (
          <NodeView key={placed.node.id} run={run} outline={outline} placed={placed} />
        ))}
      </ol>
    </div>
  );
}

function reveal(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: "nearest" });
}

function NodeView({ run, outline, placed: { node, top, ways } }: GraphProps & { placed: PlacedNode }): ReactNode {
  const isCurrent = positionOf(run, outline)?.node === node.id;
  const state = runState(run);
  const visits = visitsTo(outline, node);
  return (
    <li
      ref={isCurrent ? reveal : undefined}
      aria-current={isCurrent ? "step" : undefined}
      className="absolute inset-x-0 scroll-my-3"
      style={{ top: rem(top) }}
    >
      <div
        className={clsx(
          "flex items-center gap-2 whitespace-nowrap rounded-lg border px-2.5 text-sm",
          isCurrent ? ["border-line-strong font-medium", TONE_BACKGROUND[STATE_TONES[state.kind]]] : "bg-raised",
        )}
        style={{ height: rem(NODE_HEIGHT) }}
      >
        {visits > 0 ? <StateIcon state={isCurrent ? state : DONE} /> : <Circle className="size-3.5 text-line-strong" />}
        <span title={node.label} className={clsx("max-w-1/2 shrink-0 truncate", visits === 0 && "text-muted")}>
          {node.label}
        </span>
        {visits > 1 && (
          <span role="img" aria-label={count(visits, "visit")} className="font-normal text-muted text-xs tabular-nums">
            ×{visits}
          </span>
        )}
        <Cast run={run} node={node} />
      </div>
      <ul>
        {ways.map(({ way, shape }) => (
          <WayView key={way.route} outline={outline} node={node} way={way} isShown={shape === "row"} />
        ))}
      </ul>
    </li>
  );
}

/** Who plays the node. The role of one that is alone tells nothing. */
export function Cast({ run, node, isAlone }: { run: Run; node: WorkflowNode; isAlone?: boolean }): ReactNode {
  // A role that names a runtime need not get the run's model, which that runtime may be unable to drive.
  const runtime = node.runtime ?? run.runtime;
  const text = [!isAlone && node.role, engineName({ runtime, model: node.model }) ?? node.runtime]
    .filter(Boolean)
    .join(" · ");
  return (
    <span className="ml-auto flex min-w-0 items-center gap-1.5 font-normal text-faint text-xs">
      {node.readonly && (
        <Lock role="img" aria-label="Read-only" className="size-3">
          <title>Read-only</title>
        </Lock>
      )}
      <span title={text} className="truncate">
        {text}
      </span>
    </span>
  );
}

interface WayProps {
  outline: WorkflowOutline;
  node: WorkflowNode;
  way: WorkflowWay;
  /** False if its arrow says all. */
  isShown: boolean;
}

function WayView({ outline, node, way, isShown }: WayProps): ReactNode {
  const { route, edge } = way;
  const isTaken = wasTaken(outline, node, way);
  const stop = edge.kind === "stop" ? stopOf(outline, edge.reason) : null;
  const target = edge.kind === "stop" ? null : outline.nodes.find(({ id }) => id === edge.node);
  const heard = `${target ? ` then ${target.label}` : ""}${isTaken ? " (taken)" : ""}`;
  if (!isShown) return <li className="sr-only">{heard}</li>;

  const line = clsx("min-w-3 border-t", isTaken ? "border-accent-ink" : "border-faint/50");
  return (
    <li
      className={clsx("flex items-center gap-1.5 pl-9 text-xs", isTaken ? "text-accent-ink" : "text-faint")}
      style={{ height: rem(ROW_HEIGHT) }}
    >
      {route && <span className={clsx("truncate", isTaken && "font-medium")}>{route}</span>}
      {route && edge.kind !== "next" && <span className={line} />}
      {edge.kind === "ask" && (
        <span className="flex shrink-0 items-center gap-1">
          <MessageCircleQuestion className="size-3.5" /> asks you
        </span>
      )}
      {stop ? (
        <span
          className={clsx("flex min-w-0 items-center gap-1", isTaken && (stop.successful ? "text-good" : "text-bad"))}
        >
          <CircleStop role="img" aria-label="Stops:" className="size-3.5" />
          <span className="truncate">{stop.label}</span>
        </span>
      ) : (
        <span className={clsx(line, "flex-1")} />
      )}
      <span className="sr-only">{heard}</span>
    </li>
  );
}
