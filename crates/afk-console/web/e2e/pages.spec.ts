// Home, New session, the Inbox and History, as the stories that pass through them.

import { readFileSync } from "node:fs";
import { callApi, expect, expectAccessible, test } from "./fixtures";
import { button, goTo, openSection, save } from "./navigation";

test("a link fills New session in, and the agent's question is answered from the Inbox", async ({ page, world }) => {
  const task = "Rename the <b>flag</b>";
  world.addProject("shop", { "afk-dev.config.json": '{"permissions":{"allow":["make test"]}}' });
  await world.script(task, [{ call: "ask_user", with: { question: "Which name?" } }, { say: "Renamed." }]);
  await expect(page.getByRole("heading", { name: "Choose a model" })).toBeVisible();
  await expectAccessible(page);

  const link = `web+afk://new?${new URLSearchParams({ project: world.repo, task })}`;
  await page.goto(`/open?${new URLSearchParams({ link })}`);
  await expect(page.getByLabel("Task")).toHaveValue(task);
  await page.getByLabel("Task").fill(`${task} today`);
  await page.reload();
  await expect(page.getByLabel("Task")).toHaveValue(`${task} today`);
  expect((await callApi(page, "GET", "/projects")).items).toEqual([]);

  await page.getByRole("button", { name: "Project:" }).click();
  await page.getByRole("menuitem", { name: "Choose a folder" }).click();
  await button(page, "Up one folder").click();
  await page.getByRole("button", { name: "shop" }).click();
  await expect(page.getByLabel("Path")).toHaveValue("~/shop");
  await expectAccessible(page);
  await button(page, "Use this folder").click();

  await button(page, "Review").click();
  await expect(page.getByRole("dialog")).toContainText("make test");
  await button(page, "Trust these settings").click();
  await expect(button(page, "Review")).toBeHidden();

  const notes = { name: "notes.txt", mimeType: "text/plain", buffer: Buffer.from("Keep it short.") };
  await page.locator("input[type=file]").setInputFiles(notes);
  await expect(button(page, "Remove notes.txt")).toBeVisible();
  await expectAccessible(page);
  await button(page, "Start session").click();
  await expect(page).toHaveURL(/\/sessions\//);
  await expect(page).toHaveTitle(/^\(1\) Rename the <b>flag<\/b> today/);
  expect(JSON.stringify(await world.modelRequests())).toContain("Keep it short.");

  await page.goto("/");
  await expect(page.getByRole("article", { name: "shop" })).toContainText("1 waiting");
  await page.getByRole("link", { name: "1 thing needs you" }).click();
  const item = page.getByRole("article", { name: `${task} today` });
  await expect(item).toContainText("Which name?");
  await expectAccessible(page);
  await item.getByRole("textbox").fill("--quiet");
  await item.getByRole("button", { name: "Answer" }).click();
  await expect(page.getByText("Nothing needs you")).toBeVisible();
  await expect(page).toHaveTitle("Inbox · afk");
});

test("Home asks for a model until there is a key for one @desktop", async ({ page, world }) => {
  world.configure({});
  delete world.env.OPENAI_API_KEY;
  await world.restart();
  await page.getByRole("link", { name: "Add a model" }).click();
  await button(page, "Set up OpenAI").click();
  await page.getByLabel("API key", { exact: true }).fill("dummy-key-for-openai");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("dialog")).toBeHidden();
  await goTo(page, "Home");
  await expect(page.getByRole("listitem").filter({ hasText: "Choose a model" }).getByLabel("Done")).toBeVisible();
});

test("a run is started with a check, approved from the Inbox, and lands under the chosen name", async ({
  page,
  world,
}) => {
  await world.script("Add a greeting", [
    { call: "write_file", with: { path: "hello.txt", content: "Hello\n" } },
    { say: "Add a greeting" },
  ]);
  await goTo(page, "Settings");
  await openSection(page, "Git identity");
  await page.getByLabel("Name", { exact: true }).fill("Ada Byron");
  await page.getByLabel("E-mail").fill("ada");
  await button(page, "Save").click();
  await expect(page.getByText("Enter an address such as")).toBeVisible();
  await page.getByLabel("E-mail").fill("ada@example.com");
  await save(page);

  await goTo(page, "New session");
  await page.getByLabel("Task").fill("Add a greeting");
  await page.getByRole("radio", { name: /^Ship/ }).check();
  await button(page, "Start run").click();
  await expect(page.getByText("give a command that proves the change")).toBeVisible();
  await expect(page.getByLabel("Checks")).toBeFocused();
  await expectAccessible(page);
  await page.getByLabel("Checks").fill("test -f hello.txt");
  await page.getByRole("switch", { name: "Review first" }).click();
  await button(page, "Start run").click();
  await expect(page).toHaveURL(/\/runs\//);

  await page.goto("/inbox");
  await page.getByRole("button", { name: "Ship it" }).click();
  await goTo(page, "Home");
  const project = page.getByRole("article", { name: "project" });
  await expect(project).toContainText("1 shipped this week");
  await expect(project.getByRole("link", { name: "Add a greeting" })).toContainText("+1−0");
  await expect(page.getByRole("img", { name: /^Cost by day\. .*\$/ })).toBeVisible();
  await expectAccessible(page);
  expect(world.git("log", "-1", "--format=%an <%ae>")).toBe("Ada Byron <ada@example.com>");
});

test("History finds a session by what was said, and archives, restores, exports and deletes it", async ({
  page,
  world,
}) => {
  for (const [text, say] of [
    ["Explain the cache", "It holds <i>marmalade</i>."],
    ["Tidy the docs", "Done."],
  ]) {
    await world.script(text, [{ say }]);
    await callApi(page, "POST", "/sessions", { path: world.repo, message: { text } });
  }
  await goTo(page, "History");
  const rows = page.getByRole("list", { name: "Results" }).getByRole("listitem");
  await expect(rows.getByRole("img", { name: "Idle" })).toHaveCount(2);

  async function choose(action: string) {
    await button(page, "More for Explain the cache").click();
    await page.getByRole("menuitem", { name: action }).click();
  }

  await choose("Archive");
  await expect(rows).toHaveText([/Tidy the docs/]);
  await page.getByRole("searchbox").fill("marmalade");
  await expect(rows).toHaveText([/Explain the cache.*Archived.*<i>marmalade<\/i>/]);
  await expect(rows.locator("mark")).toHaveText("marmalade");
  await expectAccessible(page);
  await choose("Restore");
  await expect(rows).not.toContainText("Archived");

  const download = page.waitForEvent("download");
  await choose("Export as Markdown");
  expect(readFileSync(await (await download).path(), "utf8")).toContain("marmalade");

  await choose("Delete");
  await button(page, "Delete").click();
  await expect(page.getByText("No transcript matches")).toBeVisible();
});
