// The steps that the stories of sessions and runs share.

import type { Page } from "@playwright/test";
import { callApi, expect } from "./fixtures";
import type { Step, World } from "./world";

export function transcript(page: Page) {
  return page.getByRole("region", { name: "Transcript" });
}

export function composer(page: Page) {
  return page.getByRole("textbox", { name: "Message", exact: true });
}

export function button(page: Page, name: string) {
  return page.getByRole("button", { name, exact: true });
}

export async function openSession(page: Page, world: World, text: string, options = {}) {
  const { id } = await callApi(page, "POST", "/sessions", { path: world.repo, message: { text }, ...options });
  await page.goto(`/sessions/${id}`);
  return id;
}

export async function openRun(page: Page, world: World, run: object): Promise<string> {
  const { runId } = await callApi(page, "POST", "/runs", { path: world.repo, ...run });
  await page.goto(`/runs/${runId}`);
  return runId;
}

export async function say(page: Page, text: string, verb: "Send" | "Queue" = "Send") {
  await composer(page).fill(text);
  await button(page, verb).click();
  await expect(composer(page)).toHaveValue("");
}

/** On a desktop the transcript and the changes are both in view, with nothing to switch. */
export async function showPane(page: Page, name: "Transcript" | "Changes" | "Proof") {
  const tab = page.getByRole("radio", { name });
  if (name === "Proof" || (await tab.count()) > 0) await tab.check();
}

export async function chooseAction(page: Page, name: string) {
  await page.getByRole("button", { name: /^(Session|Run) actions$/ }).click();
  await page.getByRole("menuitem", { name }).click();
}

export function write(path: string, content: string): Step {
  return { call: "write_file", with: { path, content } };
}

export function edit(path: string, from: string, to: string): Step {
  return { call: "edit_file", with: { path, old_string: from, new_string: to } };
}

/** A command that prints a line, and runs until the test writes the file `name`. */
export function holdUntil(name: string): Step {
  return { call: "bash", with: { command: `printf 'held %s\\n' here; until [ -e ${name} ]; do sleep 0.05; done` } };
}
