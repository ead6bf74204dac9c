// A listing, highlighted and ready to copy.

import { clsx } from "clsx";
import { memo, type ReactNode } from "react";
import { CopyButton } from "../ui/CopyButton";
import { Coloured, HIGHLIGHTED_LINES, useHighlight } from "./Coloured";

const LINE_BREAK = { text: "\n", className: undefined };

interface CodeBlockProps {
  code: string;
  language?: string | null;
  /** For a command, no part of which may be out of sight. */
  isWrapped?: boolean;
}

export function CodeBlock({ code, language, isWrapped }: CodeBlockProps): ReactNode {
  const lines = code.split("\n");
  // In stretches, so that a listing which streams in is coloured and laid out again only at its end.
  const stretches = [];
  for (let start = 0; start < lines.length; start += HIGHLIGHTED_LINES) {
    const text = lines.slice(start, start + HIGHLIGHTED_LINES).join("\n");
    stretches.push(<Stretch key={start} text={text} language={language} />);
  }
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
        <code>{stretches}</code>
      </pre>
      <CopyButton
        text={code}
        className="m-0.5 pointer-fine:opacity-0 focus-visible:opacity-100 group-hover/code:opacity-100 md:m-2"
      />
    </div>
  );
}

const Stretch = memo(function Stretch({ text, language }: { text: string; language?: string | null }): ReactNode {
  const lines = useHighlight(language)?.(text);
  const pieces = lines?.flatMap((line) => [...line, LINE_BREAK]);
  return <span className="block">{pieces ? <Coloured pieces={pieces} /> : `${text}\n`}</span>;
});
