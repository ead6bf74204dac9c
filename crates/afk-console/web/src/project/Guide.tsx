// The steps that make a project ready, one at a time.

import { useQuery } from "@tanstack/react-query";
import { Link, useNavigate } from "@tanstack/react-router";
import { clsx } from "clsx";
import type { ReactNode } from "react";
import { projectsQuery, useShortPath } from "../api/queries";
import type { Setup } from "../api/types";
import { engineName, hasEngine } from "../models/runtimes";
import { ProjectPicker } from "../new/ProjectPicker";
import { canShip } from "../new/start";
import { count } from "../text/format";
import { Button, buttonClass } from "../ui/Button";
import { CARD } from "../ui/Page";
import { StepMark } from "../ui/StepMark";
import { Ticked } from "../ui/Ticked";
import { Proposal } from "./Proposal";

interface Step {
  title: string;
  isDone: boolean;
  detail: string;
  /** Shown while it is the first step that is not done. */
  content?: ReactNode;
}

export function isReady(setup: Setup): boolean {
  return canShip(setup) && hasEngine(setup) && setup.checks.length > 0;
}

export function Guide({ setup, onLookAgain }: { setup: Setup; onLookAgain: () => void }): ReactNode {
  const folder = useShortPath()(setup.root);
  const lack = setup.isRepository ? "has no commit yet. Make one" : "is not one yet. Run `git init` there and commit";
  const steps: Step[] = [
    {
      title: "A git repository",
      isDone: canShip(setup),
      detail: canShip(setup) ? `${folder}, on ${setup.branch}.` : `${folder} ${lack}, or choose another folder.`,
      content: <OtherFolder setup={setup} onLookAgain={onLookAgain} />,
    },
    { title: "A workstation", isDone: true, detail: "Runs work on this machine. There is nothing to do." },
    {
      title: "A model",
      isDone: hasEngine(setup),
      detail: engineName(setup) ?? "Add a key, or use a server of your own.",
      content: (
        <Link to="/settings/$section" params={{ section: "models" }} className={buttonClass({ variant: "primary" })}>
          Set up a model
        </Link>
      ),
    },
    {
      title: "Confirm the setup",
      isDone: setup.checks.length > 0,
      detail:
        setup.checks.length > 0
          ? `Every change must pass ${count(setup.checks.length, "check")}.`
          : "The commands that prove a change. Nothing is written into the repository.",
      content: <Proposal path={setup.root} />,
    },
    {
      title: "Start the first task",
      isDone: false,
      detail: "Say what should change. An agent builds it, the checks prove it, and afk lands it.",
      content: (
        <Link
          to="/new"
          search={{ project: setup.root, intent: "ship" }}
          className={buttonClass({ variant: "primary" })}
        >
          Start a task
        </Link>
      ),
    },
  ];
  const current = steps.find((step) => !step.isDone);

  return (
    <section aria-label="Guide" className="flex flex-col gap-4">
      <h2 className="wrap-anywhere font-semibold text-xl tracking-tight">
        {isReady(setup) ? `${setup.name} is ready to ship` : `Get ${setup.name} ready to ship`}
      </h2>
      <ol className={clsx(CARD, "divide-y")}>
        {steps.map((step, index) => (
          <li key={step.title} aria-current={step === current ? "step" : undefined} className="px-4 py-3">
            <div className="flex items-center gap-3.5">
              <StepMark number={index + 1} isDone={step.isDone} isCurrent={step === current} />
              <div className="min-w-0">
                <h3 className={clsx("font-medium text-sm", step !== current && "text-muted")}>{step.title}</h3>
                <p className="wrap-anywhere text-faint text-xs">
                  <Ticked text={step.detail} />
                </p>
              </div>
            </div>
            {step === current && <div className="mt-3 mb-1 md:ml-9.5">{step.content}</div>}
          </li>
        ))}
      </ol>
    </section>
  );
}

function OtherFolder({ setup, onLookAgain }: { setup: Setup; onLookAgain: () => void }): ReactNode {
  const navigate = useNavigate();
  const projects = useQuery(projectsQuery).data ?? [];
  return (
    <div className="flex flex-wrap items-center gap-2">
      <Button variant="primary" onClick={onLookAgain}>
        Look again
      </Button>
      <ProjectPicker
        projects={projects}
        setup={setup}
        onPick={(path) => navigate({ to: "/project", search: { path } })}
      />
    </div>
  );
}
