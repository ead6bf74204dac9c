// Highlighting for components: plain text at first, and colour once the grammar has arrived.

import { type ReactNode, useEffect } from "react";
import { createStore, useStore } from "../state/store";
import type { Highlight, Piece } from "./highlighter";
import { type LanguageName, languageOf } from "./languages";
import "./content.css";

/** Lines are coloured this many at a time, which fits in a frame. */
export const HIGHLIGHTED_LINES = 100;

const loaded = createStore<Partial<Record<LanguageName, Highlight>>>({});
const asked = new Set<LanguageName>();

/** `hint` is a code fence's label or a file's path. */
export function useHighlight(hint: string | null | undefined): Highlight | undefined {
  const language = languageOf(hint);
  const highlights = useStore(loaded);
  useEffect(() => {
    if (language && !asked.has(language)) void load(language);
  }, [language]);
  return language ? highlights[language] : undefined;
}

async function load(language: LanguageName): Promise<void> {
  asked.add(language);
  try {
    const highlight = await (await import("./highlighter")).loadHighlight(language);
    loaded.set({ ...loaded.get(), [language]: highlight });
  } catch {
    // Out of reach of the hub, code stays plain, and the next listing asks again.
    asked.delete(language);
  }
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
