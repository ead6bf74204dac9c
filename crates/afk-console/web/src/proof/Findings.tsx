// What a green gate cannot vouch for, grouped by kind.

import { clsx } from "clsx";
import { CircleCheck, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Finding } from "../api/types";
import { Ticked } from "../ui/Ticked";

/** The gravest first. */
const TITLES: Record<Finding["kind"], string> = {
  credential: "Holds what looks like a credential",
  own_settings: "Changes afk's own settings",
  gate_changed: "Changes what defines the gate",
  test_vanished: "Removes tests",
  test_skipped: "Skips tests",
  base_test_fails: "Fails the base's version of a test",
  risk: "Touches T3 paths",
};

interface FindingsProps {
  findings: readonly Finding[];
  /** A person has let them all through. */
  isApproved?: boolean;
}

export function Findings({ findings, isApproved }: FindingsProps): ReactNode {
  return Object.entries(TITLES).map(([kind, title]) => {
    const group = findings.filter((finding) => finding.kind === kind);
    if (group.length === 0) return null;
    const isOpen = !isApproved && group.some((finding) => !finding.waiver);
    const Icon = isOpen ? TriangleAlert : CircleCheck;
    return (
      <div key={kind} className={clsx("rounded-lg px-3 py-2", isOpen ? "bg-warn-soft" : "bg-hover")}>
        <p className="flex items-center gap-2 font-medium text-sm">
          <Icon className={clsx("size-3.5", isOpen ? "text-warn" : "text-faint")} />
          {title}
        </p>
        <ul aria-label={title} className="wrap-anywhere mt-0.5 space-y-1 pl-5.5 text-muted text-xs">
          {group.map(({ path, detail, waiver }, index) => (
            <li key={index}>
              <code className="text-ink">{path}</code>: <Ticked text={detail} />
              {waiver && <span className="block text-faint">Approved in advance by {waiver}.</span>}
            </li>
          ))}
        </ul>
      </div>
    );
  });
}
