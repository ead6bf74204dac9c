// What speaks for a change, what a person must decide on, and taking a change back.

import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { button, openRun, showPane, write } from "./conversation";
import { callApi, expect, expectAccessible, test } from "./fixtures";

function nodeTests(...cases: [name: string, holds: string][]): string {
  const head = ['const { test } = require("node:test");', 'const assert = require("node:assert");'];
  const tests = cases.map(([name, holds]) => `test("${name}", () => {\n  assert.ok(${holds});\n});`);
  return `${[...head, 'const shop = require("./shop.js");', ...tests].join("\n")}\n`;
}

/** A moment of real WebM, 64 pixels wide, in base64. */
function recordVideo(page: Page): Promise<string> {
  return page.evaluate(async () => {
    const canvas = Object.assign(document.createElement("canvas"), { width: 64, height: 36 });
    const pen = canvas.getContext("2d");
    const recorder = new MediaRecorder(canvas.captureStream(), { mimeType: "video/webm;codecs=vp8" });
    const parts: Blob[] = [];
    recorder.ondataavailable = ({ data }) => parts.push(data);
    recorder.start(50);
    for (let frame = 0; new Blob(parts).size < 1000; frame++) {
      pen?.fillRect(frame % 64, frame % 36, 4, 4);
      await new Promise(requestAnimationFrame);
    }
    await new Promise((resolve) => {
      recorder.onstop = resolve;
      recorder.stop();
    });
    return btoa(String.fromCharCode(...new Uint8Array(await new Blob(parts).arrayBuffer())));
  });
}

test("a change to a T3 path and to the tests is approved with its findings in view", async ({ page, world }) => {
  world.commit({
    "shop.js": "exports.open = true;\nexports.fee = 1;\n",
    "shop.test.js": nodeTests(["opens", "shop.open"], ["takes a fee", "shop.fee > 0"]),
  });
  await world.script("Drop the fee", [
    write("shop.js", "exports.open = true;\nexports.currency = 'EUR';\n"),
    write("shop.test.js", nodeTests(["opens", "shop.open"])),
    write("currency.test.js", nodeTests(["is in euros", "shop.currency === 'EUR'"])),
    write("migrations/<b>1.sql", "ALTER TABLE shop DROP fee;\n"),
    { say: "Drop the fee\n\nNobody has paid it since the shop moved to euros." },
  ]);
  const id = await openRun(page, world, { task: "Drop the fee", checks: ["node --test"] });
  const risky = page.getByRole("list", { name: "Touches T3 paths" });
  await expect(risky).toContainText("migrations/<b>1.sql", { timeout: 45_000 });
  await expectAccessible(page);

  await page.goto("/inbox");
  await expect(risky).toContainText("migrations/<b>1.sql");
  await expect(page.getByRole("list", { name: "Removes tests" })).toContainText("takes a fee");
  await expectAccessible(page);
  expect(world.git("show", "main:shop.js")).toContain("fee");
  await button(page, "Ship it").click();
  await expect(page.getByText("Nothing needs you")).toBeVisible();

  await page.goto(`/runs/${id}`);
  await expect(page.getByRole("heading", { name: /^Shipped to main/ })).toBeVisible();
  await showPane(page, "Proof");
  const part = (name: string) => page.getByRole("region", { name });
  await expect(part("The change")).toContainText("Nobody has paid it");
  await expect(part("The gate")).toContainText("2 passed");
  await expect(part("For a person")).toContainText("Approved by");
  await expect(part("The base's versions of changed tests")).toContainText("They fail with the change.");
  await expect(part("New tests, on the base")).toContainText("They fail there, as they should.");
  await expect(part("The landing")).toContainText(`to ${world.git("rev-parse", "--short=7", "main")}`);
  await expectAccessible(page);
});

test("the proof shows the screenshot and video that a check left, and offers its trace", async ({ page, world }) => {
  const picture = await page.screenshot({ scale: "css" });
  world.commit({
    ".gitignore": "test-results/\n",
    "screen.b64": picture.toString("base64"),
    "video.b64": await recordVideo(page),
  });
  await world.script("Add notes", [write("notes.txt", "notes\n"), { say: "Add notes" }]);
  const folder = "test-results/home";
  const check = `mkdir -p ${folder}; base64 -d <screen.b64 >${folder}/screen.png; printf steps >${folder}/trace.zip`;
  await openRun(page, world, { task: "Add notes", checks: [check, `base64 -d <video.b64 >${folder}/video.webm`] });
  await showPane(page, "Proof");

  const evidence = page.getByRole("region", { name: "Evidence" });
  const image = evidence.getByRole("img", { name: `${folder}/screen.png` });
  await expect(image).toHaveJSProperty("naturalWidth", page.viewportSize()?.width);
  await expect(evidence.locator("video")).toHaveJSProperty("videoWidth", 64);
  await expect(evidence).toContainText("npx playwright show-trace home-trace.zip");
  await expect(page.getByRole("region", { name: "The landing" })).toContainText("the very tree that passed");
  await expectAccessible(page);

  const saving = page.waitForEvent("download");
  await button(page, "Download home-trace.zip").click();
  expect((await saving).suggestedFilename()).toBe("home-trace.zip");
  expect(readFileSync(await (await saving).path(), "utf8")).toBe("steps");
  await image.click();
  await expect(page.getByRole("dialog").getByRole("img")).toBeVisible();
});

test("a shipped change is reverted, with a reason", async ({ page, world }) => {
  world.commit({ "afk-dev.config.json": JSON.stringify({ checks: ["test -f README.md"] }) });
  await world.script("Add notes", [write("notes.txt", "notes\n"), { say: "Add notes" }]);
  await openRun(page, world, { task: "Add notes" });
  await button(page, "Revert").click();
  await page.getByLabel("Reason").fill("They were out of date.");
  await expectAccessible(page);
  expect(world.git("show", "main:notes.txt")).toBe("notes");
  await page.getByRole("dialog").getByRole("button", { name: "Revert" }).click();

  await expect(page.getByRole("heading", { name: 'Revert "Add notes"', level: 1 })).toBeVisible();
  await expect(page.getByRole("heading", { name: /^Shipped to main/ })).toBeVisible();
  await expect(page.getByText("This change reverts Add notes")).toBeVisible();
  expect(world.git("ls-tree", "--name-only", "main")).not.toContain("notes.txt");
  expect(world.git("log", "-1", "--format=%B")).toContain("They were out of date.");
});

test("runs that land together link to each other @desktop", async ({ page, world }) => {
  const ids: string[] = [];
  for (const name of ["alpha", "beta", "gamma"]) {
    await world.script(`Add ${name}`, [write(`${name}.txt`, `${name}\n`), { say: `Add ${name}` }]);
    // Once the branch has moved, the first landing is slow enough for the others to queue behind it.
    const checks = ["test ! -f moved.txt || test -f beta.txt || sleep 5"];
    const run = { path: world.repo, task: `Add ${name}`, checks, review: true };
    ids.push((await callApi(page, "POST", "/runs", run)).runId);
  }
  await page.goto("/inbox");
  await expect(button(page, "Ship it")).toHaveCount(3);
  world.commit({ "moved.txt": "moved\n" });
  for (const id of ids) {
    const { candidate } = await callApi(page, "GET", `/runs/${id}`);
    await callApi(page, "POST", `/runs/${id}/commands`, { type: "approve", commit: candidate });
  }

  await page.goto(`/runs/${ids[2]}`);
  await showPane(page, "Proof");
  const landing = page.getByRole("region", { name: "The landing" });
  await expect(landing.getByRole("heading", { name: "Landing checks" })).toBeVisible({ timeout: 30_000 });
  await expectAccessible(page);
  await landing.getByRole("link", { name: "Add beta" }).click();
  await expect(page.getByRole("heading", { name: "Add beta", level: 1 })).toBeVisible();
});
