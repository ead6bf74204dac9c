// Gets about the console as a person does, at either width.

import { expect, type Page } from "@playwright/test";

export async function goTo(page: Page, place: "Home" | "Inbox" | "New session" | "History" | "Settings") {
  const name = new RegExp(`^${place}( ?\\d+)?$`);
  await page.getByRole("navigation", { name: "Main" }).getByRole("link", { name }).click();
  await expect(page.getByRole("heading", { name: place, level: 1 })).toBeVisible();
}

/** From within Settings. */
export async function openSection(page: Page, label: string) {
  const selector = page.getByRole("combobox", { name: "Section" });
  if (await selector.isVisible()) await selector.selectOption({ label });
  else await page.getByRole("navigation", { name: "Settings" }).getByRole("link", { name: label }).click();
  await expect(page.getByRole("heading", { name: label, level: 2, exact: true })).toBeVisible();
}

export function button(page: Page, name: string) {
  return page.getByRole("button", { name, exact: true });
}

/** Presses Save, and waits until the hub has the change. */
export async function save(page: Page) {
  await button(page, "Save").click();
  await page.getByText("Saved.", { exact: true }).waitFor();
  await button(page, "Dismiss").last().click();
}
