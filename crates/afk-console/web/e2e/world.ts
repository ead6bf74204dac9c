// A sealed world for each test: a temporary home, a scripted model and the real `afk web`.

import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { createInterface } from "node:readline";

export type Step =
  { say: string; pause?: number } | { call: string; with: Record<string, unknown> } | { fail: number; message: string };

export const CONFIG = {
  runtime: { model: "openai/scripted" },
  models: { "openai/scripted": { window: 200_000, price: { input: 300, output: 1500 } } },
};

function program(variable: string): string {
  const path = process.env[variable];
  if (!path) throw new Error(`set ${variable} to the path of the built program`);
  return path;
}

/** A program that speaks in lines of JSON. */
class Peer {
  readonly child: ChildProcess;
  private readonly lines: AsyncIterator<string>;

  constructor(path: string, args: string[], options: { env: Record<string, string>; cwd?: string }) {
    const child = spawn(path, args, { ...options, stdio: ["pipe", "pipe", "inherit"] });
    this.child = child;
    this.lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  }

  async read() {
    const line = await this.lines.next();
    if (line.done) throw new Error(`${this.child.spawnfile} ended without an answer`);
    return JSON.parse(line.value);
  }

  ask(order: unknown) {
    this.child.stdin?.write(`${JSON.stringify(order)}\n`);
    return this.read();
  }

  /** Without a signal, closing its input is what ends it. */
  async end(signal?: NodeJS.Signals) {
    if (this.child.exitCode !== null || this.child.signalCode !== null) return;
    const exit = once(this.child, "exit");
    if (signal) this.child.kill(signal);
    else this.child.stdin?.end();
    await exit;
  }
}

export class World {
  env: Record<string, string> = {};
  home = "";
  repo = "";
  /** As `afk web` printed it, with the code that signs a browser in. */
  url = "";
  /** True once the server has been stopped, which explains a browser's failed connections. */
  wasStopped = false;
  private readonly stage = new Peer(program("AFK_STAGE"), [], { env: { PATH: process.env.PATH ?? "" } });
  private server?: Peer;

  static async create() {
    const world = new World();
    Object.assign(world, await world.stage.read());
    world.configure(CONFIG);
    world.commit({ "README.md": "# Project\n" });
    return world;
  }

  get origin() {
    return new URL(this.url).origin;
  }

  /** Starts the server, on the port that it had before if it has run already. */
  async start(...args: string[]) {
    const port = this.url ? new URL(this.url).port : "0";
    const options = { env: this.env, cwd: this.repo };
    this.server = new Peer(program("AFK_BIN"), ["web", "--port", port, "--json", ...args], options);
    this.url = (await this.server.read()).url;
  }

  async stop(signal: NodeJS.Signals = "SIGTERM") {
    this.wasStopped = true;
    await this.server?.end(signal);
  }

  async restart(signal: NodeJS.Signals = "SIGTERM") {
    await this.stop(signal);
    await this.start();
  }

  async destroy() {
    await this.stop();
    await this.stage.end();
  }

  /** What the model does after a message that holds `cue`. */
  async script(cue: string, steps: Step[]) {
    await this.stage.ask({ script: { cue, steps } });
  }

  /** The body of each request that the model has had. */
  modelRequests(): Promise<unknown[]> {
    return this.stage.ask("requests");
  }

  configure(config: unknown) {
    this.write(resolve(this.home, ".config/afk-dev/config.json"), JSON.stringify(config));
  }

  write(path: string, content: string) {
    const file = resolve(this.repo, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content);
  }

  commit(files: Record<string, string>, repo = this.repo) {
    for (const [path, content] of Object.entries(files)) this.write(resolve(repo, path), content);
    this.git("-C", repo, "add", "--all");
    this.git("-C", repo, "commit", "--quiet", "--message", "Add files");
  }

  /** Makes another repository in the home folder, and returns its path. */
  addProject(name: string, files: Record<string, string> = { "README.md": `# ${name}\n` }) {
    const repo = resolve(this.home, name);
    this.git("init", "--quiet", "--initial-branch=main", repo);
    this.commit(files, repo);
    return repo;
  }

  git(...args: string[]) {
    return execFileSync("git", args, { env: this.env, cwd: this.repo, encoding: "utf8" }).trim();
  }
}
