// Splits code into lines of coloured pieces. This module and its grammars load only when there is code to show.

import type { Root } from "hast";
import { createLowlight } from "lowlight";
import { LANGUAGES, type LanguageName } from "./languages";

export interface Piece {
  readonly text: string;
  readonly className: string | undefined;
}

export type Highlight = (code: string) => Piece[][];

/** Longer code is minified or generated, and would hold up the page. It stays plain. */
const LONGEST = 20_000;

const lowlight = createLowlight();

export async function loadHighlight(language: LanguageName): Promise<Highlight> {
  lowlight.register(language, (await LANGUAGES[language].load()).default);
  return (code) => {
    const lines: Piece[][] = [[]];
    const tree = code.length > LONGEST ? null : lowlight.highlight(language, code);
    collect(tree?.children ?? [{ type: "text", value: code }], undefined, lines);
    return lines;
  };
}

function collect(nodes: Root["children"], className: string | undefined, lines: Piece[][]): void {
  for (const node of nodes) {
    if (node.type === "element") {
      collect(node.children, [node.properties.className].flat().join(" "), lines);
    } else if (node.type === "text") {
      const [first = "", ...others] = node.value.split("\n");
      lines.at(-1)?.push({ text: first, className });
      for (const text of others) {
        lines.push([{ text, className }]);
      }
    }
  }
}
