// A transcript stays true through restarts, other processes and hostile replies.

import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Page } from "@playwright/test";
import { button, holdUntil, openSession, say, transcript } from "./conversation";
import { callApi, expect, test } from "./fixtures";
import type { World } from "./world";

test("each event shows once when the server is killed in mid-reply", async ({ page, world }) => {
  const words = Array.from({ length: 60 }, (_, index) => `word${index}`).join(" ");
  await world.script("Count slowly", [
    { call: "read_file", with: { path: "README.md" } },
    { say: words, pause: 1000 },
  ]);
  await world.script("Once more", [{ say: "Back again." }]);
  await openSession(page, world, "Count slowly");
  await expect(transcript(page)).toContainText("word0");

  // Only the first attempt need last until the kill.
  await world.script("Count slowly", [{ say: "" }, { say: words, pause: 5 }]);
  await world.restart("SIGKILL");
  await expect(transcript(page)).toContainText("word59");
  await expect(transcript(page).getByRole("status")).toHaveCount(0);
  await say(page, "Once more");
  await expect(transcript(page)).toContainText("Back again.");
  await expect(transcript(page).getByRole("status")).toHaveCount(0);

  const live = await transcript(page).innerText();
  for (const text of ["Count slowly", "README.md", "word0", words, "Once more", "Back again."]) {
    expect(live.split(text), text).toHaveLength(2);
  }
  await page.reload();
  await expect(transcript(page)).toHaveText(live, { useInnerText: true });
});

test("a session of afk chat appears live, and can be steered @desktop", async ({ page, world }) => {
  await world.script("From a terminal", [holdUntil("go"), { say: "Finished there." }]);
  await world.script("From the browser", [{ say: "Heard you." }]);
  const options = { env: world.env, cwd: world.repo, stdio: "ignore" } as const;
  const chat = spawn(process.env.AFK_BIN ?? "", ["chat", "From a terminal"], options);
  const exit = once(chat, "exit");
  try {
    await page.getByRole("link", { name: "From a terminal" }).first().click();
    await expect(transcript(page)).toContainText("held here");
    await expect(page.getByText("Open in a terminal")).toBeVisible();
    await say(page, "From the browser", "Queue");
    world.write("go", "");
    await expect(transcript(page)).toContainText(/Finished there\..*From the browser.*Heard you\./s);
    expect(await exit).toEqual([0, null]);
  } finally {
    chat.kill();
  }
});

test("a reply's HTML runs nothing, and its images are not fetched @desktop", async ({ page, world }) => {
  const visits: unknown[] = [];
  const elsewhere = createServer((request, response) => response.end(String(visits.push(request.url))));
  await once(elsewhere.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${(elsewhere.address() as AddressInfo).port}`;
  const html = `<script>window.hasRun = true</script> <img src="${origin}/a" onerror="window.hasRun = true">`;
  const links = `![chart](${origin}/b) [run](javascript:window.hasRun=true) [page](/settings)`;
  try {
    await world.script("Show me", [{ say: `${html}\n\n${links}\n\nThe end.`, pause: 5 }]);
    await openSession(page, world, "Show me <b>this</b>");
    await expect(transcript(page)).toContainText("The end.");
    await expect(transcript(page)).toContainText(html);
    await expect(transcript(page)).toContainText("Show me <b>this</b>");
    await transcript(page).getByText("run", { exact: true }).click();

    await expect(transcript(page).locator("script, img, b, a:not([href^='http://'])")).toHaveCount(0);
    await expect(transcript(page).getByRole("link", { name: "chart" })).toHaveAttribute("href", `${origin}/b`);
    expect(await page.evaluate(() => "hasRun" in window)).toBe(false);
    expect(visits).toEqual([]);
  } finally {
    elsewhere.close();
  }
});

/** Leaves the reader a little above the end of a long transcript, whose older page is held back. */
async function readLongTranscript(page: Page, world: World) {
  const reads = Array.from({ length: 70 }, (_, index) => ({ call: "glob", with: { pattern: `step-${index}.*` } }));
  await world.script("Search a lot", [...reads, { say: "Nothing found." }]);
  await world.script("And now", [{ say: "One.\n\nTwo.\n\nSomething new." }]);
  const id = await openSession(page, world, "Search a lot");
  await expect(transcript(page).getByText("Nothing found.")).toBeInViewport();

  const network = new EventEmitter();
  const release = once(network, "release");
  await page.route(/transcript\?.*cursor/, (route) => release.then(() => route.continue()));
  await page.reload();
  await expect(transcript(page).getByText("Nothing found.")).toBeInViewport();
  await transcript(page).hover();
  await page.mouse.wheel(0, -300);
  await expect(page.getByRole("button", { name: "Latest" })).toBeVisible();
  const row = page.getByRole("button", { name: "Find step-50.*" });
  // The list takes no pointer events until it has come to rest.
  await expect(row).toHaveCSS("pointer-events", "auto");

  async function growAtEnd() {
    const usage = page.getByRole("button", { name: "Context used" });
    const usedBefore = await usage.innerText();
    const message = { text: "And now" };
    await callApi(page, "POST", `/sessions/${id}/actions`, { type: "submit", message, delivery: "now" });
    await expect(usage).not.toHaveText(usedBefore, { useInnerText: true });
    await expect(button(page, "Stop")).toBeHidden();
  }

  async function growAtStart() {
    const height = () => transcript(page).evaluate((list) => list.scrollHeight);
    const ofOnePage = await height();
    network.emit("release");
    await expect.poll(height).toBeGreaterThan(ofOnePage + 500);
  }

  return { row, place: await row.boundingBox(), growAtEnd, growAtStart };
}

test("a long transcript keeps the reader's place as it grows at either end @desktop", async ({ page, world }) => {
  const { row, place, growAtEnd, growAtStart } = await readLongTranscript(page, world);
  await growAtEnd();
  expect(await row.boundingBox()).toEqual(place);
  await growAtStart();
  await expect.poll(() => row.boundingBox()).toEqual(place);

  await transcript(page).press("Home");
  await expect(transcript(page).getByText("Search a lot")).toBeInViewport();
  await page.getByRole("button", { name: "Latest" }).click();
  await expect(transcript(page).getByText("Something new.")).toBeInViewport();
});

test("a row that arrives just after an older page does not move the reader @desktop", async ({ page, world }) => {
  const { row, place, growAtEnd, growAtStart } = await readLongTranscript(page, world);
  // "Just after" lasts until scrolling ends, which a resting finger puts off for as long as the test needs.
  await transcript(page).dispatchEvent("touchstart");
  await growAtStart();
  await expect.poll(() => row.boundingBox()).toEqual(place);
  await growAtEnd();
  await expect(transcript(page).getByText("Something new.")).toBeVisible();
  expect(await row.boundingBox()).toEqual(place);

  await page.mouse.wheel(0, -100);
  await expect.poll(async () => (await row.boundingBox())?.y).toBe((place?.y ?? 0) + 100);
  await page.getByRole("button", { name: "Latest" }).click();
  await expect(transcript(page).getByText("Something new.")).toBeInViewport();
});

test("reference links follow the rules of inline links, and footnotes read as such", async ({ page, world }) => {
  const reply = [
    "See [the guide][Guide], [a trap][bad] and ![a chart][guide].[^1]",
    "More words.",
    "[guide]: https://example.com/guide\n[bad]: javascript:window.hasRun=true",
    "[^1]: Measured *twice*.",
  ];
  await world.script("Cite it", [{ say: reply.join("\n\n"), pause: 5 }]);
  await openSession(page, world, "Cite it");
  await expect(transcript(page).getByRole("note")).toHaveText("1Measured twice.");
  await expect(transcript(page)).toContainText("See the guide, a trap and a chart.");
  await expect(transcript(page).locator("sup")).toHaveText(["1", "1"]);
  await expect(transcript(page).locator("a, img")).toHaveText(["the guide", "a chart"]);
  await expect(transcript(page).locator("a[href='https://example.com/guide'][rel=noreferrer]")).toHaveCount(2);
  await expect(transcript(page)).not.toContainText("[");
});

test("retries in a row are one line, which opens to the latest", async ({ page, world }) => {
  await world.script("Try hard", [{ fail: 503, message: "overloaded" }]);
  await openSession(page, world, "Try hard");
  const line = transcript(page).getByRole("button", { name: /^\d+ retr/ });
  await expect(line).toHaveText(/^[2-9] retries.*overloaded/);
  await world.script("Try hard", [{ say: "Got through." }]);
  await expect(transcript(page)).toContainText("Got through.");
  await expect(transcript(page).getByText("overloaded")).toHaveCount(1);
  await line.click();
  await expect(transcript(page)).toContainText(/Retry [2-9] of \d+ in .*overloaded/);
});
