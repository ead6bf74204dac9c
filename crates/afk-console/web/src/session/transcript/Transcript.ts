// Events folded into rows. It grows at both ends, at a cost that does not depend on its length.

import type { Chore } from "../../content/protocol";
import { type CallRow, joined, type Row, rowsOf, type TranscriptEvent } from "./rows";

/** A row's lasting place. The row itself is replaced when it changes, so that React can tell. */
export interface Slot<Held extends Row = Row> {
  readonly key: string;
  row: Held;
}

type Outcome = Extract<TranscriptEvent, { type: "tool_result" | "answered" }>;

export class Transcript {
  /** Newest first, so that an older page is added at its end. */
  private readonly older: Slot[] = [];
  private readonly newer: Slot[] = [];
  /** The latest call with each id: some providers use an id more than once. */
  private readonly calls = new Map<string, Slot<CallRow>>();
  /** Outcomes of calls that are on a page not yet loaded. */
  private strays: Outcome[] = [];

  /** This turn's calls that have no outcome yet. Another runtime may reply again before they have. */
  running: readonly Slot<CallRow>[] = [];
  chore: Chore | null = null;
  /** The last turn ended early, and can be continued. */
  isCutShort = false;

  get length(): number {
    return this.older.length + this.newer.length;
  }

  at(index: number): Slot | undefined {
    const offset = index - this.older.length;
    return offset < 0 ? this.older[-offset - 1] : this.newer[offset];
  }

  append(event: TranscriptEvent): void {
    this.track(event);
    for (const [place, row] of rowsOf(event).entries()) {
      this.add(`${event.session}:${event.seq}:${place}`, row);
    }
  }

  /** `events` are oldest first, and end just before the oldest that is held. */
  prepend(events: readonly TranscriptEvent[]): void {
    const page = new Transcript();
    for (const event of events) {
      page.append(event);
    }
    for (const outcome of this.strays) {
      page.settle(outcome);
    }
    this.strays = page.strays;
    const first = this.at(0);
    const across = joined(page.newer.at(-1)?.row, first?.row);
    if (first && across) {
      first.row = across;
      page.newer.pop();
    }
    this.older.push(...page.newer.reverse());
    for (const [id, slot] of page.calls) {
      this.calls.set(id, this.calls.get(id) ?? slot);
    }
  }

  private track(event: TranscriptEvent): void {
    switch (event.type) {
      case "tool_result":
      case "answered":
        this.settle(event);
        break;
      case "reply":
        this.isCutShort = false;
        break;
      case "user_message":
      case "rewound":
      case "forked":
        this.running = [];
        this.isCutShort = false;
        break;
      case "turn_ended":
        this.isCutShort = event.end.state !== "completed" && event.end.state !== "waiting_for_you";
        break;
      case "taken_up":
        this.running = [];
        this.chore = null;
        this.isCutShort = true;
        break;
      case "chore_started":
        this.chore = event.chore;
        break;
      case "chore_ended":
        this.chore = null;
        break;
    }
  }

  private add(key: string, row: Row): void {
    const last = this.at(this.length - 1);
    const both = joined(last?.row, row);
    if (last && both) {
      last.row = both;
      return;
    }
    if (row.kind !== "call") {
      this.newer.push({ key, row });
      return;
    }
    const slot = { key, row };
    this.newer.push(slot);
    this.calls.set(row.call.id, slot);
    this.running = [...this.running.filter((earlier) => earlier.row.call.id !== row.call.id), slot];
  }

  private settle(outcome: Outcome): void {
    const slot = this.calls.get(outcome.call);
    if (!slot) {
      this.strays.push(outcome);
    } else if (outcome.type === "tool_result" || outcome.answer.kind !== "allow") {
      slot.row = outcome.type === "tool_result" ? { ...slot.row, result: outcome } : { ...slot.row, isDenied: true };
      this.running = this.running.filter((running) => running !== slot);
    }
  }
}
