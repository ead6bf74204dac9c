// Turns references into the links and images that they stand for, so that one set of rules holds for all.

import type { Definition, Nodes, Paragraph, Root, RootContent } from "mdast";

/** Changes `tree` in place, and says whether it defines any link or footnote. */
export function resolveReferences(tree: Root): boolean {
  const nodes = descendants(tree);
  const definitions = new Map<string, Definition>();
  for (const node of nodes) {
    if (node.type === "definition" && !definitions.has(node.identifier)) definitions.set(node.identifier, node);
  }
  if (definitions.size === 0) return nodes.some((node) => node.type === "footnoteDefinition");

  const references = nodes.filter((node) => node.type === "linkReference" || node.type === "imageReference");
  const used = new Set(references.map(({ identifier }) => definitions.get(identifier)));

  function resolved(node: RootContent): RootContent[] {
    if (node.type === "definition") return used.has(node) ? [] : [spelledOut(node)];
    if (node.type !== "linkReference" && node.type !== "imageReference") return [node];
    const url = definitions.get(node.identifier)?.url ?? "";
    if (node.type === "imageReference") return [{ type: "image", url, alt: node.alt }];
    return [{ type: "link", url, children: node.children }];
  }

  // Children first, since a link may hold an image.
  for (const node of nodes.reverse()) {
    if ("children" in node) Object.assign(node, { children: node.children.flatMap(resolved) });
  }
  return true;
}

/** Markdown hides a definition that nothing refers to, but `[ERROR]: timeout` is one, and so is a list of sources. */
function spelledOut({ label, url, title }: Definition): Paragraph {
  return {
    type: "paragraph",
    children: [
      { type: "text", value: `[${label}]: ` },
      { type: "link", url, children: [{ type: "text", value: url }] },
      { type: "text", value: title ? ` "${title}"` : "" },
    ],
  };
}

/** In the order of the text, `node` first. */
function descendants(node: Nodes, found: Nodes[] = []): Nodes[] {
  found.push(node);
  if ("children" in node) for (const child of node.children) descendants(child, found);
  return found;
}
