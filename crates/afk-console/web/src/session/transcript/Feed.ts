// Follows one session: its newest page, then its stream, and older pages on demand.

import { useEffect, useState } from "react";
import { api, unwrap } from "../../api/client";
import { hasCode } from "../../api/errors";
import { openStream } from "../../api/stream";
import type { Schemas, Session } from "../../api/types";
import { type GrowingText, grow, keepGrown, NO_TEXT } from "../../content/blocks";
import type { Activity, SessionEvent, SessionFrame } from "../../content/protocol";
import { createStore } from "../../state/store";
import { Transcript } from "./Transcript";

const FIRST_PAGE = 100;
const OLDER_PAGE = 200;
/** Frames are drawn together, about once for each frame of the screen. */
const BATCH_MS = 12;
const REST_FACTOR = 4;
const RETRY_MS = 2000;
const ENDS_DRAFT = ["reply", "retry", "turn_ended", "taken_up"];

/** Made anew whenever the transcript, which is changed in place, has changed. */
export interface Rows {
  transcript: Transcript;
  /** Which loading of the transcript this is. A rewind starts another. */
  edition: number;
  /** How many rows this change put before the first. */
  addedAtStart: number;
}

/** The reply that is being streamed. */
export interface Draft {
  text: GrowingText;
  reasoning: string;
}

const NO_DRAFT: Draft = { text: NO_TEXT, reasoning: "" };

/** Each store changes at its own pace, so that a delta draws only the draft again. */
export class Feed {
  readonly rows = createStore<Rows | null>(null);
  readonly draft = createStore(NO_DRAFT);
  readonly status = createStore<Session | null>(null);
  readonly activity = createStore<Activity | null>(null);
  /** The last streamed event after which the files may be different. */
  readonly touchedAt = createStore(0);
  readonly error = createStore<unknown>(null);
  readonly isLoadingOlder = createStore(false);

  private readonly id: string;
  private cursor: string | null = null;
  private seq = 0;
  private frames: SessionFrame[] = [];
  private batchMs = BATCH_MS;
  /** Ends all that belongs to the present loading of the transcript. */
  private life = new AbortController();

  constructor(id: string) {
    this.id = id;
  }

  async start(): Promise<void> {
    this.stop();
    this.life = new AbortController();
    const { signal } = this.life;
    try {
      const page = await this.fetchPage(FIRST_PAGE, null);
      signal.throwIfAborted();
      const transcript = new Transcript();
      for (const event of page.items) transcript.append(event);
      this.cursor = page.next ?? null;
      this.seq = page.seq;
      this.error.set(null);
      this.rows.set({ transcript, edition: (this.rows.get()?.edition ?? 0) + 1, addedAtStart: 0 });
      signal.addEventListener("abort", this.follow());
    } catch (error) {
      if (signal.aborted) return;
      this.error.set(error);
      if (hasCode(error, "unreachable")) setTimeout(() => signal.aborted || this.start(), RETRY_MS);
    }
  }

  stop(): void {
    this.life.abort();
    this.frames = [];
  }

  async loadOlder(): Promise<void> {
    const { signal } = this.life;
    if (!this.cursor || this.isLoadingOlder.get() || signal.aborted) return;
    this.isLoadingOlder.set(true);
    try {
      // A page that adds no row moves nothing on screen, so nothing would ask for the next.
      for (let hasGrown = false; this.cursor && !hasGrown;) {
        const page = await this.fetchPage(OLDER_PAGE, this.cursor);
        const rows = this.rows.get();
        if (signal.aborted || !rows) return;
        const { length } = rows.transcript;
        rows.transcript.prepend(page.items);
        const addedAtStart = rows.transcript.length - length;
        hasGrown = addedAtStart > 0;
        this.cursor = page.next ?? null;
        this.error.set(null);
        this.rows.set({ ...rows, addedAtStart });
      }
    } catch (error) {
      if (!signal.aborted) this.error.set(error);
    } finally {
      this.isLoadingOlder.set(false);
    }
  }

  private fetchPage(limit: number, cursor: string | null): Promise<Schemas["Transcript"]> {
    const params = { path: { id: this.id }, query: { limit, cursor: cursor ?? undefined } };
    return unwrap(api.GET("/sessions/{id}/transcript", { params }));
  }

  private follow(): () => void {
    return openStream<SessionFrame>({
      path: () => {
        this.flush();
        return `/sessions/${encodeURIComponent(this.id)}/events?after=${this.seq}`;
      },
      onOpen: () => {
        this.draft.set(NO_DRAFT);
        this.activity.set(null);
      },
      onFrame: (frame) => {
        const last = this.frames.at(-1);
        if (frame.type === "text" && last?.type === "text") last.text += frame.text;
        else if (this.frames.push(frame) === 1) setTimeout(() => this.flush(), this.batchMs);
      },
    });
  }

  private flush(): void {
    const { signal } = this.life;
    const start = performance.now();
    for (const frame of this.frames.splice(0)) {
      if (!signal.aborted) this.take(frame);
    }
    // One huge list or table is a single block, and so is read again whole. Doing that less often keeps the page alive.
    this.batchMs = Math.max(BATCH_MS, REST_FACTOR * (performance.now() - start));
  }

  private take(frame: SessionFrame): void {
    const draft = this.draft.get();
    if (frame.type === "event") this.takeEvent(frame.event);
    else if (frame.type === "status") this.status.set(frame.status);
    else if (frame.type === "activity") this.activity.set(frame.activity);
    else if (frame.type === "text") this.draft.set({ ...draft, text: grow(draft.text, frame.text) });
    else if (frame.type === "reasoning") this.draft.set({ ...draft, reasoning: draft.reasoning + frame.text });
  }

  private takeEvent(event: SessionEvent): void {
    const rows = this.rows.get();
    if (!rows || event.seq <= this.seq) return;
    if (event.type === "rewound" && event.what !== "files") {
      void this.start();
      return;
    }
    this.seq = event.seq;
    if (event.type === "reply") keepGrown(this.draft.get().text);
    if (ENDS_DRAFT.includes(event.type)) this.draft.set(NO_DRAFT);
    if (event.type === "tool_result") this.touchedAt.set(event.seq);
    rows.transcript.append({ ...event, session: this.id });
    this.rows.set({ ...rows, addedAtStart: 0 });
  }
}

/** A component keeps its first feed, so it must be keyed by `id`. */
export function useFeed(id: string): Feed {
  const [feed] = useState(() => new Feed(id));
  useEffect(() => {
    void feed.start();
    return () => feed.stop();
  }, [feed]);
  return feed;
}
