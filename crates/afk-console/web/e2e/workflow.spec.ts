// Workflows, drawn as they run, and runs in place.

import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { button, edit, holdUntil, openRun, showPane, transcript, write } from "./conversation";
import { expect, expectAccessible, test } from "./fixtures";
import { CONFIG, type Step } from "./world";

function choose(route: string, report: string): Step[] {
  return [{ call: "choose_route", with: { route } }, { say: report }];
}

test("a judge asks, sends fixes back and approves, in place", async ({ page, world }) => {
  world.configure({ ...CONFIG, checks: ["test -f limit.txt"] });
  await world.script("Make the smallest change", [write("limit.txt", "9\n"), { say: "Set the limit" }]);
  await world.script("Review the change that was made", [holdUntil("reviewed"), { say: "It may be too low." }]);
  await world.script("Decide what happens", choose("question", "Is nine enough?"));
  await world.script("Fix each finding that holds", [edit("limit.txt", "9", "10"), { say: "Raise the limit" }]);

  await page.goto("/new");
  await page.getByRole("textbox", { name: "Task" }).fill("Limit the uploads");
  await page.getByRole("radio", { name: "Run here" }).check();
  await page.getByRole("combobox", { name: "Workflow" }).selectOption("code-review-and-fix");
  await page.getByRole("textbox", { name: "Session" }).fill("uploads");
  await expectAccessible(page);
  await button(page, "Start run").click();

  const workflow = page.getByRole("region", { name: "Workflow" });
  const line = workflow.getByRole("button");
  await expect(line).toContainText("Review · turn 2");
  if ((await line.getAttribute("aria-expanded")) === "false") await line.click();
  const current = workflow.locator("[aria-current]");
  await expect(current).toContainText("reviewer");
  await expect(current.getByRole("img", { name: "Read-only" })).toBeVisible();
  await expect(transcript(page).getByRole("heading", { name: "Review reviewer" })).toBeVisible();
  await expect(button(page, "The prompt for this stage").last()).toBeVisible();
  await expectAccessible(page);

  world.write("reviewed", "");
  await expect(page.getByRole("region", { name: "The agent asks" })).toContainText("Is nine enough?");
  await expect(current).toContainText("asks you then Apply fixes (taken)");
  await expectAccessible(page);
  await world.script("Decide what happens", choose("approved", "It is sound."));
  await page.getByRole("textbox", { name: "Your answer" }).fill("Make it ten");
  await button(page, "Answer").click();

  await expect(page.getByRole("region", { name: /^Completed/ })).toContainText("1 check passed");
  await expect(line).toContainText("Approved · 6 turns");
  await expect(workflow.getByRole("img", { name: "2 visits" })).toHaveCount(2);
  await expect(transcript(page)).toContainText("Choose the route");
  const stages = page.getByRole("list", { name: "Stages" }).getByRole("listitem");
  await expect(stages).toHaveText(["Queued", "Build", "Prove", "Completed"]);
  expect(readFileSync(resolve(world.repo, "limit.txt"), "utf8")).toBe("10\n");

  await showPane(page, "Proof");
  await expect(page.getByRole("complementary", { name: "Proof" })).toContainText("In your folder");
  await expectAccessible(page);
  await showPane(page, "Transcript");
  await page.getByRole("link", { name: "Go on in its session" }).click();
  await expect(page.getByRole("heading", { name: "uploads", level: 1 })).toBeVisible();
  await expect(button(page, "The prompt for this stage").last()).toBeVisible();
});

test("one node is one line, and a run in place needs no repository or checks @desktop", async ({ page, world }) => {
  world.write("../plain/notes.txt", "notes\n");
  await world.script("Add more", [write("more.txt", "more\n"), { say: "Added more." }]);
  await openRun(page, world, { path: resolve(world.repo, "../plain"), task: "Add more", inPlace: true });
  await expect(page.getByRole("region", { name: /^Completed/ })).toContainText("No checks");
  const workflow = page.getByRole("region", { name: "Workflow" });
  await expect(workflow).toContainText("single");
  await expect(workflow.getByRole("button")).toHaveCount(0);
  await showPane(page, "Proof");
  const proof = page.getByRole("complementary", { name: "Proof" });
  await expect(proof).toContainText("The project has no checks");
  await expect(proof).not.toContainText("Failed");
});

test("a change is shipped by a workflow @desktop", async ({ page, world }) => {
  await world.script("Make the smallest change", [write("notes.txt", "notes\n"), { say: "Add notes" }]);
  await world.script("Review the change that was made", [{ say: "No findings." }]);
  await world.script("Decide what happens", choose("approved", "It is sound."));
  await page.goto("/new?intent=ship");
  await page.getByRole("textbox", { name: "Task" }).fill("Add notes");
  await page.getByRole("combobox", { name: "Workflow" }).selectOption("code-review-and-fix");
  await page.getByRole("textbox", { name: "Checks" }).fill("test -f notes.txt");
  await button(page, "Start run").click();
  await expect(page.getByRole("heading", { name: /^Shipped to main/ })).toBeVisible();
  await expect(page.getByRole("region", { name: "Workflow" })).toContainText("Approved · 3 turns");
});

const PIPELINE = `
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
let run;
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method } = JSON.parse(line);
  if (method === "run") {
    run = id;
    send({ id: "turn", method: "agent.run", params: { prompt: "Draft it", label: "Draft" } });
  } else if (id === "turn") send({ id: "event", method: "event.emit", params: { message: "<b>Drafted</b>" } });
  else send({ id: run, result: { stopReason: "completed" } });
});
`;

test("a program's steps and reports are a list @desktop", async ({ page, world }) => {
  const pipelines = [{ name: "steps", command: [process.execPath, "./steps.cjs"] }];
  world.write("plugin/steps.cjs", PIPELINE);
  world.write(
    "plugin/afk-dev.plugin.json",
    JSON.stringify({ name: "own", pipelines, workflows: { own: { pipeline: "steps" } } }),
  );
  world.configure({ ...CONFIG, plugins: [{ path: "plugin" }] });
  await world.script("Draft it", [{ say: "A draft." }]);
  await openRun(page, world, { task: "Write a page", inPlace: true });
  await expect(page.getByRole("list", { name: "Steps" }).getByRole("listitem")).toHaveText(["Draft", "<b>Drafted</b>"]);
  await expectAccessible(page);
});
