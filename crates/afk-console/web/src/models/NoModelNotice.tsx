// Says that no model is set up, and where to set one up.

import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { Notice } from "../ui/Notice";
import { Ticked } from "../ui/Ticked";

export function NoModelNotice({ reason = "No model is set up yet." }: { reason?: string }): ReactNode {
  return (
    <Notice tone="warn">
      <Ticked text={reason} />{" "}
      <Link to="/settings/$section" params={{ section: "models" }} className="link">
        Set up a model
      </Link>
    </Notice>
  );
}
