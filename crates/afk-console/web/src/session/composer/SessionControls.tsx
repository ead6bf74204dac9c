// The composer's settings and gauges: mode, effort, runtime, model, context and cost.

import { useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { Bot, ClipboardList, Cpu, Gauge, Shield, ShieldOff } from "lucide-react";
import type { ReactNode } from "react";
import { agentSettingsQuery } from "../../api/queries";
import type { Session } from "../../api/types";
import { NATIVE, OWN_MODEL } from "../../models/runtimes";
import { capitalised, cost, tokens } from "../../text/format";
import { EFFORT_LABELS, MODE_LABELS } from "../../text/states";
import { Button } from "../../ui/Button";
import { Menu, MenuItem } from "../../ui/Menu";
import { slash } from "../actions";
import { useDiagnostics } from "../Diagnostics";
import type { Steering } from "../useSteering";

const MODE_ICONS = { default: Shield, plan: ClipboardList, autonomous: Bot, bypassPermissions: ShieldOff };
const MODE_TONES = { default: "", plan: "text-accent-ink!", autonomous: "", bypassPermissions: "text-bad!" };
const EFFORTS = Object.entries({ default: "The model's default", ...EFFORT_LABELS });
const CONTROL = { size: "sm", variant: "ghost" } as const;
const NEARLY_FULL = 80;

interface ControlsProps {
  session: Session;
  steering: Steering;
}

export function SessionControls({ session, steering }: ControlsProps): ReactNode {
  const { mode, runtime, model, effort } = session;
  const modes = useQuery(agentSettingsQuery).data?.modes ?? [];
  const modeButton = (
    <Button
      {...CONTROL}
      icon={MODE_ICONS[mode]}
      aria-label={`Mode: ${MODE_LABELS[mode]}`}
      className={clsx("px-2!", MODE_TONES[mode])}
    >
      <span className={clsx(mode !== "plan" && "max-md:hidden")}>{MODE_LABELS[mode]}</span>
    </Button>
  );
  const effortButton = (
    <Button {...CONTROL} icon={Gauge} aria-label={`Effort: ${effort ?? "default"}`} className="px-2!">
      <span className="max-md:hidden">{effort ? EFFORT_LABELS[effort] : "Effort"}</span>
    </Button>
  );
  return (
    <>
      <Menu trigger={modeButton} side="top" align="start">
        {modes.map(({ name, meaning }) => (
          <MenuItem
            key={name}
            icon={MODE_ICONS[name]}
            detail={capitalised(meaning)}
            isChosen={name === mode}
            isDanger={name === "bypassPermissions"}
            onClick={() => steering.act(slash("mode", name))}
          >
            {MODE_LABELS[name]}
          </MenuItem>
        ))}
      </Menu>
      <Menu trigger={effortButton} side="top" align="start">
        {EFFORTS.map(([name, label]) => (
          <MenuItem
            key={name}
            isChosen={name === (effort ?? "default")}
            onClick={() => steering.act(slash("effort", name))}
          >
            {label}
          </MenuItem>
        ))}
      </Menu>
      <Button
        {...CONTROL}
        icon={Cpu}
        aria-label={`Runtime: ${runtime}`}
        title="Runtime"
        className={clsx("px-2!", runtime !== NATIVE && "shrink! min-w-0")}
        onClick={() => steering.act(slash("runtime"))}
      >
        {runtime !== NATIVE && <span className="truncate">{runtime}</span>}
      </Button>
      <Button
        {...CONTROL}
        aria-label={`Model: ${model ?? "none"}`}
        className="shrink! min-w-0 px-2!"
        onClick={() => steering.act(slash("model"))}
      >
        <span className="truncate">{model && model !== OWN_MODEL ? model.split("/").at(-1) : "Model"}</span>
      </Button>
      <Usage session={session} steering={steering} />
    </>
  );
}

function Usage({ session, steering }: ControlsProps): ReactNode {
  const size = useDiagnostics(session).data?.contextWindow;
  const percent = size ? Math.min(100, Math.round((100 * session.contextTokens) / size)) : null;
  const used = percent === null ? tokens(session.contextTokens) : `${percent}%`;
  const label = `Context used, and cost: ${used} ${cost(session.spend.costUsd)}`;
  return (
    <Button
      {...CONTROL}
      aria-label={label}
      title={label}
      className="ml-auto px-2! font-normal! tabular-nums"
      onClick={() => steering.open("diagnostics")}
    >
      {percent !== null && (
        <svg aria-hidden="true" viewBox="0 0 16 16" className="size-3.5 -rotate-90 fill-none stroke-[2.5]">
          <circle cx="8" cy="8" r="6" className="stroke-line-strong" />
          <circle
            cx="8"
            cy="8"
            r="6"
            pathLength={100}
            strokeDasharray={`${percent} 100`}
            className={percent >= NEARLY_FULL ? "stroke-warn" : "stroke-muted"}
          />
        </svg>
      )}
      <span className="max-md:hidden">{used}</span>{" "}
      {session.spend.costUsd != null && <span className="md:ml-1">{cost(session.spend.costUsd)}</span>}
    </Button>
  );
}
