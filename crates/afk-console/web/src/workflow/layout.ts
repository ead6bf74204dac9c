// Where a flow's nodes and ways go: one column, with the ways that leap or loop in lanes beside it.

import type { WorkflowNode, WorkflowOutline, WorkflowWay } from "../api/types";

/** All lengths are in sixteenths of a rem. */
export const NODE_HEIGHT = 32;
export const ROW_HEIGHT = 26;
export const GAP = 16;

/** Ways come in above the middle of a node's side, and leave below it. */
const PORT_OFFSET = 5;

export interface PlacedWay {
  way: WorkflowWay;
  /** `down` to the node below, from the node's `side`, or from a labelled `row` under it. */
  shape: "down" | "side" | "row";
  /** The height at which it leaves. */
  y: number;
}

export interface PlacedNode {
  node: WorkflowNode;
  top: number;
  ways: PlacedWay[];
}

/** A way's course through a lane. All that lead to one node share theirs. */
export interface Arc {
  node: WorkflowNode;
  way: WorkflowWay;
  from: number;
  to: number;
  lane: number;
}

export interface Layout {
  nodes: PlacedNode[];
  arcs: Arc[];
  lanes: number;
  height: number;
}

export function layOut({ nodes, start }: Pick<WorkflowOutline, "nodes" | "start">): Layout {
  const ordered = inOrder(nodes, start);
  const placed: PlacedNode[] = [];
  let bottom = -GAP;
  for (const [index, node] of ordered.entries()) {
    const top = bottom + GAP;
    const ways: PlacedWay[] = [];
    bottom = top + NODE_HEIGHT;
    for (const way of node.ways) {
      if (way.route === null && way.edge.kind === "next") {
        const isDown = way.edge.node === ordered[index + 1]?.id;
        ways.push({ way, shape: isDown ? "down" : "side", y: isDown ? bottom : top + NODE_HEIGHT / 2 + PORT_OFFSET });
      } else {
        ways.push({ way, shape: "row", y: bottom + ROW_HEIGHT / 2 });
        bottom += ROW_HEIGHT;
      }
    }
    placed.push({ node, top, ways });
  }
  return { nodes: placed, height: Math.max(bottom, 0), ...inLanes(placed) };
}

function targetOf({ edge }: WorkflowWay): string | null {
  return edge.kind === "stop" ? null : edge.node;
}

/** Depth first from the start, so that a chain stays together. What cannot be reached comes last. */
function inOrder(nodes: WorkflowNode[], start: string | null): WorkflowNode[] {
  const seen = new Set<WorkflowNode>();
  function visit(id: string | null): void {
    const node = nodes.find((each) => each.id === id);
    if (!node || seen.has(node)) return;
    seen.add(node);
    for (const way of node.ways) visit(targetOf(way));
  }
  for (const id of [start, ...nodes.map((node) => node.id)]) visit(id);
  return [...seen];
}

/** Short spans take the inner lanes, so that few lines cross. */
function inLanes(placed: PlacedNode[]): Pick<Layout, "arcs" | "lanes"> {
  const leaving = placed.flatMap(({ node, ways }) =>
    ways.filter(({ shape }) => shape !== "down").map(({ way, y }) => ({ node, way, from: y })),
  );
  const bundles = placed.flatMap(({ node, top }) => {
    const to = top + NODE_HEIGHT / 2 - PORT_OFFSET;
    const arcs = leaving.filter(({ way }) => targetOf(way) === node.id).map((arc) => ({ ...arc, to }));
    const ends = [to, ...arcs.map(({ from }) => from)];
    return arcs.length > 0 ? [{ arcs, low: Math.min(...ends), high: Math.max(...ends) }] : [];
  });

  const lanes: (typeof bundles)[] = [];
  for (const bundle of bundles.toSorted((a, b) => a.high - a.low - (b.high - b.low))) {
    const free = lanes.find((lane) => lane.every(({ low, high }) => high < bundle.low || low > bundle.high));
    if (free) free.push(bundle);
    else lanes.push([bundle]);
  }
  const arcs = lanes.flatMap((held, lane) => held.flatMap((bundle) => bundle.arcs.map((arc) => ({ ...arc, lane }))));
  return { arcs, lanes: lanes.length };
}
