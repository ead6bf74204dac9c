// Any flow gets a drawing in which ways to different nodes never run together.

import { expect, test } from "vitest";
import { seeded } from "../content/seeded";
import { layOut } from "./layout";

const next = (node, route = null) => ({ route, edge: { kind: "next", node } });
const ask = (node, route = null) => ({ route, edge: { kind: "ask", node } });
const stop = (route = null) => ({ route, edge: { kind: "stop", reason: "done" } });
const node = (id, ...ways) => ({ id, ways });

test("a chain runs down from the start, routes get rows, and a loop goes round them", () => {
  const nodes = [
    node("apply", next("review")),
    node("judge", stop("good"), next("apply", "fix"), ask("apply", "unclear")),
    node("review", next("judge")),
    node("build", next("review")),
  ];
  const layout = layOut({ nodes, start: "build" });
  expect(layout.nodes.map((placed) => [placed.node.id, ...placed.ways.map(({ shape }) => shape)])).toEqual([
    ["build", "down"],
    ["review", "down"],
    ["judge", "row", "row", "row"],
    ["apply", "side"],
  ]);
  expect(layout.arcs.map((arc) => [arc.way.edge.node, arc.lane, arc.to < arc.from ? "back" : "on"])).toEqual([
    ["apply", 0, "on"],
    ["apply", 0, "on"],
    ["review", 1, "back"],
  ]);
});

test("a program has nothing to draw", () => {
  expect(layOut({ nodes: [], start: null })).toEqual({ nodes: [], arcs: [], lanes: 0, height: 0 });
});

test("every node is placed once, and a lane holds one target at each height", () => {
  for (let seed = 1; seed <= 200; seed++) {
    const dice = seeded(seed);
    const ids = Array.from({ length: 1 + dice.below(9) }, (_, index) => `n${index}`);
    const way = (route) => dice.pick([next, ask])(dice.pick(ids), route);
    const nodes = ids.map((id) => (dice.below(2) ? node(id, way(null)) : node(id, way("a"), stop("b"), way("c"))));
    const { nodes: placed, arcs, height } = layOut({ nodes, start: dice.pick(ids) });

    expect(placed.map((each) => each.node.id).toSorted()).toEqual(ids);
    for (const a of arcs) {
      expect(a.from).not.toBe(a.to);
      expect(Math.max(a.from, a.to)).toBeLessThan(height);
      for (const b of arcs.filter(({ lane, to }) => lane === a.lane && to !== a.to)) {
        const isApart =
          Math.max(a.from, a.to) < Math.min(b.from, b.to) || Math.max(b.from, b.to) < Math.min(a.from, a.to);
        expect(isApart, `seed ${seed}`).toBe(true);
      }
    }
  }
});
