// History: every session and run, and a search through all transcripts. The filters live in the address.

import { useQuery } from "@tanstack/react-query";
import { Link, useNavigate, useSearch } from "@tanstack/react-router";
import { CalendarClock, Search } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { projectsQuery } from "../api/queries";
import { PageHeader } from "../shell/PageHeader";
import { useSettled } from "../state/time";
import { buttonClass } from "../ui/Button";
import { Input, Select } from "../ui/Field";
import { PageBody } from "../ui/Page";
import { Segmented } from "../ui/Segmented";
import { HistoryList } from "./HistoryList";
import type { Shelf } from "./pages";

const SHELVES: { value: Shelf; label: string }[] = [
  { value: "sessions", label: "Sessions" },
  { value: "runs", label: "Runs" },
  { value: "archived", label: "Archived" },
];

const TYPING_MS = 200;

export function HistoryPage(): ReactNode {
  const search = useSearch({ from: "/history" });
  const navigate = useNavigate();
  const projects = useQuery(projectsQuery).data ?? [];
  const words = useSettled(search.q?.trim() ?? "", TYPING_MS);
  const shelf = SHELVES.find(({ value }) => value === search.show)?.value ?? "sessions";

  function change(filters: typeof search): void {
    void navigate({ to: "/history", search: { ...search, ...filters }, replace: true });
  }

  return (
    <>
      <PageHeader title="History">
        <Link to="/settings/$section" params={{ section: "history" }} className={buttonClass({ variant: "ghost" })}>
          <CalendarClock className="size-3.5" />
          Retention
        </Link>
      </PageHeader>
      <PageBody className="max-w-4xl gap-4">
        <search className="flex flex-wrap items-center gap-2">
          <SearchBox text={search.q ?? ""} onChange={(q) => change({ q })} />
          <Select
            aria-label="Project"
            value={search.project ?? ""}
            options={[
              { value: "", label: "All projects" },
              ...projects.map(({ id, name }) => ({ value: id, label: name })),
            ]}
            onChange={(project) => change({ project })}
            className="min-w-0 max-md:flex-1 md:w-40"
          />
          {!search.q && (
            <Segmented label="Show" value={shelf} options={SHELVES} onChange={(show) => change({ show })} />
          )}
        </search>
        <HistoryList filters={{ words, shelf, project: search.project }} />
      </PageBody>
    </>
  );
}

/** Uncontrolled, because the address changes a moment after each key, and the caret would jump. */
function SearchBox({ text, onChange }: { text: string; onChange: (text: string) => void }): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    if (input.current && document.activeElement !== input.current) input.current.value = text;
  }, [text]);

  return (
    <div className="relative min-w-48 flex-1 max-md:basis-full">
      <Search className="pointer-events-none absolute inset-y-0 left-2.5 my-auto size-3.5 text-faint" />
      <Input
        ref={input}
        type="search"
        aria-label="Search all transcripts"
        placeholder="Search all transcripts"
        onChange={(event) => onChange(event.target.value)}
        className="pl-8"
      />
    </div>
  );
}
