// What a person should know of a project before work starts in it.

import type { ReactNode } from "react";
import type { Setup } from "../api/types";
import { sentence } from "../text/format";
import { Notice } from "../ui/Notice";
import { Ticked } from "../ui/Ticked";
import { TrustReview } from "./TrustReview";

export function SetupNotices({ setup }: { setup: Setup }): ReactNode {
  return (
    <>
      {setup.untrusted.length > 0 && <TrustReview setup={setup} />}
      {setup.warnings.map((warning) => (
        <Notice key={warning} tone="warn">
          <Ticked text={sentence(warning)} />
        </Notice>
      ))}
    </>
  );
}
