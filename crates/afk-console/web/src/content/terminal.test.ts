// Output loses its colours and its overwritten lines.

import { expect, test } from "vitest";
import { asPrinted } from "./terminal";

test("a progress bar leaves its last state", () => {
  expect(asPrinted("10%\r55%\r\x1b[32m100%\x1b[0m\r\n\ndone\n")).toBe("100%\n\ndone");
});
