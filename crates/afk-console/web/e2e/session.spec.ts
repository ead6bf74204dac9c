// A session from its first message to a landed change, and the ways to steer it.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import {
  button,
  chooseAction,
  composer,
  edit,
  holdUntil,
  openSession,
  say,
  showPane,
  transcript,
  write,
} from "./conversation";
import { expect, expectAccessible, test } from "./fixtures";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

test("plan, answer, approve, review and ship", async ({ page, world }) => {
  await world.script("Add a greeting", [
    { call: "ask_user", with: { question: "In **which** language?" } },
    { call: "propose_plan", with: { plan: "## Greeting\n\n1. Write `greet.js`" } },
    { call: "bash", with: { command: "echo let out", outside_sandbox: true } },
    write("greet.js", 'export const greeting = "hello";\n'),
    { say: "The greeting is in place." },
  ]);
  await world.script("Use a capital", [edit("greet.js", "hello", "Hello"), { say: "It has a capital now." }]);
  await openSession(page, world, "Add a greeting", { mode: "plan" });

  await page.getByRole("textbox", { name: "Your answer" }).fill("English");
  await button(page, "Answer").click();
  await expect(transcript(page).getByRole("heading", { name: "Greeting" })).toBeVisible();
  await button(page, "Approve").click();

  const approval = page.getByRole("region", { name: "Command approval" });
  await expect(approval).toContainText("echo let out");
  await say(page, "yes", "Queue");
  await expect(page.getByRole("list", { name: "Queue" })).toContainText("yes");
  await expectAccessible(page);
  await button(page, "Remove").click();
  // The card moves when the queue goes.
  await expect(page.getByRole("list", { name: "Queue" })).toBeHidden();
  await button(page, "Allow once").click();
  await expect(transcript(page)).toContainText("The greeting is in place.");
  await page.getByRole("button", { name: "Write greet.js" }).click();
  await expect(transcript(page).locator(".hljs-string")).toHaveText('"hello"');

  await showPane(page, "Changes");
  await button(page, "Comment on line 1 of greet.js").click();
  await page.keyboard.type("Use a capital.");
  await expectAccessible(page);
  await button(page, "Send to the agent").click();
  await expect(transcript(page)).toContainText("It has a capital now.");
  await expect(transcript(page)).toContainText('greet.js:1\n> export const greeting = "hello";\nUse a capital.');
  await showPane(page, "Changes");
  await expect(page.getByRole("complementary", { name: "Changes" })).toContainText('"Hello"');

  await button(page, "Ship").click();
  await page.getByRole("textbox", { name: "Check command" }).fill("grep -q Hello greet.js");
  await button(page, "Continue").click();
  await page.getByRole("option", { name: /^Ship/ }).click();
  await expect(transcript(page).getByRole("heading", { name: /^Shipped to main/ })).toBeInViewport();
  expect(world.git("show", "main:greet.js")).toContain("Hello");
});

test("queue, send into the turn, stop and go on", async ({ page, world, isMobile }) => {
  await world.script("Start work", [holdUntil("first")]);
  await world.script("Change course", [holdUntil("second"), { say: "Course changed." }]);
  await world.script("Then tidy", [{ say: "Tidied." }]);
  await openSession(page, world, "Start work");
  await expect(transcript(page)).toContainText("held here");

  await composer(page).fill("Then");
  await composer(page).press("Enter");
  if (isMobile) {
    await expect(composer(page)).toHaveValue("Then\n");
    await button(page, "Queue").click();
  }
  await button(page, "Edit").click();
  await expect(composer(page)).toHaveValue(/^Then/);
  await say(page, "Change course", "Queue");
  await button(page, "Send now").click();
  await expect(page.getByRole("list", { name: "Queue" })).toContainText("After this step");
  await say(page, "Then tidy", "Queue");
  world.write("first", "");

  await expect(page.getByRole("button", { name: /^Run .*second/ })).toBeVisible();
  await button(page, "Stop").click();
  await expect(transcript(page)).toContainText("Stopped. The work so far is kept.");
  await expect(page.getByRole("list", { name: "Queue" }).getByRole("listitem")).toHaveText([/Then tidy/]);
  await button(page, "Continue").click();
  await expect(transcript(page)).toContainText(/Course changed\..*Then tidy.*Tidied\./s);
});

test("attachments, completion, settings and a draft that lasts @desktop", async ({ page, world }) => {
  await world.script("Begin", [{ say: "Ready." }]);
  await world.script("Look at", [{ say: "Seen." }]);
  await openSession(page, world, "Begin");
  await expect(transcript(page)).toContainText("Ready.");

  const picture = { name: "picked.png", mimeType: "image/png", buffer: Buffer.from(PIXEL, "base64") };
  await page.locator("input[type=file]").setInputFiles(picture);
  await composer(page).evaluate((field) => {
    const carrying = (name: string) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([`words of ${name}`], name));
      return transfer;
    };
    field.dispatchEvent(new ClipboardEvent("paste", { bubbles: true, clipboardData: carrying("pasted.txt") }));
    field.dispatchEvent(new DragEvent("drop", { bubbles: true, dataTransfer: carrying("dropped.txt") }));
  });
  await expect(page.getByRole("button", { name: /^Remove / })).toHaveCount(3);
  await composer(page).pressSequentially("Look at @READ");
  await expect(page.getByRole("option", { name: "README.md" })).toBeVisible();
  await composer(page).press("Tab");
  await composer(page).dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await page.reload();
  await expect(composer(page)).toHaveValue("Look at @README.md ");
  await composer(page).press("Enter");
  await expect(transcript(page)).toContainText("Seen.");
  await expect(transcript(page).locator("img")).toHaveJSProperty("naturalWidth", 1);
  const request = JSON.stringify((await world.modelRequests()).at(-1));
  for (const sent of ["words of pasted.txt", "words of dropped.txt", "image/png"]) expect(request).toContain(sent);

  await composer(page).fill("/nonsense");
  await composer(page).press("Enter");
  await expect(page.getByText("There is no command /nonsense")).toBeVisible();
  await expect(composer(page)).toHaveValue("/nonsense");
  await say(page, "!printf 'by %s' hand");
  await expect(transcript(page)).toContainText("by hand");

  await composer(page).pressSequentially("/mode");
  await composer(page).press("Enter");
  await page.getByRole("option", { name: "bypassPermissions" }).click();
  await expect(page.getByText("Bypassing permissions")).toBeVisible();
  await button(page, "Effort: default").click();
  await page.getByRole("menuitem", { name: "High" }).click();
  await expect(button(page, "Effort: high")).toBeVisible();

  const download = page.waitForEvent("download");
  await say(page, "/export md");
  expect(readFileSync(await (await download).path(), "utf8")).toContain("Seen.");
});

test("fork, rewind, rename and archive", async ({ page, world }) => {
  await world.script("First step", [{ say: "One is done." }]);
  await world.script("Second step", [write("two.txt", "two\n"), { say: "Two is done." }]);
  const original = await openSession(page, world, "First step");
  await expect(transcript(page)).toContainText("One is done.");
  await say(page, "Second step");
  await expect(transcript(page)).toContainText("Two is done.");

  await chooseAction(page, "Fork");
  await expect(transcript(page)).toContainText(/Two is done\..*Forked here/s);
  await button(page, "Rewind to before this message").last().click();
  await expect(page.getByRole("dialog")).toContainText("two.txt");
  await expectAccessible(page);
  await page.getByRole("option", { name: "Conversation and files" }).click();
  await expect(transcript(page)).toContainText(/One is done\.\s*Rewound to here/);
  await expect(composer(page)).toHaveValue("Second step");
  await expect.poll(() => existsSync(join(world.repo, "two.txt"))).toBe(false);

  await chooseAction(page, "Rename");
  await page.getByRole("textbox", { name: "Name" }).fill("Another way");
  await button(page, "Rename").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Another way");
  await chooseAction(page, "Archive");
  await button(page, "Restore").click();
  await expect(composer(page)).toHaveValue("Second step");

  await page.goto(`/sessions/${original}`);
  await expect(transcript(page)).toContainText("Two is done.");
});
