// The hub's streams: a WebSocket that reconnects by itself, or the answer to one request.

import { API_ROOT } from "./client";
import { pageKey } from "./pageKey";

/** The hub pings every 15 seconds. */
const SILENCE_MS = 40_000;
const FIRST_DELAY_MS = 250;
const LONGEST_DELAY_MS = 5000;

export interface Ping {
  type: "ping";
}

export interface StreamOptions<Frame> {
  /** Asked at each attempt, so that it can name the last event that was seen. */
  path: () => string;
  onFrame: (frame: Exclude<Frame, Ping>) => void;
  onOpen?: () => void;
  /** The connection was lost, or an attempt failed. Another follows. */
  onDrop?: () => void;
}

/** Opens the stream, and returns the function that ends it. */
export function openStream<Frame extends { type: string }>(options: StreamOptions<Frame>): () => void {
  const ended = new AbortController();
  let socket: WebSocket | null = null;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let failures = 0;
  let heardAt = 0;

  function schedule(step: () => void, delayMs: number): void {
    clearTimeout(timer);
    timer = setTimeout(step, delayMs);
  }

  function expectFrame(): void {
    heardAt = Date.now();
    schedule(drop, SILENCE_MS);
  }

  function connect(): void {
    disconnect();
    const url = location.origin.replace(/^http/, "ws") + API_ROOT + options.path();
    const key = pageKey.get();
    socket = new WebSocket(url, key ? ["afk", key] : ["afk"]);
    socket.onopen = () => options.onOpen?.();
    socket.onmessage = receive;
    socket.onclose = drop;
    expectFrame();
  }

  function receive(message: MessageEvent<string>): void {
    failures = 0;
    expectFrame();
    const frame: Frame = JSON.parse(message.data);
    if (frame.type !== "ping") options.onFrame(frame as Exclude<Frame, Ping>);
  }

  function drop(): void {
    disconnect();
    schedule(connect, Math.min(FIRST_DELAY_MS * 2 ** failures, LONGEST_DELAY_MS));
    failures += 1;
    options.onDrop?.();
  }

  function disconnect(): void {
    clearTimeout(timer);
    if (!socket) return;
    socket.onopen = null;
    socket.onmessage = null;
    socket.onclose = null;
    socket.close();
    socket = null;
  }

  // A phone freezes timers while it sleeps, so a socket that looks open may be long dead.
  function wake(): void {
    const isStale = !socket || Date.now() - heardAt > SILENCE_MS;
    if (isStale && !document.hidden) connect();
  }

  window.addEventListener("online", wake, { signal: ended.signal });
  document.addEventListener("visibilitychange", wake, { signal: ended.signal });
  connect();

  return () => {
    ended.abort();
    disconnect();
  };
}

/** The hub puts each frame on one `data:` line. */
export async function* framesOf<Frame>(body: ReadableStream<BufferSource> | null): AsyncGenerator<Frame> {
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let read = await reader?.read(); read && !read.done; read = await reader?.read()) {
    const lines = (rest + read.value).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) if (line.startsWith("data: ")) yield JSON.parse(line.slice("data: ".length));
  }
}
