// Sessions and runs that another agent program drives.

import { resolve } from "node:path";
import { button, openRun, say, showPane, transcript } from "./conversation";
import { callApi, expect, expectAccessible, test } from "./fixtures";
import { save } from "./navigation";
import { CONFIG, type World } from "./world";

const AGENT = `
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const update = (update) => send({ method: "session/update", params: { sessionId: "one", update } });
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method } = JSON.parse(line);
  if (method === "initialize") send({ id, result: { protocolVersion: 1, agentCapabilities: {} } });
  if (method === "session/new") send({ id, result: { sessionId: "one" } });
  if (method !== "session/prompt") return;
  update({ sessionUpdate: "tool_call", toolCallId: "a", title: "Ponder", kind: "other", status: "in_progress" });
  require("node:fs").writeFileSync("heron.txt", "grey");
  update({ sessionUpdate: "tool_call_update", toolCallId: "a", status: "completed" });
  update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text: "The heron was here." } });
  send({ id, result: { stopReason: "end_turn" } });
});
`;

function addRuntimes(world: World, config: object) {
  const agent = resolve(world.repo, "../agents/heron.cjs");
  world.write(agent, AGENT);
  const runtimes = { heron: { command: `${process.execPath} ${agent}` }, gone: { command: "no-such-program" } };
  world.configure({ ...config, runtimes });
}

test("a session starts on another runtime, and is handed to afk's own", async ({ page, world }) => {
  addRuntimes(world, CONFIG);
  await page.goto("/new");
  const runtime = page.getByRole("combobox", { name: "Runtime" });
  await expect(runtime.getByRole("option", { name: /gone.*not installed/ })).toBeDisabled();
  await runtime.selectOption("heron");
  await page.getByRole("textbox", { name: "Task" }).fill("Who is there?");
  await expectAccessible(page);
  const request = page.waitForRequest((sent) => sent.method() === "POST" && sent.url().endsWith("/sessions"));
  await button(page, "Start session").click();
  expect((await request).postDataJSON()).toMatchObject({ runtime: "heron", model: null });
  await expect(transcript(page)).toContainText("The heron was here.");
  await expectAccessible(page);

  await button(page, "Runtime: heron").click();
  await page.getByRole("option", { name: /native|afk's own/ }).click();
  await expect(transcript(page)).toContainText("The runtime is now afk's own agent, with openai/scripted.");
  await world.script("And now?", [{ say: "Only me." }]);
  await say(page, "And now?");
  await expect(transcript(page)).toContainText("Only me.");
});

test("a default runtime needs no model @desktop", async ({ page, world }) => {
  addRuntimes(world, {});
  await page.goto("/settings/models");
  await page.getByRole("combobox", { name: "Runtime" }).selectOption("heron");
  await save(page);
  expect(await callApi(page, "GET", "/settings/agent")).toMatchObject({ runtime: "heron", model: null });

  await page.goto("/new");
  await page.getByRole("textbox", { name: "Task" }).fill("Who is there?");
  await expect(page.getByText("No model is set up")).toBeHidden();
  await button(page, "Start session").click();
  await expect(transcript(page)).toContainText("The heron was here.");
});

test("a failed run resumes on another runtime @desktop", async ({ page, world }) => {
  addRuntimes(world, CONFIG);
  await world.script("Add a bird", [{ fail: 400, message: "the model gave up" }]);
  await openRun(page, world, { task: "Add a bird", checks: ["true"] });
  await button(page, "Resume with…").click();
  await page.getByRole("combobox", { name: "Runtime" }).selectOption("heron");
  await expectAccessible(page);
  await page.getByRole("dialog").getByRole("button", { name: "Resume" }).click();
  await expect(page.getByRole("heading", { name: /^Shipped to main/ })).toBeVisible();
  await showPane(page, "Proof");
  await expect(page.getByRole("definition").filter({ hasText: /^heron/ })).toBeVisible();
});
