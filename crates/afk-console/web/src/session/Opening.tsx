// The page of a session or a run that has not loaded, or cannot.

import { Link } from "@tanstack/react-router";
import { SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { hasCode } from "../api/errors";
import { PageHeader } from "../shell/PageHeader";
import { capitalised } from "../text/format";
import { buttonClass } from "../ui/Button";
import { EmptyState, ErrorNotice } from "../ui/Notice";
import { Loading } from "../ui/Spinner";

export function Opening({ what, error }: { what: "session" | "run"; error: unknown }): ReactNode {
  const history = (
    <Link to="/history" className={buttonClass()}>
      Search the history
    </Link>
  );
  return (
    <>
      <PageHeader title={capitalised(what)} hasBack />
      {hasCode(error, "not_found") ? (
        <EmptyState icon={SearchX} title={`There is no such ${what}`} action={history}>
          It may have been deleted.
        </EmptyState>
      ) : (
        <ErrorNotice error={error} className="m-4" />
      )}
      {!error && <Loading>Opening the {what}</Loading>}
    </>
  );
}
