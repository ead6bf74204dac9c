// Markdown as React elements. No HTML is ever made from it, and nothing that it names is fetched.

import { Image as ImageIcon, Square, SquareCheck } from "lucide-react";
import type { ListItem, RootContent, Table } from "mdast";
import { createElement, memo, type ReactNode } from "react";
import { blocksOf } from "./blocks";
import { CodeBlock } from "./CodeBlock";
import "./content.css";

/** Deeper than anything written in earnest, and far from the end of the stack. */
const DEEPEST = 24;
const TAGS = { paragraph: "p", blockquote: "blockquote", emphasis: "em", strong: "strong", delete: "del" };
const ALIGNMENTS = { left: "text-left", center: "text-center", right: "text-right" };

export function Markdown({ text }: { text: string }): ReactNode {
  return (
    <div className="prose">
      <Nodes nodes={blocksOf(text)} />
    </div>
  );
}

export const Nodes = memo(function Nodes(props: { nodes: readonly RootContent[]; depth?: number }): ReactNode {
  const { nodes, depth = 0 } = props;
  return depth > DEEPEST ? "…" : nodes.map((node, index) => <Node key={index} node={node} depth={depth} />);
});

const Node = memo(function Node({ node, depth }: { node: RootContent; depth: number }): ReactNode {
  const children = "children" in node && <Nodes nodes={node.children} depth={depth + 1} />;
  switch (node.type) {
    case "paragraph":
    case "blockquote":
    case "emphasis":
    case "strong":
    case "delete":
      return createElement(TAGS[node.type], null, children);
    case "heading":
      // The page has the only h1.
      return createElement(`h${Math.min(node.depth + 1, 6)}`, null, children);
    case "list":
      return node.ordered ? <ol start={node.start ?? 1}>{children}</ol> : <ul>{children}</ul>;
    case "listItem":
      return <Item item={node}>{children}</Item>;
    case "link":
      return <WebLink url={node.url}>{children}</WebLink>;
    case "image":
      return (
        <WebLink url={node.url}>
          <ImageIcon className="mr-1 inline size-3.5 align-[-0.125em]" />
          {node.alt || "image"}
        </WebLink>
      );
    case "footnoteReference":
      return <sup className="px-px text-muted">{node.label}</sup>;
    case "footnoteDefinition":
      return (
        <div role="note" className="prose-block flex items-baseline gap-1.5 text-muted text-sm">
          <sup className="max-w-1/3 shrink-0 leading-none">{node.label}</sup>
          <div className="min-w-0">{children}</div>
        </div>
      );
    case "inlineCode":
      return <code>{node.value}</code>;
    case "code":
      return <CodeBlock code={node.value} language={node.lang} />;
    case "table":
      return <Grid table={node} depth={depth + 1} />;
    case "break":
      return <br />;
    case "thematicBreak":
      return <hr />;
    default:
      return "value" in node ? node.value : children;
  }
});

function WebLink({ url, children }: { url: string; children: ReactNode }): ReactNode {
  if (!/^https?:\/\//i.test(url)) return <span title={url}>{children}</span>;
  return (
    <a href={url} title={url} target="_blank" rel="noreferrer" className="link">
      {children}
    </a>
  );
}

function Item({ item, children }: { item: ListItem; children: ReactNode }): ReactNode {
  if (item.checked == null) return <li>{children}</li>;
  const Box = item.checked ? SquareCheck : Square;
  return (
    <li className="-ml-[1.5em] flex gap-2">
      <Box role="img" aria-label={item.checked ? "Done" : "To do"} className="mt-[0.3em] text-faint" />
      <div className="min-w-0">{children}</div>
    </li>
  );
}

function Grid({ table, depth }: { table: Table; depth: number }): ReactNode {
  const [head, ...body] = table.children.map((row, rowIndex) => {
    const cells = row.children.map((cell, column) =>
      createElement(
        rowIndex === 0 ? "th" : "td",
        { key: column, className: ALIGNMENTS[table.align?.[column] ?? "left"] },
        <Nodes nodes={cell.children} depth={depth} />,
      ),
    );
    return <tr key={rowIndex}>{cells}</tr>;
  });
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a wide table is scrolled from the keyboard
    <div tabIndex={0} className="prose-block overflow-x-auto rounded-lg border">
      <table className="w-full text-sm">
        <thead className="bg-sunken">{head}</thead>
        <tbody className="*:border-t">{body}</tbody>
      </table>
    </div>
  );
}
