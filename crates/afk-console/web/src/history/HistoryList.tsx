// The sessions or runs that match History's filters.

import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { clsx } from "clsx";
import { Archive, MessagesSquare, Rocket, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { LIVE } from "../api/queries";
import { Button, buttonClass } from "../ui/Button";
import { EmptyState } from "../ui/Notice";
import { CARD, Loaded } from "../ui/Page";
import { HistoryRow } from "./HistoryRow";
import { type Filters, fetchPage } from "./pages";

export function HistoryList({ filters }: { filters: Filters }): ReactNode {
  const history = useInfiniteQuery({
    // A search of every transcript is too dear to repeat whenever an agent takes a step.
    queryKey: filters.words ? ["search", filters] : [LIVE, "history", filters],
    queryFn: ({ pageParam }) => fetchPage(filters, pageParam),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next,
    select: ({ pages }) => pages.flatMap((page) => page.items),
    staleTime: 0,
    placeholderData: keepPreviousData,
  });

  return (
    <Loaded query={history} what="history">
      {(items) =>
        items.length === 0 ? (
          <Nothing filters={filters} />
        ) : (
          <>
            <ul aria-label="Results" className={clsx(CARD, "divide-y overflow-hidden")}>
              {items.map((work) => (
                <HistoryRow key={work.id} work={work} words={filters.words} />
              ))}
            </ul>
            {history.hasNextPage && (
              <Button
                className="self-center"
                isBusy={history.isFetchingNextPage}
                onClick={() => history.fetchNextPage()}
              >
                Show more
              </Button>
            )}
          </>
        )
      }
    </Loaded>
  );
}

function Nothing({ filters }: { filters: Filters }): ReactNode {
  if (filters.words) {
    return (
      <EmptyState icon={SearchX} title="No transcript matches">
        Try fewer words{filters.project && ", or search all projects"}.
      </EmptyState>
    );
  }
  if (filters.shelf === "archived") {
    return (
      <EmptyState icon={Archive} title="Nothing is archived">
        Archive a session from its menu to take it out of the way. You can still search and restore it.
      </EmptyState>
    );
  }
  const start = (
    <Link to="/new" className={buttonClass()}>
      Start a session
    </Link>
  );
  return filters.shelf === "runs" ? (
    <EmptyState icon={Rocket} title="No runs yet" action={start}>
      Choose Ship when you start a session, and afk builds, proves and lands the change by itself.
    </EmptyState>
  ) : (
    <EmptyState icon={MessagesSquare} title="No sessions yet" action={start}>
      Sessions that you start here or in a terminal are listed here.
    </EmptyState>
  );
}
