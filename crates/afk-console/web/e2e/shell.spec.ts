// The keyboard, the sidebar and presence.

import { callApi, expect, expectAccessible, test } from "./fixtures";
import { button } from "./navigation";

test("the console is driven from the keyboard, with keys that can be changed @desktop", async ({ page, world }) => {
  await world.script("Write the notes", [
    { call: "write_file", with: { path: "notes.md", content: "One\nTwo\n" } },
    { say: "Written." },
  ]);
  await callApi(page, "POST", "/sessions", { path: world.repo, message: { text: "Write the notes" } });
  const row = page.getByRole("navigation", { name: "Main" }).getByRole("link", { name: "Write the notes" });
  await expect(row).toContainText("+2−0");

  await page.keyboard.press("ControlOrMeta+k");
  await expect(page.getByRole("option", { name: "Write the notes" })).toBeVisible();
  await expectAccessible(page);
  await page.keyboard.type("shortcuts");
  await page.keyboard.press("Enter");

  const change = page.getByRole("button", { name: "Change Go to Inbox" });
  await change.click();
  await page.keyboard.press("h");
  await expect(page.getByText("Those keys are taken by “Go to Home”.")).toBeVisible();
  await page.keyboard.press("Shift+U");
  await expect(button(page, "Reset Go to Inbox")).toBeVisible();
  await expectAccessible(page);

  await page.reload();
  await expect(change).toContainText("U");
  await page.keyboard.press("Shift+U");
  await expect(page).toHaveURL("/inbox");

  await page.keyboard.press("c");
  await expect(page.getByLabel("Task")).toBeFocused();
  await page.keyboard.type("hi jk");
  await expect(page.getByLabel("Task")).toHaveValue("hi jk");
  await page.keyboard.press("Escape");
  await page.keyboard.press("j");
  await expect(row).toHaveAttribute("aria-current", "page");
});

test("the hub is told when the person has stopped looking, and when they are back @desktop", async ({ page }) => {
  function report(isLooking: boolean) {
    return page.waitForRequest(
      (request) => request.url().endsWith("/presence") && request.postDataJSON().isLooking === isLooking,
    );
  }

  await page.clock.install();
  await Promise.all([report(true), page.reload()]);
  await Promise.all([report(false), page.clock.fastForward("04:00")]);
  await Promise.all([report(true), page.mouse.move(400, 400)]);
});
