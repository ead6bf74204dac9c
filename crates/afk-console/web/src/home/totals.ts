// Adds the hub's hourly spending up by the day and by the project.

import type { Outlay } from "../api/types";

export interface Total {
  costUsd: number;
  tokens: number;
  unpricedTokens: number;
}

export interface Day extends Total {
  date: Date;
  hours: Outlay[];
}

export function totalOf(parts: Total[]): Total {
  const total = { costUsd: 0, tokens: 0, unpricedTokens: 0 };
  for (const part of parts) {
    total.costUsd += part.costUsd;
    total.tokens += part.tokens;
    total.unpricedTokens += part.unpricedTokens;
  }
  return total;
}

/** The last `length` days of the reader's own calendar, oldest first, with the empty ones too. */
export function byDay(hours: Outlay[], length: number, today: Date): Day[] {
  const grouped = groupBy(hours, ({ hour }) => new Date(hour).toDateString());
  return Array.from({ length }, (_, index) => {
    const date = new Date(today.getFullYear(), today.getMonth(), today.getDate() - (length - 1 - index));
    const within = grouped.get(date.toDateString()) ?? [];
    return { date, hours: within, ...totalOf(within) };
  });
}

/** The dearest first. */
export function byProject(hours: Outlay[]): (Total & { projectId: string })[] {
  const grouped = groupBy(hours, (hour) => hour.projectId);
  const totals = [...grouped].map(([projectId, within]) => ({ projectId, ...totalOf(within) }));
  return totals.sort((a, b) => b.costUsd - a.costUsd || b.tokens - a.tokens);
}

/** The top of an axis: a round number, no smaller than `value`, whose half is round too. */
export function axisTop(value: number): number {
  if (value <= 0) return 1;
  const magnitude = 10 ** Math.floor(Math.log10(value));
  const step = [1, 2, 4, 6, 8].find((candidate) => candidate * magnitude >= value) ?? 10;
  return step * magnitude;
}

function groupBy(hours: Outlay[], keyOf: (hour: Outlay) => string): Map<string, Outlay[]> {
  const groups = new Map<string, Outlay[]>();
  for (const hour of hours) {
    const group = groups.get(keyOf(hour)) ?? [];
    group.push(hour);
    groups.set(keyOf(hour), group);
  }
  return groups;
}
