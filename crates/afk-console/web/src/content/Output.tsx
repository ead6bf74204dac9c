// What a command printed: its end while it runs, and afterwards all of it on demand.

import { useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { type ReactNode, useMemo } from "react";
import { fetchBlob } from "../api/files";
import { Button } from "../ui/Button";
import { ErrorNotice } from "../ui/Notice";
import { asPrinted } from "./terminal";

const TEXT = "wrap-anywhere whitespace-pre-wrap font-mono text-muted text-xs leading-5 [tab-size:4]";
const LIVE_LINES = 8;

/** A frame for something long, which scrolls by itself. */
export function Well({ className, children }: { className?: string; children: ReactNode }): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it is scrolled from the keyboard
    <div tabIndex={0} className={clsx("max-h-96 overflow-y-auto rounded-lg border", className)}>
      {children}
    </div>
  );
}

interface OutputProps {
  text: string;
  /** The blob that holds more, if `text` was cut. */
  whole?: string | null;
}

export function Output({ text, whole }: OutputProps): ReactNode {
  const more = useQuery({
    queryKey: ["output", whole],
    queryFn: async () => (whole ? (await fetchBlob(whole)).text() : null),
    enabled: false,
  });
  const shown = more.data ?? text;
  const printed = useMemo(() => asPrinted(shown), [shown]);
  return (
    <div className="space-y-1.5">
      <Well className="bg-sunken px-3 py-2">
        <pre className={TEXT}>{printed || "No output."}</pre>
      </Well>
      <ErrorNotice error={more.error} />
      {whole && !more.data && (
        <Button size="sm" isBusy={more.isFetching} onClick={() => more.refetch()}>
          Show the full output
        </Button>
      )}
    </div>
  );
}

export function LiveOutput({ text }: { text: string | null | undefined }): ReactNode {
  const end = asPrinted(text ?? "")
    .split("\n")
    .slice(-LIVE_LINES)
    .join("\n");
  if (!end) return null;
  return (
    <div className="my-1 ml-6 rounded-lg border bg-sunken px-3 py-2">
      <pre className={clsx(TEXT, "flex max-h-40 flex-col justify-end overflow-hidden")}>{end}</pre>
    </div>
  );
}
