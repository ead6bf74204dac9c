// A command's output as a terminal would have left it.

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the sequences to be removed
const ESCAPE_SEQUENCE = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\))/g;

export function asPrinted(output: string): string {
  const lines = output.replace(ESCAPE_SEQUENCE, "").trimEnd().split("\n");
  // A progress bar writes its line again and again.
  return lines.map((line) => line.split("\r").findLast((part) => part !== "") ?? "").join("\n");
}
