// A press decides only what the person has had time to see.

import type { Locator, Page } from "@playwright/test";
import { button, openSession } from "./conversation";
import { callApi, expect, test } from "./fixtures";
import type { Step } from "./world";

function ask(word: string): Step {
  return { call: "bash", with: { command: `echo ${word}`, outside_sandbox: true } };
}

/** Presses a button, and the same spot again soon after `next` has come true. */
async function pressTwice(page: Page, target: Locator, next: () => Promise<unknown>): Promise<void> {
  await expect(target).toBeEnabled();
  const box = await target.boundingBox();
  if (!box) throw new Error("the button is not shown");
  await target.click();
  await next();
  await page.waitForTimeout(200);
  await page.mouse.click(box.x + box.width / 2, box.y + box.height / 2);
}

test("a second press does not allow the next request", async ({ page, world }) => {
  await world.script("Ask twice", [ask("first"), ask("second"), { say: "Both ran." }]);
  const id = await openSession(page, world, "Ask twice");
  const card = page.getByRole("region", { name: "Command approval" });
  const allow = button(page, "Allow once");
  await pressTwice(page, allow, () => card.getByText("second").first().waitFor());

  await expect(allow).toBeEnabled();
  expect(JSON.stringify((await callApi(page, "GET", `/sessions/${id}`)).request)).toContain("echo second");
  await allow.click();
  await expect(page.getByText("Both ran.")).toBeVisible();
});

test("a card that slides up in the Inbox takes no press", async ({ page, world }) => {
  await page.goto("/inbox");
  const allow = button(page, "Allow once");
  for (const [index, text] of ["Alpha", "Omega"].entries()) {
    await world.script(text, [ask(text), { say: "Done." }]);
    await callApi(page, "POST", "/sessions", { path: world.repo, message: { text } });
    await expect(allow.nth(index)).toBeEnabled();
  }
  await pressTwice(page, allow.first(), () =>
    page.getByRole("article", { name: "Alpha" }).waitFor({ state: "detached" }),
  );

  await expect(allow).toBeEnabled();
  expect((await callApi(page, "GET", "/inbox")).sessions).toHaveLength(1);
});
