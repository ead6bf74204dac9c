// What Home shows before there is any project.

import { Link } from "@tanstack/react-router";
import { clsx } from "clsx";
import type { ReactNode } from "react";
import { buttonClass } from "../ui/Button";
import { CARD } from "../ui/Page";
import { StepMark } from "../ui/StepMark";

export function FirstSteps({ lacksModel }: { lacksModel: boolean }): ReactNode {
  return (
    <div className="m-auto w-full max-w-lg md:pb-16">
      <img src="/icon.svg" alt="" className="size-10" />
      <h2 className="mt-5 text-balance font-semibold text-2xl tracking-tight">Hand over a task, and walk away</h2>
      <p className="mt-2 text-muted">An agent does the work, your checks prove it, and afk lands it on your branch.</p>
      <ol className={clsx(CARD, "mt-7 divide-y")}>
        <Step number={1} isDone={!lacksModel} title="Choose a model" detail="Add a key, or use a server of your own.">
          <Link
            to="/settings/$section"
            params={{ section: "models" }}
            className={buttonClass({ variant: lacksModel ? "primary" : "secondary" })}
          >
            {lacksModel ? "Add a model" : "Change"}
          </Link>
        </Step>
        <Step number={2} title="Start a session" detail="Pick a folder and say what you want.">
          <Link to="/new" className={buttonClass({ variant: lacksModel ? "secondary" : "primary" })}>
            Start
          </Link>
        </Step>
        <Step number={3} title="Set up a project" detail="Confirm the checks that prove a change.">
          <Link to="/project" className={buttonClass()}>
            Set up
          </Link>
        </Step>
        <Step number={4} title="Take it with you" detail="Answer the agent from your phone.">
          <Link to="/settings/$section" params={{ section: "devices" }} className={buttonClass()}>
            Pair
          </Link>
        </Step>
      </ol>
    </div>
  );
}

interface StepProps {
  number: number;
  title: string;
  detail: string;
  isDone?: boolean;
  children: ReactNode;
}

function Step({ number, title, detail, isDone, children }: StepProps): ReactNode {
  return (
    <li className="flex items-center gap-3.5 p-4">
      <StepMark number={number} isDone={isDone} />
      <div className="mr-auto">
        <h3 className="font-medium text-sm">{title}</h3>
        <p className="text-faint text-xs">{detail}</p>
      </div>
      <div className="grid min-w-20 shrink-0">{children}</div>
    </li>
  );
}
