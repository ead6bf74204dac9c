// Patches as git writes them, odd names included.

import { expect, test } from "vitest";
import { parseHunks, parsePatch } from "./patch";

test("lines are numbered on their own side, even if they look like headers", () => {
  const [file] = parsePatch(
    [
      "diff --git a/my notes.sql b/my notes.sql",
      "--- a/my notes.sql\t",
      "+++ b/my notes.sql\t",
      "@@ -7,3 +9,3 @@ select",
      " kept\r",
      "--- a comment",
      "+++ b/not a file",
      " diff --git a/x b/x",
      "\\ No newline at end of file",
    ].join("\n"),
  );
  expect(file.path).toBe("my notes.sql");
  expect(file.hunks).toEqual([
    {
      heading: "select",
      lines: [
        { kind: "kept", text: "kept", number: 9 },
        { kind: "removed", text: "-- a comment", number: 8 },
        { kind: "added", text: "++ b/not a file", number: 10 },
        { kind: "kept", text: "diff --git a/x b/x", number: 11 },
      ],
    },
  ]);
});

test("quoted, renamed, binary and repeated files keep their names", () => {
  const files = parsePatch(
    [
      String.raw`diff --git "a/caf\303\251\t\".png" "b/caf\303\251\t\".png"`,
      "new file mode 100644",
      "Binary files differ",
      "diff --git a/old.ts b/a much longer name.ts",
      "rename from old.ts",
      "rename to a much longer name.ts",
      "diff --git a/twice b/twice\n@@ -1 +1 @@\n-a\n+b",
      "diff --git a/twice b/twice\n@@ -5 +5 @@\n-c\n+d",
    ].join("\n"),
  );
  expect(files.map(({ path, note, hunks }) => [path, note, hunks.length])).toEqual([
    ['café\t".png', "binary", 0],
    ["a much longer name.ts", "was old.ts", 0],
    ["twice", null, 2],
  ]);
});

test("text that is no patch gives nothing", () => {
  expect(parsePatch("")).toEqual([]);
  expect(parseHunks("+ no header")).toEqual([]);
});
