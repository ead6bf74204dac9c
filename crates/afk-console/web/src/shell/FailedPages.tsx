// What is shown in place of a page that does not exist or could not be drawn.

import { Link } from "@tanstack/react-router";
import { Compass, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { errorText } from "../api/errors";
import { Button, buttonClass } from "../ui/Button";
import { EmptyState } from "../ui/Notice";
import { PageHeader } from "./PageHeader";

export function MissingPage(): ReactNode {
  const home = (
    <Link to="/" className={buttonClass()}>
      Go to Home
    </Link>
  );
  return (
    <>
      <PageHeader title="Not found" />
      <EmptyState icon={Compass} title="There is no page here" action={home}>
        Check the address, or start again from Home.
      </EmptyState>
    </>
  );
}

export function BrokenPage({ error }: { error: unknown }): ReactNode {
  return (
    <>
      <PageHeader title="Something went wrong" hasBack />
      <EmptyState
        icon={TriangleAlert}
        title="This page could not be shown"
        action={<Button onClick={() => location.reload()}>Reload</Button>}
      >
        {errorText(error)} Your agents are not affected.
      </EmptyState>
    </>
  );
}
