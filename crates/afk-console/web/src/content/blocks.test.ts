// Markdown that arrives in pieces reads the same as the whole, without being read again.

import { expect, test } from "vitest";
import { blocksOf, grow, NO_TEXT } from "./blocks";
import { seeded } from "./seeded";

const LINES = [
  ...["", "", "", "", "Plain words", "Some *stress", "and its end* here", "# Heading", "#hash", "---", "==="],
  ...["- item", "  - inner", "  more of it", "1. first", "2. second", "22", "- [x] done", "> quoted", ">"],
  ...["```", "```ts", "````", "~~~", "  ```", "    indented", "\ttabbed", "| a | b |", "|---|:-:|", "| 1 | 2 |"],
  ...["<div>", "[note]", "[note]: https://example.com", "[^1]: foot", "www.example.com", "trailing  "],
  ...["[words][note]", "> [note]: /quoted", "called[^1]"],
];

const withoutPositions = (blocks) => JSON.stringify(blocks, (key, value) => (key === "position" ? undefined : value));

test("any split into pieces ends as the whole does", () => {
  for (let seed = 1; seed <= 600; seed++) {
    const dice = seeded(seed);
    const source = Array.from({ length: 1 + dice.below(16) }, () => dice.pick(LINES)).join("\n");
    let text = NO_TEXT;
    for (let start = 0; start < source.length;) {
      const end = start + 1 + dice.below(12);
      text = grow(text, source.slice(start, end));
      start = end;
    }
    const streamed = withoutPositions([...text.settled, ...text.open]);
    expect(streamed, `seed ${seed}: ${JSON.stringify(source)}`).toBe(withoutPositions(blocksOf(source)));
  }
}, 60_000);

test("only the end of a long reply is kept for reading again", () => {
  let text = grow(NO_TEXT, "First.\n\nSecond.\n\n");
  const first = text.settled[0];
  for (let count = 0; count < 200; count++) {
    text = grow(text, `Paragraph ${count}.\n\n`);
  }
  expect(text.rest).toBe("Paragraph 199.\n\n");
  expect(text.settled[0]).toBe(first);
});

test("a reference becomes a link to its first definition, wherever that is", () => {
  const [paragraph] = blocksOf("[![logo][B]][a] [none][c]\n\n> [A]: /first\n\n[a]: /second\n[b]: /logo");
  expect(paragraph.children).toMatchObject([
    { type: "link", url: "/first", children: [{ type: "image", url: "/logo", alt: "logo" }] },
    { type: "text", value: " [none][c]" },
  ]);
});

test("a definition that nothing uses is still shown", () => {
  const [paragraph] = blocksOf("[ERROR]: timeout (twice)");
  expect(paragraph.children).toMatchObject([{ value: "[ERROR]: " }, { url: "timeout" }, { value: ' "twice"' }]);
});

test("HTML is text", () => {
  const source = "<script>alert(1)</script>";
  expect(blocksOf(source)).toMatchObject([{ type: "paragraph", children: [{ type: "text", value: source }] }]);
});
