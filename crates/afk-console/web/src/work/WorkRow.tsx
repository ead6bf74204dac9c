// A session or a run as one row of a page's list.

import { Link } from "@tanstack/react-router";
import { clsx } from "clsx";
import type { ReactNode } from "react";
import { STATE_TONES } from "../text/states";
import { Age } from "../ui/Age";
import { StateIcon, TONE_TEXT } from "../ui/Badge";
import { WorkChanges } from "./WorkChanges";
import { linkTo, type Work } from "./work";

export function WorkRow({ work }: { work: Work }): ReactNode {
  return (
    <Link
      {...linkTo(work)}
      className="flex h-9 items-center gap-3 rounded-lg px-3 text-sm -outline-offset-2 hover:bg-hover max-md:h-11"
    >
      <StateIcon state={work.state} />
      <span className="mr-auto truncate">{work.title}</span>
      <WorkChanges work={work} />
      <span
        aria-hidden
        className={clsx("w-26 shrink-0 text-right text-xs max-md:hidden", TONE_TEXT[STATE_TONES[work.state.kind]])}
      >
        {work.state.label}
      </span>
      <Age of={work.updatedAt} isShort className="w-7 shrink-0 text-right text-faint text-xs tabular-nums" />
    </Link>
  );
}
