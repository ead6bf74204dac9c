// afk starts this program afresh for every step and answers its earlier calls from the run's journal.
// Given the same answers, it must therefore make the same calls.

import { createInterface } from "node:readline";

/** @typedef {{ command: string, passed: boolean, problem: string | null, output: string }} Check */
/** @typedef {{ passed: boolean, checks: Check[] }} Checks */

/**
 * @param {{ task: string, options: { tries?: number } }} run
 * @returns {Promise<string>} The stop reason.
 */
async function testFirst({ task, options: { tries = 3 } }) {
  if (!Number.isInteger(tries) || tries < 1) throw new Error("`tries` must be a whole number above 0");

  await agent("Write a test", `Write a test that fails until this task is done. Do not do the task yet.\n\n${task}`);
  let result = await checks();
  if (result.passed) return "no_failing_test";

  for (let attempt = 1; attempt <= tries; attempt++) {
    await call("event.emit", { message: `Try ${attempt} of ${tries}` });
    const failures = result.checks.filter((check) => !check.passed);
    const parts = [
      "Now do the task, so that the checks pass. Do not weaken the test. End with a commit message.",
      ...failures.map((check) => `$ ${check.command}\n${check.output}`),
    ];
    await agent("Implement", parts.join("\n\n"));
    result = await checks();
    if (result.passed) return "completed";
  }
  return "checks_failed";
}

/** @type {(label: string, prompt: string) => Promise<{ output: string, route: string | null }>} */
const agent = (label, prompt) => call("agent.run", { label, prompt });

/** @type {() => Promise<Checks>} */
const checks = () => call("checks.run", {});

const input = createInterface({ input: process.stdin });
const lines = input[Symbol.asyncIterator]();
let lastId = 0;

/** @param {object} message */
function send(message) {
  console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
}

async function receive() {
  const { value, done } = await lines.next();
  if (done) process.exit();
  return JSON.parse(value);
}

/** @type {(method: string, params: object) => Promise<any>} */
async function call(method, params) {
  send({ id: ++lastId, method, params });
  return (await receive()).result;
}

const { id, params } = await receive();
try {
  send({ id, result: { stopReason: await testFirst(params) } });
} catch (error) {
  send({ id, error: { code: 1, message: String(error) } });
}
input.close();
