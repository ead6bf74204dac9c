// A project's install, build and check commands, as rows to edit.

import { Plus, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Gate } from "../api/types";
import { Button, IconButton } from "../ui/Button";
import { Textarea } from "../ui/Field";
import { Notice } from "../ui/Notice";
import { type CommandRow, type GatePart, type GateRows, rowsOf } from "./commands";

const PARTS = [
  { part: "install", title: "Install", noun: "Install command", hint: "Prepares each checkout." },
  { part: "build", title: "Build", noun: "Build command", hint: "Runs before the checks." },
  {
    part: "checks",
    title: "Checks",
    noun: "Check",
    hint: "All must pass. If some are fast, only those run again when the branch moves.",
  },
] as const satisfies { part: GatePart; title: string; noun: string; hint: string }[];

interface GateFieldsProps {
  rows: GateRows;
  /** The repository's own commands, which overrule these part by part. */
  committed: Gate;
  /** What is wrong with the checks. */
  fault?: string;
  onChange: (rows: GateRows) => void;
}

export function GateFields({ rows, committed, fault, onChange }: GateFieldsProps): ReactNode {
  const overruling = rowsOf(committed);
  return PARTS.map(({ part, ...words }) => (
    <PartFields
      key={part}
      {...words}
      rows={rows[part]}
      overruling={overruling[part]}
      canBeFast={part === "checks"}
      fault={part === "checks" ? fault : undefined}
      onChange={(edited) => onChange({ ...rows, [part]: edited })}
    />
  ));
}

interface PartFieldsProps {
  title: string;
  noun: string;
  hint: string;
  rows: CommandRow[];
  overruling: CommandRow[];
  canBeFast: boolean;
  fault: string | undefined;
  onChange: (rows: CommandRow[]) => void;
}

function PartFields({ title, noun, hint, rows, overruling, canBeFast, fault, onChange }: PartFieldsProps): ReactNode {
  const [hasAdded, setAdded] = useState(false);
  const name = noun.toLowerCase();

  function add(): void {
    setAdded(true);
    onChange([...rows, { text: "", isFast: false }]);
  }

  return (
    <fieldset aria-label={title} className="flex min-w-0 flex-col gap-1.5">
      <div className="flex items-start justify-between gap-3">
        <div>
          <p className="font-medium text-sm">{title}</p>
          <p className="text-faint text-xs">{hint}</p>
        </div>
        <Button size="sm" variant="ghost" icon={Plus} aria-label={`Add ${name}`} onClick={add}>
          Add
        </Button>
      </div>
      {overruling.length > 0 && (
        <Notice>
          The repository's afk-dev.config.json overrules this part with:
          <code className="block whitespace-pre-wrap text-xs">{overruling.map((row) => row.text).join("\n")}</code>
        </Notice>
      )}
      {rows.map((row, index) => (
        <div key={index} className="flex items-start gap-1">
          <Textarea
            aria-label={`${noun} ${index + 1}`}
            aria-invalid={Boolean(fault)}
            autoFocus={hasAdded && !row.text}
            autoCapitalize="none"
            spellCheck={false}
            value={row.text}
            onChange={(event) => onChange(rows.with(index, { ...row, text: event.target.value }))}
            className="min-h-8! min-w-0 flex-1 py-[0.3125rem]! font-mono max-md:min-h-10! max-md:py-[0.4375rem]!"
          />
          {canBeFast && (
            <label className="flex h-8 items-center gap-1.5 pr-1 pl-2 text-muted text-sm max-md:h-10">
              <input
                type="checkbox"
                aria-label={`Fast, ${name} ${index + 1}`}
                checked={row.isFast}
                onChange={(event) => onChange(rows.with(index, { ...row, isFast: event.target.checked }))}
                className="size-3.5 accent-accent"
              />
              Fast
            </label>
          )}
          <IconButton
            icon={X}
            label={`Remove ${name} ${index + 1}`}
            onClick={() => onChange(rows.toSpliced(index, 1))}
          />
        </div>
      ))}
      {fault && (
        <p role="alert" className="text-bad text-xs">
          {fault}
        </p>
      )}
    </fieldset>
  );
}
