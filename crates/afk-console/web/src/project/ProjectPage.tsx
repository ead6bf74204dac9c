// A project: the guide until it is ready, then its work and its issues.

import { useQuery } from "@tanstack/react-query";
import { Link, useSearch } from "@tanstack/react-router";
import { clsx } from "clsx";
import { Plus, Settings } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useProject, useShortPath } from "../api/queries";
import type { Setup } from "../api/types";
import { SetupNotices } from "../new/SetupNotices";
import { canShip } from "../new/start";
import { Group } from "../settings/layout";
import { PageHeader } from "../shell/PageHeader";
import { Button, buttonClass, iconButtonClass } from "../ui/Button";
import { CARD, Loaded, PageBody } from "../ui/Page";
import { WorkRow } from "../work/WorkRow";
import { shortlist, type Work } from "../work/work";
import { Guide, isReady } from "./Guide";
import { Issues } from "./Issues";
import { setupQuery, useWorkIn } from "./queries";

const ROWS = 8;

export function ProjectPage(): ReactNode {
  const setup = useQuery(setupQuery(useSearch({ from: "/project" }).path));
  const short = useShortPath();
  const folder = setup.data && (
    <span className="min-w-0 truncate text-faint text-xs max-md:hidden">{short(setup.data.root)}</span>
  );
  return (
    <>
      <PageHeader title={setup.data?.name ?? "Project"} badge={folder}>
        {setup.data && <Controls setup={setup.data} />}
      </PageHeader>
      <PageBody className="max-w-3xl gap-7">
        <Loaded query={setup} what="the project">
          {(data) => <Contents key={data.projectId} setup={data} onLookAgain={() => setup.refetch()} />}
        </Loaded>
      </PageBody>
    </>
  );
}

function Controls({ setup }: { setup: Setup }): ReactNode {
  return (
    <>
      {canShip(setup) && (
        <Link
          to="/project/settings"
          search={{ path: setup.root }}
          aria-label="Project settings"
          title="Project settings"
          className={iconButtonClass()}
        >
          <Settings />
        </Link>
      )}
      <Link to="/new" search={{ project: setup.root }} className={buttonClass({ size: "sm" })}>
        <Plus className="size-3.5" />
        New session
      </Link>
    </>
  );
}

function Contents({ setup, onLookAgain }: { setup: Setup; onLookAgain: () => void }): ReactNode {
  const work = useWorkIn(setup.projectId);
  // The hub keeps a list only for a project that has been used or set up.
  const isKnown = useProject(setup.projectId) !== undefined;
  return (
    <>
      <SetupNotices setup={setup} />
      {(!isReady(setup) || work?.length === 0) && <Guide setup={setup} onLookAgain={onLookAgain} />}
      {work && work.length > 0 && <WorkList project={setup.projectId} work={work} />}
      {isReady(setup) && isKnown && <Issues setup={setup} />}
    </>
  );
}

function WorkList({ project, work }: { project: string; work: Work[] }): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  const rows = showsAll ? work : shortlist(work, ROWS);
  const history = (
    <Link to="/history" search={{ project }} className="text-faint text-xs hover:text-ink">
      Search in History
    </Link>
  );
  return (
    <Group title="Sessions and runs" action={history}>
      <div className={clsx(CARD, "p-1")}>
        {rows.map((row) => (
          <WorkRow key={row.id} work={row} />
        ))}
        {rows.length < work.length && (
          <Button size="sm" variant="ghost" className="ml-7" onClick={() => setShowsAll(true)}>
            Show {work.length - rows.length} more
          </Button>
        )}
      </div>
    </Group>
  );
}
