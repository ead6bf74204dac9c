// The parts that the hub's reports and menus are made of.

import { clsx } from "clsx";
import { TriangleAlert } from "lucide-react";
import { Fragment, type ReactNode } from "react";
import { FileLine } from "../../changes/FileLine";
import { PatchPreview } from "../../changes/PatchList";
import { CodeBlock } from "../../content/CodeBlock";
import { Markdown } from "../../content/Markdown";
import type { Part } from "../../content/protocol";
import { SHORTCUTS } from "../../keys/shortcuts";
import { capitalised } from "../../text/format";
import { ShortcutKeys } from "../../ui/Kbd";
import { Ticked } from "../../ui/Ticked";

export function Parts({ parts }: { parts: readonly Part[] }): ReactNode {
  return (
    <div className="wrap-anywhere space-y-2.5 text-sm">
      {parts.map((part, index) => (
        <PartView key={index} part={part} />
      ))}
    </div>
  );
}

function PartView({ part }: { part: Part }): ReactNode {
  switch (part.type) {
    case "text":
      return <p className="whitespace-pre-wrap">{part.value}</p>;
    case "remark":
      return (
        <p className="whitespace-pre-wrap text-faint text-xs">
          <Ticked text={part.value} />
        </p>
      );
    case "caution":
      return (
        <p className="flex gap-2 text-warn">
          <TriangleAlert className="mt-[0.1875rem] size-3.5" />
          {part.value}
        </p>
      );
    case "markdown":
      return <Markdown text={part.value} />;
    case "code":
      return <CodeBlock code={part.value.text} language={part.value.language} isWrapped />;
    case "fields":
      return <Fields fields={part.value} />;
    case "files":
      return (
        <ul className="divide-y rounded-lg border">
          {part.value.map((file) => (
            <li key={file.path} className="flex h-8 items-center gap-2 px-3">
              <FileLine file={file} />
            </li>
          ))}
        </ul>
      );
    case "patch":
      return <PatchPreview patch={part.value} />;
    case "quote":
      return (
        <blockquote className={clsx("border-l-2 pl-3", part.value.isUser ? "border-accent-ink" : "text-muted")}>
          <p className="line-clamp-4 whitespace-pre-wrap">{part.value.text}</p>
        </blockquote>
      );
    case "keys":
      return (
        <ul className="space-y-1.5 border-t pt-3 max-md:hidden">
          {SHORTCUTS.map(({ id, label }) => (
            <li key={id} className="flex items-center justify-between">
              {label}
              <ShortcutKeys id={id} />
            </li>
          ))}
        </ul>
      );
  }
}

/** A label and its value. */
export type Labelled = readonly string[] | readonly [string, ReactNode];

export function Fields({ fields }: { fields: readonly Labelled[] }): ReactNode {
  return (
    <dl className="wrap-anywhere grid grid-cols-[fit-content(45%)_1fr] gap-x-6 gap-y-1.5 text-sm">
      {fields.map(([label = "", value], index) => (
        <Fragment key={index}>
          <dt className="text-faint">{capitalised(label)}</dt>
          <dd className="whitespace-pre-wrap">{value}</dd>
        </Fragment>
      ))}
    </dl>
  );
}
