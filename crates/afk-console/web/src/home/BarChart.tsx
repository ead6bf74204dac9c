// A bar chart that fills its width.

import { clsx } from "clsx";
import type { PointerEvent, ReactNode } from "react";
import { axisTop } from "./totals";

interface BarChartProps {
  title: string;
  bars: { label: string; value: number }[];
  format: (value: number) => string;
  pointedAt: number | null;
  onPoint: (index: number | null) => void;
}

/** In percent of the height, so that a day with any spending can be seen. */
const SHORTEST_BAR = 1.5;
const BAR_SHARE = 0.68;

export function BarChart({ title, bars, format, pointedAt, onPoint }: BarChartProps): ReactNode {
  const top = axisTop(Math.max(...bars.map((bar) => bar.value)));
  const slot = 100 / bars.length;
  const spoken = bars.filter((bar) => bar.value > 0).map((bar) => `${bar.label}: ${format(bar.value)}`);

  function point(event: PointerEvent<SVGSVGElement>): void {
    const box = event.currentTarget.getBoundingClientRect();
    const index = Math.floor(((event.clientX - box.left) / box.width) * bars.length);
    onPoint(index >= 0 && index < bars.length ? index : null);
  }

  return (
    <div className="grid grid-cols-[auto_minmax(0,1fr)] gap-2 text-2xs text-faint tabular-nums">
      <div aria-hidden className="-my-2 flex flex-col justify-between text-right">
        <span>{format(top)}</span>
        <span>{format(top / 2)}</span>
        <span>{format(0)}</span>
      </div>
      <svg
        role="img"
        aria-label={[title, ...spoken].join(". ")}
        className="h-32 w-full touch-pan-y overflow-visible"
        onPointerDown={point}
        onPointerMove={point}
        onPointerLeave={() => onPoint(null)}
      >
        {["0%", "50%", "100%"].map((y) => (
          <line key={y} x1="0" x2="100%" y1={y} y2={y} className="stroke-line" shapeRendering="crispEdges" />
        ))}
        {bars.map(({ label, value }, index) => {
          const height = Math.max((value / top) * 100, SHORTEST_BAR);
          return (
            <rect
              key={label}
              x={`${(index + (1 - BAR_SHARE) / 2) * slot}%`}
              y={`${100 - height}%`}
              width={`${slot * BAR_SHARE}%`}
              height={`${height}%`}
              rx="1.5"
              className={clsx(
                value > 0 ? "fill-accent" : "fill-line-strong",
                pointedAt !== null && pointedAt !== index && "opacity-40",
              )}
            />
          );
        })}
      </svg>
      <div aria-hidden className="col-start-2 flex justify-between">
        <span>{bars[0]?.label}</span>
        <span>{bars.at(-1)?.label}</span>
      </div>
    </div>
  );
}
