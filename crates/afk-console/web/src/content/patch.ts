// Reads git's patches and bare unified hunks into files, hunks and numbered lines.

export interface DiffLine {
  readonly kind: "added" | "removed" | "kept";
  readonly text: string;
  /** Its number in the new file, or for a removed line in the old one. */
  readonly number: number;
}

export interface Hunk {
  /** What git names as the enclosing function, if anything. */
  readonly heading: string;
  readonly lines: DiffLine[];
}

export interface FilePatch {
  path: string;
  /** What happened besides a change of lines. */
  note: string | null;
  readonly hunks: Hunk[];
}

const HUNK_HEADER = /^@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@ ?(.*)/;
const NOTES: [start: string, note: string][] = [
  ["new file", "new"],
  ["deleted file", "deleted"],
  ["new mode", "mode changed"],
  ["Binary files", "binary"],
  ["GIT binary patch", "binary"],
];
const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

export function parseHunks(text: string): Hunk[] {
  const hunks: Hunk[] = [];
  let [oldNumber, newNumber] = [0, 0];
  for (const line of text.split("\n")) {
    const header = HUNK_HEADER.exec(line);
    const lines = hunks.at(-1)?.lines;
    const content = line.slice(1).replace(/\r$/, "");
    if (header) {
      [oldNumber, newNumber] = [Number(header[1]), Number(header[2])];
      hunks.push({ heading: header[3] ?? "", lines: [] });
    } else if (line.startsWith("+")) {
      lines?.push({ kind: "added", text: content, number: newNumber++ });
    } else if (line.startsWith("-")) {
      lines?.push({ kind: "removed", text: content, number: oldNumber++ });
    } else if (line.startsWith(" ")) {
      lines?.push({ kind: "kept", text: content, number: newNumber++ });
      oldNumber++;
    }
  }
  return hunks;
}

/** A file that occurs twice comes back once, with the hunks of both. */
export function parsePatch(patch: string): FilePatch[] {
  const files = new Map<string, FilePatch>();
  for (const section of `\n${patch}`.split("\ndiff --git ").slice(1)) {
    const file = parseFile(section);
    const earlier = files.get(file.path);
    files.set(file.path, earlier ? { ...earlier, hunks: [...earlier.hunks, ...file.hunks] } : file);
  }
  return [...files.values()];
}

function parseFile(section: string): FilePatch {
  const firstHunk = section.indexOf("\n@@ ");
  const [names = "", ...header] = (firstHunk < 0 ? section : section.slice(0, firstHunk)).split("\n");
  // Both names are the same unless the header says otherwise, so the second half is one of them, spaces and all.
  const path = unquote(names.slice(Math.ceil(names.length / 2))).slice("b/".length);
  const file: FilePatch = { path, note: null, hunks: firstHunk < 0 ? [] : parseHunks(section.slice(firstHunk)) };
  for (const line of header) {
    file.note = NOTES.find(([start]) => line.startsWith(start))?.[1] ?? file.note;
    if (line.startsWith("rename from ")) {
      file.note = `was ${unquote(line.slice("rename from ".length))}`;
    } else if (line.startsWith("rename to ")) {
      file.path = unquote(line.slice("rename to ".length));
    }
  }
  return file;
}

/** Git writes an unusual name as a C string, with the bytes of its UTF-8 in octal. */
function unquote(name: string): string {
  if (!name.startsWith('"')) return name;
  return name.slice(1, -1).replace(/(?:\\[0-7]{3})+|\\(.)/g, (octals: string, letter?: string): string => {
    if (letter) return ESCAPES[letter] ?? letter;
    const bytes = octals.split("\\").slice(1);
    return new TextDecoder().decode(Uint8Array.from(bytes, (byte) => Number.parseInt(byte, 8)));
  });
}
