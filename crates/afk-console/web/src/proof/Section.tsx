// One part of a proof of work.

import type { ReactNode } from "react";

export function Section({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <section aria-label={title} className="space-y-3 p-4">
      <h2 className="font-medium text-sm">{title}</h2>
      {children}
    </section>
  );
}

export function Remark({ children }: { children: ReactNode }): ReactNode {
  return <p className="wrap-anywhere text-faint text-sm">{children}</p>;
}
