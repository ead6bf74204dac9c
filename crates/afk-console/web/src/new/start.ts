// What New session asks for, and how it becomes a session or a run.

import { api, once } from "../api/client";
import type { Attachment, Effort, Isolation, PermissionMode, Schemas, Setup } from "../api/types";
import { NATIVE } from "../models/runtimes";
import type { Faults } from "../state/form";
import { required } from "../text/rules";
import { linkTo, runWork, sessionWork, type WorkLink } from "../work/work";

export interface Choices {
  intent: "talk" | "workflow" | "ship";
  runtime: string;
  /** Empty leaves it to afk. */
  model: string;
  effort: Effort | null;
  mode: PermissionMode;
  isolation: Isolation;
  /** Empty is the project's own for a run in place, and one turn for shipping. */
  workflow: string;
  /** The session that a run in place goes on in, or empty. */
  sessionKey: string;
  onto: string;
  /** Commands, one on each line. */
  install: string;
  checks: string;
  review: boolean;
  /** Null leaves it to the project. */
  land: boolean | null;
  /** The run that must end first, or empty. */
  after: string;
  /** The branch that holds the work already, or empty. */
  from: string;
  allowTestChanges: boolean;
}

export interface Task {
  text: string;
  attachments: Attachment[];
}

export function canShip(setup: Setup): boolean {
  return setup.branches.length > 0;
}

export function defaultChoices(setup: Setup): Choices {
  return {
    intent: "talk",
    runtime: setup.runtime,
    model: setup.model ?? "",
    effort: setup.effort ?? null,
    mode: setup.mode,
    isolation: "in_place",
    workflow: "",
    sessionKey: "",
    onto: setup.branch ?? setup.branches[0] ?? "",
    install: setup.install.join("\n"),
    checks: setup.checks.join("\n"),
    review: false,
    land: null,
    after: "",
    from: "",
    allowTestChanges: false,
  };
}

export function needsModel({ runtime }: Choices, setup: Setup): boolean {
  return runtime === NATIVE && setup.runtime === NATIVE;
}

export function faultsOf(choices: Choices, setup: Setup): Faults<Choices> {
  const lacksChecks = choices.intent === "ship" && setup.checks.length === 0;
  const isMadeAlready = choices.intent === "ship" && choices.from !== "";
  return {
    model: isMadeAlready || !needsModel(choices, setup) ? undefined : required(choices.model, "Choose a model."),
    checks: lacksChecks
      ? required(choices.checks, "Set up the project, or give a command that proves the change.")
      : undefined,
  };
}

/** Starts the work, and returns the link to it. */
export async function start(setup: Setup, task: Task, choices: Choices): Promise<WorkLink> {
  const { runtime, model, effort, mode, isolation, review, land, after, from, allowTestChanges } = choices;
  const shared = { path: setup.workdir, runtime, model: model || null, effort };

  if (choices.intent === "talk") {
    const body = { ...shared, message: task, mode, isolation };
    return linkTo(sessionWork(await once((headers) => api.POST("/sessions", { body, headers }))));
  }

  const run = { ...shared, task: task.text, attachments: task.attachments, workflow: choices.workflow || null };
  if (choices.intent === "workflow") {
    return startRun({ ...run, inPlace: true, sessionKey: choices.sessionKey.trim() || null });
  }

  // The commands on show came from the usual branch. Another may have its own, which the person has not seen.
  const isUsual = choices.onto === setup.branch;
  return startRun({
    ...run,
    onto: choices.onto,
    install: overriding(choices.install, isUsual ? setup.install : []),
    checks: overriding(choices.checks, isUsual ? setup.checks : []),
    review,
    land: land ?? undefined,
    after: after ? [after] : [],
    source: from ? ({ kind: "branch", name: from } as const) : undefined,
    allowTestChanges,
  });
}

async function startRun(body: Schemas["NewRun"]): Promise<WorkLink> {
  return linkTo(runWork(await once((headers) => api.POST("/runs", { body, headers }))));
}

/** Unchanged commands are left out, so that the gate stays the one that is committed on the base. */
function overriding(typed: string, configured: string[]): string[] | undefined {
  if (typed === configured.join("\n")) return undefined;
  const lines = typed.split("\n").map((line) => line.trim());
  return lines.filter(Boolean);
}
