// Project settings: the setup that is stored with a project, and what its repository adds.

import { useQuery } from "@tanstack/react-query";
import { Link, useSearch } from "@tanstack/react-router";
import type { ReactNode } from "react";
import type { Setup } from "../api/types";
import { SetupNotices } from "../new/SetupNotices";
import { PageHeader } from "../shell/PageHeader";
import { buttonClass } from "../ui/Button";
import { Loaded, PageBody } from "../ui/Page";
import { factsQuery, setupQuery } from "./queries";
import { RepositoryFacts } from "./RepositoryFacts";
import { SetupForm } from "./SetupForm";

export function ProjectSettingsPage(): ReactNode {
  const { path } = useSearch({ from: "/project/settings" });
  const setup = useQuery(setupQuery(path));
  return (
    <>
      <PageHeader title="Project settings" parent={setup.data?.name}>
        <Link to="/project" search={{ path }} activeOptions={{ exact: true }} className={buttonClass({ size: "sm" })}>
          Open the project
        </Link>
      </PageHeader>
      <PageBody className="max-w-3xl gap-7">
        <Loaded query={setup} what="the project">
          {(data) => <Contents key={data.projectId} setup={data} />}
        </Loaded>
      </PageBody>
    </>
  );
}

function Contents({ setup }: { setup: Setup }): ReactNode {
  const facts = useQuery(factsQuery(setup.root));
  return (
    <Loaded query={facts} what="the repository">
      {(data) => (
        <>
          <div>
            <h2 className="wrap-anywhere font-semibold text-xl tracking-tight">{setup.name}</h2>
            <p className="mt-1 text-faint text-sm">Stored with afk's data. Nothing is written into the repository.</p>
          </div>
          <SetupNotices setup={setup} />
          <SetupForm path={setup.root} facts={data} />
          <RepositoryFacts facts={data} />
        </>
      )}
    </Loaded>
  );
}
