// Runs, from their task to their landing or their end.

import { button, chooseAction, edit, holdUntil, openRun, showPane, transcript, write } from "./conversation";
import { callApi, expect, expectAccessible, test } from "./fixtures";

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
  await expect(proof.getByRole("heading", { level: 3 })).toHaveText(["On a clean checkout", "Attempt 1"]);
  await expect(proof).toContainText("The gate ran twice.");
  await proof.getByRole("button", { name: "exit code 1" }).first().click();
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

test("a run that stops on a red base is sent back to its agent @desktop", async ({ page, world }) => {
  await world.script("Add notes", [write("notes.txt", "notes\n"), { say: "Add notes" }]);
  await world.script("this one failed", [write("notes.txt", "more notes\n"), { say: "Add more notes" }]);
  await world.script("Add the licence", [write("LICENCE", "Free\n"), { say: "Add notes and a licence" }]);
  await openRun(page, world, { task: "Add notes", checks: ["test -f LICENCE"] });
  await expect(page.getByRole("region", { name: "Needs you" })).toContainText("The base is red");
  await expectAccessible(page);

  await button(page, "Ask for changes").click();
  await page.getByRole("textbox", { name: "What should change?" }).fill("Add the licence");
  await button(page, "Send").click();
  await expect(page.getByRole("heading", { name: /^Shipped to main/ })).toBeVisible();
  expect(world.git("show", "main:LICENCE")).toBe("Free");
});

test("a second try of the gate says why it runs @desktop", async ({ page, world }) => {
  await world.script("Add notes", [write("notes.txt", "notes\n"), { say: "Add notes" }]);
  await openRun(page, world, { task: "Add notes", checks: ["sleep 3; false"] });
  await expect(transcript(page)).toContainText("Trying again, in case that was chance.");
});

test("a branch is shipped after another run, with no task and no id to paste", async ({ page, world }) => {
  world.git("switch", "--quiet", "--create", "by-hand");
  world.commit({ "hand.txt": "made by hand\n" });
  world.git("switch", "--quiet", "main");
  await world.script("Add notes", [write("notes.txt", "notes\n"), { say: "Add notes" }]);
  const first = { path: world.repo, task: "Add notes", checks: ["true"], review: true };
  await callApi(page, "POST", "/runs", first);

  await page.goto("/new?intent=ship");
  await button(page, "Set up the project").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByRole("button", { name: "Accept" }).click();
  await expect(dialog.getByRole("alert")).toContainText("Add a command that proves a change");
  await dialog.getByRole("textbox", { name: "Check 1" }).fill("test -f notes.txt");
  await expectAccessible(page);
  await dialog.getByRole("button", { name: "Accept" }).click();
  await expect(dialog).toBeHidden();
  await expect(page.getByLabel("Checks")).toHaveValue("test -f notes.txt");

  await button(page, "More options").click();
  await page.getByLabel("After run").selectOption({ label: "Add notes (needs approval)" });
  await page.getByLabel("From branch").selectOption("by-hand");
  await expectAccessible(page);
  const request = page.waitForRequest((sent) => sent.method() === "POST" && sent.url().endsWith("/runs"));
  await button(page, "Start run").click();
  expect((await request).postDataJSON()).not.toHaveProperty("land");

  await expect(transcript(page)).toContainText("This change comes from the branch by-hand.");
  await expect(transcript(page)).toContainText("It starts when Add notes has ended.");
  await expect(button(page, "Resume")).toBeHidden();
  await expectAccessible(page);
  await transcript(page).getByRole("link", { name: "Add notes" }).click();
  await button(page, "Ship it").click();
  await expect.poll(() => world.git("ls-tree", "--name-only", "main")).toContain("hand.txt");
});

test("a run whose base has moved says what its agent is merging @desktop", async ({ page, world }) => {
  await world.script("Add notes", [write("notes.txt", "ours\n"), { say: "Add notes" }]);
  await world.script("conflict", [holdUntil("never")]);
  await openRun(page, world, { task: "Add notes", checks: ["true"], review: true });
  await expect(button(page, "Ship it")).toBeVisible();
  world.commit({ "notes.txt": "theirs\n" });
  await button(page, "Ship it").click();

  await expect(transcript(page)).toContainText("so the agent is merging notes.txt");
  const stage = page.getByRole("list", { name: "Stages" }).locator("[aria-current]");
  await expect(stage).toHaveText("Build");
  await expect(stage.getByRole("img", { name: "Base moved" })).toBeVisible();
  await expectAccessible(page);
});

test("a parked run is answered from the Inbox @desktop", async ({ page, world }) => {
  const steps = [
    { call: "ask_user", with: { question: "Which?" } },
    write("notes.txt", "notes\n"),
    { say: "Add notes" },
  ];
  await world.script("Add notes", steps);
  await callApi(page, "POST", "/runs", { path: world.repo, task: "Add notes", checks: ["true"] });
  // The hub's clock cannot be put a day forward, and the name of the state is all that a day changes.
  await page.route("**/api/v1/inbox", async (route) => {
    const inbox = JSON.stringify(await callApi(page, "GET", "/inbox"));
    await route.fulfill({ json: JSON.parse(inbox.replace('"waiting_for_you"', '"parked"')) });
  });
  await page.goto("/inbox");
  await expect(page.getByRole("region", { name: "The agent asks" })).toContainText("Parked after 24 hours");
  await expectAccessible(page);
  await page.getByRole("textbox", { name: "Your answer" }).fill("These");
  await button(page, "Answer").click();
  await expect.poll(() => world.git("ls-tree", "--name-only", "main")).toContain("notes.txt");
  await page.unrouteAll({ behavior: "ignoreErrors" });
});
