// What New session asks for, and how it becomes a session or a run.

import { api, once } from "../api/client";
import type { Attachment, Effort, Isolation, PermissionMode, Setup } from "../api/types";
import type { Faults } from "../state/form";
import { required } from "../text/rules";
import { linkTo, runWork, sessionWork, type WorkLink } from "../work/work";

export interface Choices {
  intent: "talk" | "ship";
  model: string;
  effort: Effort | null;
  mode: PermissionMode;
  isolation: Isolation;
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
    model: setup.model ?? "",
    effort: setup.effort ?? null,
    mode: setup.mode,
    isolation: "in_place",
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

export function faultsOf(choices: Choices, setup: Setup): Faults<Choices> {
  const lacksChecks = choices.intent === "ship" && setup.checks.length === 0;
  const isMadeAlready = choices.intent === "ship" && choices.from !== "";
  return {
    model: isMadeAlready ? undefined : required(choices.model, "Choose a model."),
    checks: lacksChecks
      ? required(choices.checks, "Set up the project, or give a command that proves the change.")
      : undefined,
  };
}

/** Starts the work, and returns the link to it. */
export async function start(setup: Setup, task: Task, choices: Choices): Promise<WorkLink> {
  const { model, effort, mode, isolation, review, land, after, from, allowTestChanges } = choices;
  const shared = { path: setup.workdir, model: model || null, effort };

  if (choices.intent === "talk") {
    const body = { ...shared, message: task, mode, isolation };
    return linkTo(sessionWork(await once((headers) => api.POST("/sessions", { body, headers }))));
  }

  // The commands on show came from the usual branch. Another may have its own, which the person has not seen.
  const isUsual = choices.onto === setup.branch;
  const body = {
    ...shared,
    task: task.text,
    attachments: task.attachments,
    onto: choices.onto,
    install: overriding(choices.install, isUsual ? setup.install : []),
    checks: overriding(choices.checks, isUsual ? setup.checks : []),
    review,
    land: land ?? undefined,
    after: after ? [after] : [],
    source: from ? ({ kind: "branch", name: from } as const) : undefined,
    allowTestChanges,
  };
  return linkTo(runWork(await once((headers) => api.POST("/runs", { body, headers }))));
}

/** Unchanged commands are left out, so that the gate stays the one that is committed on the base. */
function overriding(typed: string, configured: string[]): string[] | undefined {
  if (typed === configured.join("\n")) return undefined;
  const lines = typed.split("\n").map((line) => line.trim());
  return lines.filter(Boolean);
}
