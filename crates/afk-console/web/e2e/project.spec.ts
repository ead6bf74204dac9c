// A project's page and settings: from the guide to a first shipped run, and the issue list.

import type { Page } from "@playwright/test";
import { write } from "./conversation";
import { callApi, expect, expectAccessible, test } from "./fixtures";
import { button, save } from "./navigation";
import type { World } from "./world";

const MAKEFILE = "test:\n\ttest -f README.md\n";

function at(world: World): string {
  return `?${new URLSearchParams({ path: world.repo })}`;
}

async function storedSetup(page: Page, world: World) {
  return (await callApi(page, "GET", `/project${at(world)}`)).setup;
}

test("the guide leads from a proposal to a first shipped run", async ({ page, world }) => {
  world.commit({ Makefile: MAKEFILE });
  await world.script("Add notes", [write("notes.txt", "notes\n"), { say: "Add notes" }]);
  await page.getByRole("link", { name: "Set up", exact: true }).click();
  const step = page.getByRole("region", { name: "Guide" }).locator("[aria-current=step]");
  const check = step.getByRole("textbox", { name: "Check 1" });
  await expect(check).toHaveValue("make test");

  await check.fill("printf 'so %s\\n' far; sleep 600");
  await button(page, "Try on the base").click();
  await expect(step).toContainText("so far");
  await button(page, "Stop trying").click();
  await check.fill("printf 'no %s\\n' luck; false");
  await button(page, "Try on the base").click();
  const trial = page.getByRole("region", { name: "Trial" });
  await expect(trial).toContainText("no luck");
  await check.fill("test -f README.md");
  await expect(trial).toBeHidden();
  await button(page, "Try on the base").click();
  await expect(trial).toContainText("Passed");
  await expectAccessible(page);
  expect(await storedSetup(page, world)).toBeNull();

  await button(page, "Accept").click();
  await expect(step).toContainText("Start the first task");
  await expectAccessible(page);
  await page.getByRole("link", { name: "Start a task" }).click();
  await page.getByLabel("Task").fill("Add notes");
  await button(page, "Start run").click();
  await expect(page.getByRole("heading", { name: /^Shipped to main/ })).toBeVisible();
  expect(world.git("ls-tree", "--name-only", "main").split("\n")).toEqual(["Makefile", "README.md", "notes.txt"]);

  await page.goto("/");
  await page.getByRole("article").getByRole("link", { name: "project", exact: true }).click();
  await expect(page.getByRole("region", { name: "Sessions and runs" })).toContainText("Add notes");
  await expect(page.getByRole("region", { name: "Guide" })).toBeHidden();
});

test("the guide asks for a repository, and then for a model @desktop", async ({ page, world }) => {
  world.configure({});
  delete world.env.OPENAI_API_KEY;
  await world.restart();
  const path = `${world.home}/plain`;
  world.write(`${path}/notes.txt`, "notes\n");
  await page.goto(`/project?${new URLSearchParams({ path })}`);
  const step = page.getByRole("region", { name: "Guide" }).locator("[aria-current=step]");
  await expect(step).toContainText("Run git init there");
  await expectAccessible(page);

  world.addProject("plain");
  await button(page, "Look again").click();
  await step.getByRole("link", { name: "Set up a model" }).click();
  await expect(page).toHaveURL(/\/settings\/models$/);
});

test("an issue is listed and shipped with no wait for its T3 path, and another is removed", async ({ page, world }) => {
  await callApi(page, "PUT", `/project/setup${at(world)}`, { gate: { checks: ["true"] } });
  await world.script("Add a <i>users</i> table", [write("migrations/1.sql", "SELECT 1;\n"), { say: "Add users" }]);
  await page.goto(`/project${at(world)}`);
  const issue = (number: number) => page.getByRole("listitem", { name: `Issue ${number}` });
  for (const [index, text] of ["Add a <i>users</i> table", "Rename the shop", "Speed up the search"].entries()) {
    await page.getByLabel("New issue").fill(text);
    await button(page, "Add to the list").click();
    await expect(issue(index + 1)).toContainText(text);
  }

  await button(page, "Remove issue 2").click();
  await button(page, "Remove").click();
  await expect(issue(2)).toBeHidden();
  await issue(1).getByRole("button", { name: "Ship" }).click();
  const shipped = issue(1).getByRole("link", { name: "Shipped" });
  await expect(shipped).toBeVisible();
  await expect(issue(1).getByRole("button", { name: "Ship" })).toBeHidden();
  await expectAccessible(page);
  expect(world.git("show", "main:migrations/1.sql")).toBe("SELECT 1;");

  await shipped.click();
  await page.getByRole("radio", { name: "Proof" }).check();
  await expect(page.getByRole("list", { name: "Touches T3 paths" })).toContainText("in advance by issue 1");
});

test("Project settings stores what was edited, and leaves the rest as it was", async ({ page, world }) => {
  const committed = JSON.stringify({ install: ["echo ready"] });
  world.commit({ Makefile: MAKEFILE, "AGENTS.md": "Write <b>plainly</b>.\n", "afk-dev.config.json": committed });
  world.git("remote", "add", "origin", world.addProject("upstream"));
  const program = { command: "test", args: ["-n", "two words"] };
  await callApi(page, "PUT", `/project/setup${at(world)}`, { gate: { checks: [program] } });
  await page.goto(`/project${at(world)}`);
  await page.getByRole("link", { name: "Project settings" }).click();

  await expect(page.getByRole("group", { name: "Install" })).toContainText("overrules this part with:echo ready");
  await expect(page.getByRole("switch", { name: "Skip commit hooks" })).toBeHidden();
  await button(page, "Add check").click();
  await page.keyboard.type("make lint");
  await page.getByRole("checkbox", { name: "Fast, check 2" }).check();
  await page.getByLabel("T3 paths").fill("infra/\n\n!auth/copy.ts");
  await page.getByRole("switch", { name: "Allow test changes" }).click();
  await page.getByLabel("Destination").selectOption("origin");
  await page.getByLabel("Once a change is proven").selectOption("leave");
  await button(page, "AGENTS.md").click();
  await expect(page.getByText("Write <b>plainly</b>.")).toBeVisible();
  await expectAccessible(page);
  await save(page);
  expect(await storedSetup(page, world)).toEqual({
    gate: { install: [], build: [], fastChecks: ["make lint"], checks: [program] },
    riskyPaths: ["infra/", "!auth/copy.ts"],
    credentialPaths: [],
    allowTestChanges: true,
    skipHooks: false,
    remote: "origin",
    noLand: true,
  });

  await button(page, "Detect again").click();
  await expect(page.getByRole("textbox", { name: "Check 1" })).toHaveValue("make test");
  await page.goto("/new?intent=ship");
  await expect(page.getByText("Stays on a branch of its own.")).toBeVisible();
});
