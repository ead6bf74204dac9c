// Highlighting for components: plain text at first, and colour once the grammar has arrived.

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { Highlight, Piece } from "./highlighter";
import { languageOf } from "./languages";
import "./content.css";

/** Longer code would hold up a frame, and stays plain. */
export const MOST_HIGHLIGHTED = 40_000;

/** `hint` is a code fence's label or a file's path. */
export function useHighlight(hint: string | null | undefined): Highlight | null {
  const language = languageOf(hint);
  const grammar = useQuery({
    queryKey: ["grammar", language],
    queryFn: async () => language && (await import("./highlighter")).loadHighlight(language),
    staleTime: "static",
    gcTime: Number.POSITIVE_INFINITY,
  });
  return grammar.data ?? null;
}

export function Coloured({ pieces }: { pieces: readonly Piece[] }): ReactNode {
  return pieces.map(({ text, className }, index) =>
    className ? (
      <span key={index} className={className}>
        {text}
      </span>
    ) : (
      text
    ),
  );
}
