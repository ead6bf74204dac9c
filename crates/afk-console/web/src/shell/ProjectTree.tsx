// The sidebar's projects, each with its sessions and runs.

import { useQuery } from "@tanstack/react-query";
import { Link, useParams } from "@tanstack/react-router";
import { clsx } from "clsx";
import { ChevronDown, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { projectsQuery } from "../api/queries";
import { foldedProjects } from "../state/preferences";
import { useStore } from "../state/store";
import { StateIcon } from "../ui/Badge";
import { iconButtonClass } from "../ui/Button";
import { NAV_ROW } from "../ui/navRow";
import { type ProjectWork, useProjectWork } from "../work/lists";
import { WorkChanges } from "../work/WorkChanges";
import { isLive, linkTo, shortlist, type Work } from "../work/work";

const ROWS = 6;

/** The rows of one project. The open one is always among them. */
export function sidebarWork(all: Work[], openId: string | undefined): Work[] {
  const listed = shortlist(all, ROWS);
  return all.filter((work) => listed.includes(work) || work.id === openId);
}

export function ProjectTree(): ReactNode {
  const projects = useProjectWork();
  const isEmpty = useQuery(projectsQuery).data?.length === 0;
  return (
    <div className="mt-4 flex min-h-0 flex-1 flex-col gap-3 overflow-y-auto px-2">
      {projects.map((entry) => (
        <ProjectBranch key={entry.project.id} {...entry} />
      ))}
      {isEmpty && <p className="px-2 text-faint text-xs">Start a session, and its project appears here.</p>}
    </div>
  );
}

function ProjectBranch({ project, work }: ProjectWork): ReactNode {
  const folded = useStore(foldedProjects);
  const isFolded = folded.includes(project.id);
  const rows = sidebarWork(work, useParams({ strict: false }).id);
  const mostUrgent = work.find(isLive);

  function toggle(): void {
    foldedProjects.set(isFolded ? folded.filter((id) => id !== project.id) : [...folded, project.id]);
  }

  return (
    <section aria-label={project.name} className="group flex flex-col gap-px">
      <div className="flex items-center pr-1">
        <Link
          to="/project"
          search={{ path: project.root }}
          title={project.root}
          className="truncate rounded-md py-1.25 pr-1 pl-2 font-medium text-faint text-xs -outline-offset-2 hover:text-ink aria-[current=page]:text-ink"
        >
          {project.name}
        </Link>
        <button
          type="button"
          aria-expanded={!isFolded}
          aria-label={`Work in ${project.name}`}
          onClick={toggle}
          className="flex h-7 flex-1 items-center gap-1.5 rounded-md pr-2 pl-1 text-faint -outline-offset-2 hover:text-ink"
        >
          <ChevronDown className={clsx("size-3 transition-transform", isFolded && "-rotate-90")} />
          {isFolded && mostUrgent && <StateIcon state={mostUrgent.state} />}
        </button>
        <Link
          to="/new"
          search={{ project: project.root }}
          aria-label={`New session in ${project.name}`}
          className={clsx(
            iconButtonClass({ size: "sm" }),
            "pointer-fine:opacity-0 focus-visible:opacity-100 group-hover:opacity-100",
          )}
        >
          <Plus className="size-3.5" />
        </Link>
      </div>
      {!isFolded && rows.map((row) => <WorkRow key={row.id} work={row} />)}
      {!isFolded && rows.length < work.length && (
        <Link
          to="/history"
          search={{ project: project.id }}
          className="w-fit py-1 pl-8.5 text-faint text-xs hover:text-ink"
        >
          More in History
        </Link>
      )}
    </section>
  );
}

function WorkRow({ work }: { work: Work }): ReactNode {
  return (
    <Link {...linkTo(work)} title={`${work.title} (${work.state.label})`} className={NAV_ROW}>
      <span className="grid w-4 shrink-0 place-items-center">
        <StateIcon state={work.state} />
      </span>
      <span className={clsx("mr-auto truncate", work.state.kind === "waiting" && "font-medium text-ink")}>
        {work.title}
      </span>
      <WorkChanges work={work} />
    </Link>
  );
}
