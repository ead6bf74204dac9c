// Words that were typed on a card outlive it.

import type { Page } from "@playwright/test";
import { button, composer, openSession, transcript, write } from "./conversation";
import { callApi, expect, test } from "./fixtures";
import type { Step } from "./world";

const APPROVAL: Step = { call: "bash", with: { command: "echo out", outside_sandbox: true } };

function ask(question: string): Step {
  return { call: "ask_user", with: { question } };
}

function answerField(page: Page) {
  return page.getByRole("textbox", { name: "Your answer" });
}

function toasts(page: Page) {
  return page.getByRole("region", { name: "Messages" });
}

async function answerElsewhere(page: Page, id: string) {
  const { request } = await callApi(page, "GET", `/sessions/${id}`);
  const command = { type: "answer", call: request.call, answer: { kind: "reply", text: "From afar" } };
  await callApi(page, "POST", `/sessions/${id}/actions`, { type: "send", command });
}

test("an answer that another device beats moves to the composer, not to the next card", async ({ page, world }) => {
  await world.script("Ask me", [ask("Which colour?"), ask("Which size?")]);
  const id = await openSession(page, world, "Ask me");
  await composer(page).fill("For later");
  await answerField(page).fill("Blue, bec");
  await answerElsewhere(page, id);

  await expect(toasts(page)).toContainText("answered elsewhere");
  await expect(composer(page)).toBeFocused();
  await page.keyboard.type("ause");
  await expect(composer(page)).toHaveValue("For later\n\nBlue, because");
  await expect(page.getByRole("region", { name: "The agent asks" })).toContainText("Which size?");
  await expect(answerField(page)).toHaveValue("");
});

test("words typed in the Inbox wait in the session's composer", async ({ page, world }) => {
  await world.script("Ask me", [{ call: "propose_plan", with: { plan: "Paint it." } }, { say: "Done." }]);
  const id = await openSession(page, world, "Ask me", { mode: "plan" });
  await page.goto("/inbox");
  await button(page, "Revise").click();
  await page.getByRole("textbox", { name: "What should change in the plan?" }).fill("Sand it first");
  await answerElsewhere(page, id);

  await expect(toasts(page)).toContainText("answered elsewhere");
  await button(page, "Open the session").click();
  await expect(composer(page)).toHaveValue("Sand it first");
});

test("words outlive a reload, and an answer given while the page was shut @desktop", async ({ page, world }) => {
  await world.script("Ask me", [ask("Which colour?"), { say: "Done." }]);
  const id = await openSession(page, world, "Ask me");
  await answerField(page).fill("Blue");
  await page.reload();
  await expect(answerField(page)).toHaveValue("Blue");
  await page.goto("/history");
  await answerElsewhere(page, id);
  await page.goto(`/sessions/${id}`);
  await expect(composer(page)).toHaveValue("Blue");
});

test("an answer from this page leaves nothing behind, however slow its receipt @desktop", async ({ page, world }) => {
  await world.script("Ask me", [ask("Which colour?"), APPROVAL, { say: "Done." }]);
  await openSession(page, world, "Ask me");
  await page.route("**/actions", async (route) => {
    const response = await route.fetch();
    await button(page, "Allow once").waitFor();
    await route.fulfill({ response });
  });
  await answerField(page).fill("Blue");
  const receipt = page.waitForResponse("**/actions");
  await button(page, "Answer").click();
  await receipt;
  await page.unrouteAll();

  await button(page, "Deny, and say what to do instead").click();
  await page.getByRole("textbox", { name: "What should it do instead?" }).fill("Never mind");
  await button(page, "Back").click();
  await button(page, "Allow once").click();
  await expect(transcript(page)).toContainText("Done.");
  await expect(composer(page)).toHaveValue("");
  await expect(toasts(page)).toBeEmpty();
});

test("a run, which has no composer, keeps the words for its next card @desktop", async ({ page, world }) => {
  await world.script("Add notes", [ask("On what?"), write("notes.txt", "notes\n"), { say: "Add notes" }]);
  const run = { path: world.repo, task: "Add notes", checks: ["true"], review: true };
  const { runId } = await callApi(page, "POST", "/runs", run);
  await page.goto(`/runs/${runId}`);
  await answerField(page).fill("On birds");
  await callApi(page, "POST", `/runs/${runId}/commands`, { type: "answer", text: "On fish" });

  await expect(toasts(page)).toContainText("answered elsewhere");
  await expect(button(page, "Copy my words")).toBeVisible();
  await button(page, "Ask for changes").click();
  await expect(page.getByRole("textbox", { name: "What should change?" })).toHaveValue("On birds");
});
