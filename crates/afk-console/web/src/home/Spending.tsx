// What the models have cost: a total, a chart by the day, and each project's share.

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { type ReactNode, useState } from "react";
import { api, unwrap } from "../api/client";
import { useProject } from "../api/queries";
import { cost, tokens } from "../text/format";
import { CARD, Loaded } from "../ui/Page";
import { Segmented } from "../ui/Segmented";
import { BarChart } from "./BarChart";
import { byDay, byProject, type Day, type Total, totalOf } from "./totals";

const RANGES = ["7", "30", "90"].map((value) => ({ value, label: `${value}d` }));

/** Spending moves with every reply, and is not worth fetching at each. */
const REFRESH_MS = 15_000;

export function Spending(): ReactNode {
  const [range, setRange] = useState("30");
  const days = Number(range);
  const spending = useQuery({
    queryKey: ["spending", days],
    queryFn: async () => {
      const { items } = await unwrap(api.GET("/spending", { params: { query: { days } } }));
      return byDay(items, days, new Date());
    },
    staleTime: 0,
    refetchInterval: REFRESH_MS,
    placeholderData: keepPreviousData,
  });

  return (
    <section aria-labelledby="spending" className="flex flex-col gap-3">
      <h2 id="spending" className="font-medium text-muted text-sm">
        Spending
      </h2>
      <div className={clsx(CARD, "p-4")}>
        <Loaded query={spending} what="spending">
          {(data) => (
            <Report days={data}>
              <Segmented label="Period" value={range} options={RANGES} onChange={setRange} />
            </Report>
          )}
        </Loaded>
      </div>
    </section>
  );
}

function Report({ days, children }: { days: Day[]; children: ReactNode }): ReactNode {
  const [pointedAt, setPointedAt] = useState<number | null>(null);
  const pointed = pointedAt === null ? undefined : days[pointedAt];
  const whole = totalOf(days);
  const shown = pointed ?? whole;
  // Where no model has a price, tokens are all there is to chart.
  const isPriced = whole.costUsd > 0 || whole.tokens === 0;
  const bars = days.map((day) => ({ label: dayName(day.date), value: isPriced ? day.costUsd : day.tokens }));
  const projects = byProject(days.flatMap((day) => day.hours));

  return (
    <>
      <div className="mb-5 flex items-start justify-between gap-3">
        <div className="min-w-0">
          <p className="font-semibold text-2xl tabular-nums tracking-tight">{amount(shown)}</p>
          <p className="truncate text-faint text-xs">
            {pointed ? dayName(pointed.date) : `${days.length} days`} · {tokens(shown.tokens)} tokens
          </p>
        </div>
        {children}
      </div>
      <BarChart
        title={isPriced ? "Cost by day" : "Tokens by day"}
        bars={bars}
        format={isPriced ? cost : tokens}
        pointedAt={pointedAt}
        onPoint={setPointedAt}
      />
      <div className="mt-4 flex flex-col gap-1.5 border-t pt-3 text-sm">
        {projects.map((total) => (
          <ProjectShare key={total.projectId} projectId={total.projectId} total={total} />
        ))}
        {projects.length === 0 && <p className="text-faint">Nothing spent yet. Costs appear as agents work.</p>}
        {whole.unpricedTokens > 0 && (
          <p className="text-faint text-xs">
            The cost leaves out {tokens(whole.unpricedTokens)} tokens with no known price.
          </p>
        )}
      </div>
    </>
  );
}

function ProjectShare({ projectId, total }: { projectId: string; total: Total }): ReactNode {
  return (
    <p className="flex items-baseline gap-3">
      <span className="mr-auto truncate text-muted">{useProject(projectId)?.name ?? "A hidden project"}</span>
      <span className="shrink-0 text-faint text-xs tabular-nums">{tokens(total.tokens)} tokens</span>
      <span className="min-w-14 text-right tabular-nums">{amount(total)}</span>
    </p>
  );
}

function amount(total: Total): string {
  return cost(total.costUsd === 0 && total.unpricedTokens > 0 ? null : total.costUsd);
}

function dayName(date: Date): string {
  return date.toLocaleDateString(undefined, { day: "numeric", month: "short" });
}
