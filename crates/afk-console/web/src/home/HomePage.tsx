// Home: what waits, what each project is doing, and what it all costs.

import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { ArrowRight, CircleDot, Search } from "lucide-react";
import type { ReactNode } from "react";
import { agentSettingsQuery, projectsQuery, providersQuery } from "../api/queries";
import { NoModelNotice } from "../models/NoModelNotice";
import { hasEngine } from "../models/runtimes";
import { isPaletteOpen } from "../palette/state";
import { PageHeader } from "../shell/PageHeader";
import { count } from "../text/format";
import { IconButton } from "../ui/Button";
import { Loaded, PageBody } from "../ui/Page";
import { useProjectWork, useWaitingCount } from "../work/lists";
import { FirstSteps } from "./FirstSteps";
import { ProjectCard } from "./ProjectCard";
import { Spending } from "./Spending";

export function HomePage(): ReactNode {
  const projects = useQuery(projectsQuery);
  const lacksModel = useLacksModel();
  return (
    <>
      <PageHeader title="Home">
        <IconButton icon={Search} label="Search" className="md:hidden" onClick={() => isPaletteOpen.set(true)} />
      </PageHeader>
      <PageBody className="@container max-w-6xl gap-6">
        <Loaded query={projects} what="projects">
          {(all) => (all.length === 0 ? <FirstSteps lacksModel={lacksModel} /> : <Overview lacksModel={lacksModel} />)}
        </Loaded>
      </PageBody>
    </>
  );
}

function Overview({ lacksModel }: { lacksModel: boolean }): ReactNode {
  const projects = useProjectWork();
  const waitingFirst = projects.toSorted((a, b) => Math.sign(b.project.waiting) - Math.sign(a.project.waiting));
  return (
    <>
      <WaitingBanner />
      {lacksModel && <NoModelNotice />}
      <div className="grid @4xl:grid-cols-[minmax(0,1fr)_21rem] grid-cols-1 items-start gap-6">
        <section aria-labelledby="projects" className="flex flex-col gap-3">
          <h2 id="projects" className="font-medium text-muted text-sm">
            Projects
          </h2>
          {waitingFirst.map((entry) => (
            <ProjectCard key={entry.project.id} {...entry} />
          ))}
        </section>
        <Spending />
      </div>
    </>
  );
}

function WaitingBanner(): ReactNode {
  const waiting = useWaitingCount();
  if (waiting === 0) return null;
  return (
    <Link
      to="/inbox"
      className="flex items-center gap-3 rounded-xl border border-warn/20 bg-warn-soft px-4 py-3 text-sm transition-colors hover:border-warn/50"
    >
      <CircleDot className="stroke-[2.25] text-warn" />
      <span className="mr-auto font-medium">
        {count(waiting, "thing")} {waiting === 1 ? "needs" : "need"} you
      </span>
      <span className="flex items-center gap-1.5 font-medium text-warn">
        Open Inbox
        <ArrowRight className="size-3.5" />
      </span>
    </Link>
  );
}

/** With no model named, afk takes the usual one of the first provider that has a key. */
function useLacksModel(): boolean {
  const defaults = useQuery(agentSettingsQuery).data;
  const providers = useQuery(providersQuery).data;
  if (!defaults || !providers) return false;
  return !hasEngine(defaults) && !providers.some((provider) => provider.keySource && provider.suggestedModel);
}
