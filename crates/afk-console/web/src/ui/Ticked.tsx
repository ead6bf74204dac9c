// The hub's words, with what they put in backticks shown as code.

import type { ReactNode } from "react";

export function Ticked({ text }: { text: string }): ReactNode {
  return text.split(/`([^`\n]+)`/).map((piece, index) =>
    index % 2 === 0 ? (
      piece
    ) : (
      <code key={index} className="rounded-sm bg-hover px-1 text-[0.92em]">
        {piece}
      </code>
    ),
  );
}
