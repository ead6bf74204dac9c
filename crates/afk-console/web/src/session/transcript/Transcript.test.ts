// However a log is split into pages and live events, it folds to the same rows.

import { expect, test } from "vitest";
import { seeded } from "../../content/seeded";
import { Transcript } from "./Transcript";

const call = (id) => ({ type: "tool_call", id, name: "bash", arguments: "{}" });
const reply = (...blocks) => ({ type: "reply", blocks, stop: "finished" });
const result = (id, output) => ({ type: "tool_result", call: id, output, isError: false });
const retry = (error) => ({ type: "retry", attempt: 1, of: 8, delayMs: 500, error });
const numbered = (events) => events.map((event, index) => ({ ...event, session: "s", seq: index + 1 }));
const slots = (transcript) => Array.from({ length: transcript.length }, (_, index) => transcript.at(index));
/** Joined rows keep the key of whichever was loaded first. */
const comparable = (slot) => (["retry", "stage"].includes(slot.row.kind) ? slot.row : slot);

function folded(events) {
  const transcript = new Transcript();
  for (const event of events) {
    transcript.append(event);
  }
  return transcript;
}

test("any split gives the same transcript", () => {
  for (let seed = 1; seed <= 300; seed++) {
    const dice = seeded(seed);
    // So few ids that they are used again, as some providers do.
    const id = () => dice.pick(["a", "b", "c"]);
    const makers = [
      () => ({ type: "user_message", text: "go" }),
      () => reply({ type: "text", text: "words" }, call(id())),
      () => reply(call("a"), call("b")),
      () => result(id(), `output ${dice.below(1000)}`),
      () => ({ type: "answered", call: id(), answer: { kind: dice.pick(["allow", "deny", "dismiss"]) } }),
      () => ({ type: "turn_ended", end: { state: "stopped" } }),
      () => retry(`error ${dice.below(1000)}`),
      () => ({ type: "snapshotted" }),
      () => ({ type: "stage_began", label: "Review", role: "reviewer" }),
    ];
    const events = numbered(Array.from({ length: dice.below(60) }, () => dice.pick(makers)()));

    const split = new Transcript();
    let oldest = dice.below(events.length + 1);
    let newest = oldest;
    while (oldest > 0 || newest < events.length) {
      if (newest < events.length && dice.below(2)) {
        split.append(events[newest++]);
      } else {
        const start = Math.max(0, oldest - dice.below(8));
        split.prepend(events.slice(start, oldest));
        oldest = start;
      }
    }
    expect(slots(split).map(comparable), `seed ${seed}`).toEqual(slots(folded(events)).map(comparable));
  }
});

test("retries in a row are one row, with their count and the latest", () => {
  const words = reply({ type: "text", text: "words" });
  const transcript = folded(numbered([retry("a"), retry("b"), { type: "snapshotted" }, retry("c"), words, retry("d")]));
  expect(slots(transcript).map((slot) => slot.row)).toMatchObject([
    { kind: "retry", count: 3, latest: { error: "c" } },
    { kind: "prose" },
    { kind: "retry", count: 1, latest: { error: "d" } },
  ]);
});

test("a call goes on running while later replies come, even empty ones", () => {
  const transcript = folded(numbered([reply(call("a")), reply(), reply(call("b")), result("b", "done")]));
  expect(transcript.running.map((slot) => slot.row.call.id)).toEqual(["a"]);
  expect(transcript.length).toBe(2);
});

test("a call runs until it has a result or is denied", () => {
  const transcript = folded(
    numbered([
      reply(call("a"), call("b"), call("c")),
      result("a", "done"),
      { type: "answered", call: "b", answer: { kind: "deny" } },
      { type: "answered", call: "c", answer: { kind: "allow", scope: "once" } },
    ]),
  );
  expect(transcript.running.map((slot) => slot.row.call.id)).toEqual(["c"]);
  const calls = slots(transcript).filter((slot) => slot.row.kind === "call");
  expect(calls.map((slot) => slot.row.isDenied)).toEqual([false, true, false]);
});
