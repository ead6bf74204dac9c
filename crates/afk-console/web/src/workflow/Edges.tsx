// The lines and arrows of a flow's graph.

import { clsx } from "clsx";
import type { ReactNode } from "react";
import type { WorkflowOutline } from "../api/types";
import { wasTaken } from "./course";
import { type Arc, GAP, type Layout, NODE_HEIGHT, type PlacedNode, type PlacedWay } from "./layout";

const LANE_WIDTH = 14;
const WIDEST_GUTTER = 84;
const BEND = 5;
/** Under the middle of a node's icon. */
const STEM = 17;
const STEM_WIDTH = 32;

interface Line {
  path: string;
  isTaken: boolean;
}

export function rem(length: number): string {
  return `${length / 16}rem`;
}

export function gutterOf({ lanes }: Layout): number {
  return Math.min(lanes * LANE_WIDTH, WIDEST_GUTTER);
}

export function Edges({ layout, outline }: { layout: Layout; outline: WorkflowOutline }): ReactNode {
  const gutter = gutterOf(layout);
  const stems = layout.nodes.flatMap((placed) =>
    placed.ways.map((way) => ({ path: stemPath(placed, way), isTaken: wasTaken(outline, placed.node, way.way) })),
  );
  const arcs = layout.arcs.map((arc) => ({
    path: arcPath(arc, ((arc.lane + 1) * gutter) / layout.lanes),
    isTaken: wasTaken(outline, arc.node, arc.way),
  }));
  return (
    <>
      <Lines lines={stems} width={STEM_WIDTH} height={layout.height} className="left-0" />
      {gutter > 0 && <Lines lines={arcs} width={gutter} height={layout.height} className="right-0" />}
    </>
  );
}

function stemPath({ top }: PlacedNode, { shape, y }: PlacedWay): string {
  if (shape === "side") return "";
  if (shape === "down") return `M${STEM} ${y} v${GAP - 1} m-3.5 -4 l3.5 4 l3.5 -4`;
  return `M${STEM} ${top + NODE_HEIGHT} V${y - BEND} q0 ${BEND} ${BEND} ${BEND} H${STEM_WIDTH}`;
}

function arcPath({ from, to }: Arc, x: number): string {
  const bend = Math.sign(to - from) * BEND;
  const out = `M-0.5 ${from} H${x - BEND} Q${x} ${from} ${x} ${from + bend}`;
  return `${out} V${to - bend} Q${x} ${to} ${x - BEND} ${to} H1 m4 -3.5 l-4 3.5 l4 3.5`;
}

interface LinesProps {
  lines: Line[];
  width: number;
  height: number;
  className: string;
}

/** Those that were taken lie on top. Half a pixel aside, a line is as sharp as a border. */
function Lines({ lines, width, height, className }: LinesProps): ReactNode {
  const pathOf = (isTaken: boolean): string =>
    lines.flatMap((line) => (line.isTaken === isTaken ? line.path : [])).join(" ");
  return (
    <svg
      aria-hidden="true"
      viewBox={`-0.5 -0.5 ${width} ${height}`}
      strokeLinejoin="round"
      className={clsx("absolute top-0 overflow-visible fill-none", className)}
      style={{ width: rem(width), height: rem(height) }}
    >
      <path d={pathOf(false)} className="stroke-faint/50" />
      <path d={pathOf(true)} className="stroke-accent-ink" />
    </svg>
  );
}
