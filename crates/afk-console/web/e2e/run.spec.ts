// Runs, from their task to their landing or their end.

import type { Page } from "@playwright/test";
import { button, chooseAction, edit, showPane, transcript, write } from "./conversation";
import { callApi, expect, expectAccessible, test } from "./fixtures";
import type { World } from "./world";

async function openRun(page: Page, world: World, run: object) {
  const { runId } = await callApi(page, "POST", "/runs", { path: world.repo, ...run });
  await page.goto(`/runs/${runId}`);
}

test("a question, a red gate, a repair, a review and a landing", async ({ page, world }) => {
  await world.script("Set the limit", [
    { call: "ask_user", with: { question: "To what?" } },
    write("limit.txt", "limit = 9\n"),
    { say: "Set the limit" },
  ]);
  await world.script("this one failed", [edit("limit.txt", "9", "10"), { say: "Set the limit to ten" }]);
  await world.script("Name the unit", [edit("limit.txt", "10", "10 files"), { say: "Limit uploads to ten files" }]);
  const checks = ["grep -q 10 limit.txt || { printf 'expected %s\\n' ten; exit 1; }"];
  await openRun(page, world, { task: "Set the limit", checks, review: true });

  await page.getByRole("textbox", { name: "Your answer" }).fill("Ten");
  await button(page, "Answer").click();
  const approval = page.getByRole("region", { name: "Proven, and ready for main" });
  await expect(approval).toContainText("1 repair");
  await expect(transcript(page)).toContainText("A check failed: grep -q 10");
  await expectAccessible(page);

  await showPane(page, "Proof");
  const proof = page.getByRole("complementary", { name: "Proof" });
  await expect(proof.getByRole("heading", { level: 3 })).toHaveText(["Attempt 1 Failed", "Attempt 2 Passed"]);
  await proof.getByRole("button", { name: "exit code 1" }).click();
  await expect(proof).toContainText("expected ten");
  await expectAccessible(page);

  await showPane(page, "Changes");
  await button(page, "Comment on line 1 of limit.txt").press("Enter");
  await page.keyboard.type("Name the unit.");
  await button(page, "Send to the agent").click();
  await expect(approval).toContainText("Limit uploads to ten files");
  await button(page, "Ship it").click();
  await expect(page.getByRole("heading", { name: /^Shipped to main/ })).toBeVisible();
  await expect(page.getByRole("list", { name: "Stages" }).locator("[aria-current]")).toHaveText("Shipped");
  expect(world.git("show", "main:limit.txt")).toBe("limit = 10 files");
});

test("a failed run resumes with other checks, is cancelled and is kept @desktop", async ({ page, world }) => {
  await world.script("Add notes", [write("notes.txt", "notes\n"), { say: "Add notes" }]);
  await world.script("this one failed", [{ fail: 400, message: "the model gave up" }]);
  await openRun(page, world, { task: "Add notes", checks: ["false"] });
  await expect(page.getByRole("region", { name: "Failed" })).toContainText("the model gave up");

  await button(page, "Resume with…").click();
  await page.getByRole("textbox", { name: "Checks" }).fill("printf 'still %s\\n' checking; sleep 600");
  await page.getByRole("dialog").getByRole("button", { name: "Resume" }).click();
  await expect(transcript(page)).toContainText("still checking");

  await chooseAction(page, "Cancel the run");
  await button(page, "Cancel the run").click();
  await button(page, "Take as a branch").click();
  const notice = await page.getByText("The work is on the branch").innerText();
  const branch = notice.split(" ").at(-1)?.replace(/\.$/, "");
  expect(world.git("show", `${branch}:notes.txt`)).toBe("notes");
  expect(world.git("ls-tree", "--name-only", "main")).toBe("README.md");
});
