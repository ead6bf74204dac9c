// When the stream connects again.

import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { openStream } from "./stream";

vi.mock("./pageKey", () => ({ pageKey: { get: () => "key" } }));

let sockets: Socket[] = [];

class Socket {
  onmessage?: (message: { data: string }) => void;
  onclose?: () => void;
  close = vi.fn();

  constructor(readonly url: string) {
    sockets.push(this);
  }
}

beforeEach(() => {
  sockets = [];
  vi.useFakeTimers();
  vi.stubGlobal("WebSocket", Socket);
  vi.stubGlobal("location", { origin: "https://afk.test" });
  vi.stubGlobal("window", new EventTarget());
  vi.stubGlobal("document", new EventTarget());
});

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllGlobals();
});

test("a socket that goes silent is replaced, from where it had got to", () => {
  let seq = 0;
  openStream<{ type: string; seq: number }>({
    path: () => `/events?after=${seq}`,
    onFrame: (frame) => {
      seq = frame.seq;
    },
  });
  sockets[0].onmessage?.({ data: '{"type":"event","seq":7}' });
  vi.advanceTimersByTime(30_000);
  sockets[0].onmessage?.({ data: '{"type":"ping"}' });
  vi.advanceTimersByTime(30_000);
  expect(sockets).toHaveLength(1);

  vi.advanceTimersByTime(11_000);
  expect(sockets[0].close).toHaveBeenCalled();
  expect(sockets[1].url).toBe("wss://afk.test/api/v1/events?after=7");
});

test("coming online skips the wait, and an ended stream stays ended", () => {
  const end = openStream({ path: () => "/events", onFrame: vi.fn() });
  sockets[0].onclose?.();
  window.dispatchEvent(new Event("online"));
  expect(sockets).toHaveLength(2);

  sockets[1].onclose?.();
  end();
  window.dispatchEvent(new Event("online"));
  vi.runAllTimers();
  expect(sockets).toHaveLength(2);
});
