// Markdown as a list of blocks, read whole or a piece at a time.

import type { RootContent } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { gfm } from "micromark-extension-gfm";
import { resolveReferences } from "./references";

const LEFT_AS_TEXT = ["htmlFlow", "htmlText"];
const SYNTAX = {
  extensions: [gfm({ singleTilde: false }), { disable: { null: LEFT_AS_TEXT } }],
  mdastExtensions: [gfmFromMarkdown()],
};
const OPENING_FENCE = /^(`{3,}|~{3,})([\w+#-]*)\n/;
const TEXTS_KEPT = 200;

/** Least recently used first. */
const known = new Map<string, readonly RootContent[]>();

/** A row that scrolls back into view, or a reply that was just streamed, is not read again. */
export function blocksOf(source: string): readonly RootContent[] {
  const blocks = known.get(source) ?? parse(source).blocks;
  keep(source, blocks);
  return blocks;
}

export function keepGrown({ source, settled, open }: GrowingText): void {
  keep(source, [...settled, ...open]);
}

function keep(source: string, blocks: readonly RootContent[]): void {
  known.delete(source);
  known.set(source, blocks);
  const [oldest = ""] = known.keys();
  if (known.size > TEXTS_KEPT) known.delete(oldest);
}

function parse(source: string): { blocks: RootContent[]; hasDefinitions: boolean } {
  try {
    const tree = fromMarkdown(source, SYNTAX);
    const hasDefinitions = resolveReferences(tree);
    return { blocks: tree.children, hasDefinitions };
  } catch {
    // The parser recurses, so thousands of nested quotes overflow its stack.
    return { blocks: [{ type: "paragraph", children: [{ type: "text", value: source }] }], hasDefinitions: false };
  }
}

/** Markdown that is still arriving. Only `rest` is read again when more comes. */
export interface GrowingText {
  readonly source: string;
  readonly settled: readonly RootContent[];
  readonly open: readonly RootContent[];
  readonly rest: string;
}

export const NO_TEXT: GrowingText = { source: "", settled: [], open: [], rest: "" };

export function grow(text: GrowingText, more: string): GrowingText {
  const [source, rest] = [text.source + more, text.rest + more];
  const code = unclosedCode(rest);
  if (code) return { source, settled: text.settled, open: [code], rest };
  const { blocks, hasDefinitions } = parse(rest);
  // A definition bears on blocks before it and after it, so none of them can settle.
  if (hasDefinitions)
    return { source, settled: [], open: rest === source ? blocks : parse(source).blocks, rest: source };
  const firstOpen = blocks.findLastIndex((block) => beginsAfresh(block, rest));
  if (firstOpen < 1) return { source, settled: text.settled, open: blocks, rest };
  return {
    source,
    settled: [...text.settled, ...blocks.slice(0, firstOpen)],
    open: blocks.slice(firstOpen),
    rest: rest.slice(blocks[firstOpen]?.position?.start.offset),
  };
}

/** Until its first line is whole, a block may yet turn out to be part of the one before: `2` can become `2. Next`. */
function beginsAfresh(block: RootContent, source: string): boolean {
  const { offset, column } = block.position?.start ?? {};
  if (offset === undefined || column !== 1) return false;
  if (block.type === "code") return OPENING_FENCE.test(source.slice(offset));
  return source.endsWith("\n\n", offset) && source.includes("\n", offset);
}

/** A listing is the one block that often runs to thousands of lines, and it needs no parser until it closes. */
function unclosedCode(source: string): RootContent | null {
  const [opening, fence, language] = OPENING_FENCE.exec(source) ?? [];
  if (!opening || !fence || source.includes(fence, opening.length)) return null;
  return { type: "code", lang: language || null, meta: null, value: source.slice(opening.length).replace(/\n$/, "") };
}
