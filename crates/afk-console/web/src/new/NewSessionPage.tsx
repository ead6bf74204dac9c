// New session. The address can fill it in, and nothing is created until the person confirms.

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useNavigate, useSearch } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { projectsQuery } from "../api/queries";
import type { Project } from "../api/types";
import { setupQuery } from "../project/queries";
import { PageHeader } from "../shell/PageHeader";
import { Loaded, PageBody } from "../ui/Page";
import { ProjectPicker } from "./ProjectPicker";
import { TaskForm } from "./TaskForm";

export function NewSessionPage(): ReactNode {
  const projects = useQuery(projectsQuery);
  return (
    <>
      <PageHeader title="New session" />
      <PageBody className="max-w-3xl gap-4 md:pt-[7dvh]">
        <Loaded query={projects} what="projects">
          {(all) => <NewSession projects={all} />}
        </Loaded>
      </PageBody>
    </>
  );
}

function NewSession({ projects }: { projects: Project[] }): ReactNode {
  const search = useSearch({ from: "/new" });
  const navigate = useNavigate();
  // Fixed on arrival: work elsewhere must not change the project under a half-written task.
  const [lastUsed] = useState(() => projects.toSorted((a, b) => Date.parse(b.usedAt) - Date.parse(a.usedAt))[0]?.root);
  const path = search.project ?? lastUsed;

  const setup = useQuery({ ...setupQuery(path), placeholderData: keepPreviousData });

  return (
    <>
      <div className="flex flex-wrap items-center justify-between gap-x-4 gap-y-3">
        <h2 className="font-semibold text-xl tracking-tight max-md:sr-only">What should the agent do?</h2>
        <ProjectPicker
          projects={projects}
          setup={setup.data}
          onPick={(project) => navigate({ to: "/new", search: { ...search, project }, replace: true })}
        />
      </div>
      <Loaded query={setup} what="the project">
        {(data) => (
          <TaskForm
            key={search.task}
            setup={data}
            isSettled={!setup.isPlaceholderData}
            given={search.task}
            intent={search.intent}
          />
        )}
      </Loaded>
    </>
  );
}
