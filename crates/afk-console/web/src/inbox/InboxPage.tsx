// The Inbox: everything that waits for a person, answerable where it stands.

import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { ArrowUpRight, Inbox } from "lucide-react";
import type { ReactNode } from "react";
import { inboxQuery, useProject } from "../api/queries";
import { RunCard } from "../run/RunCard";
import { RequestCard } from "../session/RequestCard";
import { TroubleCard } from "../session/Trouble";
import { PageHeader } from "../shell/PageHeader";
import { Age } from "../ui/Age";
import { Badge } from "../ui/Badge";
import { buttonClass } from "../ui/Button";
import { EmptyState } from "../ui/Notice";
import { Loaded, PageBody } from "../ui/Page";
import { linkTo, type Work, workOf } from "../work/work";
import { LeftWords } from "./LeftWords";

export function InboxPage(): ReactNode {
  const inbox = useQuery(inboxQuery);
  // The oldest first, so that a new arrival never pushes a button from under a finger.
  const waiting = workOf(inbox.data).sort((a, b) => Date.parse(a.updatedAt) - Date.parse(b.updatedAt));
  return (
    <>
      <PageHeader title="Inbox" badge={waiting.length > 0 && <Badge tone="warn">{waiting.length}</Badge>} />
      <LeftWords waiting={waiting} />
      <PageBody className="max-w-3xl gap-7">
        <Loaded query={inbox} what="the Inbox">
          {() => (waiting.length === 0 ? <AllClear /> : waiting.map((work) => <Item key={work.id} work={work} />))}
        </Loaded>
      </PageBody>
    </>
  );
}

function Item({ work }: { work: Work }): ReactNode {
  const project = useProject(work.projectId);
  return (
    <article aria-label={work.title} className="flex flex-col gap-2">
      <div className="flex items-center gap-3 px-1 text-sm">
        <h2 className="mr-auto min-w-0 font-medium">
          <Link {...linkTo(work)} className="group flex items-center gap-1 py-1">
            <span className="truncate group-hover:underline">{work.title}</span>
            <ArrowUpRight className="size-3.5 text-faint" />
          </Link>
        </h2>
        <span className="max-w-28 shrink-0 truncate text-faint text-xs md:max-w-48">{project?.name}</span>
        <Age of={work.updatedAt} isShort className="shrink-0 text-faint text-xs" />
      </div>
      <WorkCard work={work} />
    </article>
  );
}

function WorkCard({ work }: { work: Work }): ReactNode {
  if (work.kind === "run") return <RunCard run={work.run} />;
  return work.session.request ? <RequestCard session={work.session} /> : <TroubleCard session={work.session} />;
}

function AllClear(): ReactNode {
  const start = (
    <Link to="/new" className={buttonClass()}>
      Start a session
    </Link>
  );
  return (
    <EmptyState icon={Inbox} title="Nothing needs you" action={start}>
      Questions, approvals, plans and failures appear here when an agent waits for you.
    </EmptyState>
  );
}
