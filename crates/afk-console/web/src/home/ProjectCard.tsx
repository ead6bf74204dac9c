// One project on Home: what waits, what runs and what shipped.

import { useMutation } from "@tanstack/react-query";
import { Link, useNavigate } from "@tanstack/react-router";
import { clsx } from "clsx";
import { Ellipsis, EyeOff, History, Plus, Settings } from "lucide-react";
import type { ReactNode } from "react";
import { api, unwrap } from "../api/client";
import { refreshLists } from "../api/live";
import { useShortPath } from "../api/queries";
import type { Project } from "../api/types";
import { Badge } from "../ui/Badge";
import { IconButton, iconButtonClass } from "../ui/Button";
import { Menu, MenuItem } from "../ui/Menu";
import { CARD } from "../ui/Page";
import { toast } from "../ui/toast";
import type { ProjectWork } from "../work/lists";
import { WorkRow } from "../work/WorkRow";
import { shortlist } from "../work/work";

const ROWS = 4;
/** However much waits or is at work. */
const MOST_ROWS = 8;

export function ProjectCard({ project, work }: ProjectWork): ReactNode {
  const short = useShortPath();
  const rows = shortlist(work, ROWS);
  return (
    <article aria-label={project.name} className={clsx(CARD, "overflow-hidden")}>
      <div className="flex flex-wrap items-center gap-x-2 py-2 pr-2 pl-4">
        <div className="flex min-w-0 flex-1 items-baseline gap-2">
          <h3 className="max-w-full shrink-0 truncate font-semibold">
            <Link to="/project" search={{ path: project.root }} className="-outline-offset-2 hover:underline">
              {project.name}
            </Link>
          </h3>
          <p className="truncate text-faint text-xs">{short(project.root)}</p>
        </div>
        <div className="flex gap-1.5 empty:hidden max-md:order-last max-md:w-full max-md:pb-1">
          {project.waiting > 0 && <Badge tone="warn">{project.waiting} waiting</Badge>}
          {project.working > 0 && <Badge tone="accent">{project.working} running</Badge>}
          {project.shipped > 0 && <Badge tone="good">{project.shipped} shipped this week</Badge>}
        </div>
        <ProjectControls project={project} />
      </div>
      <div className="border-t p-1">
        {rows.slice(0, MOST_ROWS).map((item) => (
          <WorkRow key={item.id} work={item} />
        ))}
        {rows.length > MOST_ROWS && (
          <Link
            to="/history"
            search={{ project: project.id }}
            className="block w-fit py-2 pr-3 pl-9.5 text-faint text-xs hover:text-ink"
          >
            {rows.length - MOST_ROWS} more
          </Link>
        )}
        {work.length === 0 && <p className="px-3 py-2 text-faint text-sm">Nothing recent. Start a session with +.</p>}
      </div>
    </article>
  );
}

function ProjectControls({ project }: { project: Project }): ReactNode {
  const navigate = useNavigate();
  const hide = useMutation({
    mutationFn: () => unwrap(api.DELETE("/projects/{id}", { params: { path: { id: project.id } } })),
    onSuccess: () => {
      toast(`${project.name} is hidden until you use it again.`);
      void refreshLists();
    },
  });

  return (
    <div className="flex">
      <Link
        to="/new"
        search={{ project: project.root }}
        aria-label={`New session in ${project.name}`}
        title="New session"
        className={iconButtonClass()}
      >
        <Plus />
      </Link>
      <Menu trigger={<IconButton icon={Ellipsis} label={`More for ${project.name}`} />}>
        <MenuItem icon={Settings} onClick={() => navigate({ to: "/project/settings", search: { path: project.root } })}>
          Project settings
        </MenuItem>
        <MenuItem icon={History} onClick={() => navigate({ to: "/history", search: { project: project.id } })}>
          Show history
        </MenuItem>
        <MenuItem icon={EyeOff} detail="Nothing is deleted" onClick={() => hide.mutate()}>
          Hide project
        </MenuItem>
      </Menu>
    </div>
  );
}
