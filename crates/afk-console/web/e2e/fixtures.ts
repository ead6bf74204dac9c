// What every browser test starts from: a world, a signed-in page that may log no error, and the accessibility check.

import AxeBuilder from "@axe-core/playwright";
import { test as base, expect, type Page } from "@playwright/test";
import { World } from "./world";

export { expect };

// Chromium logs every refusal, though the console expects some and shows them to the person.
const REFUSAL = /Failed to load resource: the server responded with a status of 4\d\d/;
const LOST_CONNECTION = /net::ERR_|WebSocket connection to/;

export const test = base.extend<{ world: World }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  world: async ({}, use) => {
    const world = await World.create();
    try {
      await world.start();
      await use(world);
    } finally {
      await world.destroy();
    }
  },

  baseURL: ({ world }, use) => use(world.origin),

  page: async ({ page, world }, use) => {
    const errors: string[] = [];
    page.on("pageerror", (error) => errors.push(error.stack ?? error.message));
    // Violations of the content policy are logged as errors too.
    page.on("console", (message) => {
      const text = message.text();
      const isExpected = REFUSAL.test(text) || (world.wasStopped && LOST_CONNECTION.test(text));
      if (message.type() === "error" && !isExpected) errors.push(text);
    });
    await page.goto(world.url);
    await expect(page.getByRole("heading", { name: "Home", level: 1 })).toBeVisible();
    await use(page);
    expect(errors).toEqual([]);
  },
});

/** Calls the API as the page's device, to arrange what a test is not about. */
export async function callApi(page: Page, method: string, path: string, data?: unknown) {
  const key = await page.evaluate(() => JSON.parse(localStorage.getItem("afk.pageKey") ?? '""'));
  const headers = { "Afk-Page-Key": key, Origin: new URL(page.url()).origin };
  const response = await page.request.fetch(`/api/v1${path}`, { method, data, headers });
  expect(response.ok(), `${method} ${path}: ${await response.text()}`).toBe(true);
  return response.status() === 204 ? null : response.json();
}

/** Fails on anything serious that axe finds in the page as it stands, in either theme. */
export async function expectAccessible(page: Page) {
  const dark = new AxeBuilder({ page }).setLegacyMode().withRules("color-contrast");
  const light = new AxeBuilder({ page }).setLegacyMode();
  for (const [colorScheme, axe] of [["dark", dark] as const, ["light", light] as const]) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await axe.analyze();
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    const found = serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
    expect(found, `in the ${colorScheme} theme`).toEqual([]);
  }
}
