// Follows one run. Its log is short, so all of it is streamed.

import { useEffect, useState } from "react";
import { useRun } from "../api/queries";
import { openStream } from "../api/stream";
import type { Run, Schemas } from "../api/types";
import type { Activity } from "../content/protocol";
import { keepForRun, runTopic, useLeftWords } from "../session/replies";
import { advance, NOT_BEGUN, type Progress } from "./progress";

export interface RunFeed {
  run: Run | undefined;
  progress: Progress;
  activity: Activity | null;
  error: unknown;
}

/** A component must be keyed by `id`. */
export function useRunFeed(id: string): RunFeed {
  const fetched = useRun(id);
  const [status, setStatus] = useState<Run>();
  const [progress, setProgress] = useState(NOT_BEGUN);
  const [activity, setActivity] = useState<Activity | null>(null);
  useLeftWords(id, status && runTopic(status), keepForRun);

  useEffect(() => {
    let seq = 0;
    setProgress(NOT_BEGUN);
    return openStream<Schemas["RunFrame"]>({
      path: () => `/runs/${encodeURIComponent(id)}/events?after=${seq}`,
      onOpen: () => setActivity(null),
      onFrame: (frame) => {
        if (frame.type === "status") setStatus(frame.status);
        else if (frame.type === "activity") setActivity(frame.activity);
        else if (frame.type === "event" && frame.event.seq > seq) {
          seq = frame.event.seq;
          setProgress((earlier) => advance(earlier, frame.event));
        }
      },
    });
  }, [id]);

  return { run: status ?? fetched.data, progress, activity, error: fetched.error };
}
