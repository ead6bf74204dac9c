// A listing, highlighted and ready to copy.

import { clsx } from "clsx";
import { type ReactNode, useMemo } from "react";
import { useSettled } from "../state/time";
import { CopyButton } from "../ui/CopyButton";
import { Coloured, MOST_HIGHLIGHTED, useHighlight } from "./Coloured";

const LINE_BREAK = { text: "\n", className: undefined };
const RECOLOUR_MS = 150;

interface CodeBlockProps {
  code: string;
  language?: string | null;
  /** For a command, no part of which may be out of sight. */
  isWrapped?: boolean;
}

export function CodeBlock({ code, language, isWrapped }: CodeBlockProps): ReactNode {
  const highlight = useHighlight(language);
  // While a listing streams in, its new end stays plain, so that each delta does not colour all of it again.
  const settled = useSettled(code, RECOLOUR_MS);
  const start = code.startsWith(settled) ? settled : code;
  const coloured = useMemo(() => {
    if (!highlight || start.length > MOST_HIGHLIGHTED) return start;
    const pieces = highlight(start).flatMap((line) => [LINE_BREAK, ...line]);
    return <Coloured pieces={pieces.slice(1)} />;
  }, [highlight, start]);

  return (
    <div className="prose-block group/code flex rounded-lg border bg-sunken">
      <pre
        // biome-ignore lint/a11y/noNoninteractiveTabindex: long lines are scrolled from the keyboard
        tabIndex={0}
        className={clsx(
          "min-w-0 flex-1 overflow-x-auto rounded-lg px-3.5 py-2.5 text-xs leading-5 [tab-size:4]",
          isWrapped && "wrap-anywhere whitespace-pre-wrap",
        )}
      >
        <code>
          {coloured}
          {code.slice(start.length)}
        </code>
      </pre>
      <CopyButton
        text={code}
        className="m-0.5 pointer-fine:opacity-0 focus-visible:opacity-100 group-hover/code:opacity-100 md:m-2"
      />
    </div>
  );
}
