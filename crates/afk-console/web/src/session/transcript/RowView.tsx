// One row of a transcript.

import { clsx } from "clsx";
import {
  CircleAlert,
  ClipboardList,
  Info,
  type LucideIcon,
  MessageCircleQuestion,
  RotateCw,
  ScrollText,
  Sparkle,
  Terminal,
  TriangleAlert,
  Wrench,
} from "lucide-react";
import { memo, type ReactNode } from "react";
import { Fold } from "../../content/Fold";
import { Markdown } from "../../content/Markdown";
import { Output } from "../../content/Output";
import { briefTitle, causeOf } from "../../run/briefs";
import { InlineRun } from "../../run/InlineRun";
import { duration, sentence } from "../../text/format";
import { Ticked } from "../../ui/Ticked";
import { AttachmentList } from "../attachments";
import { CallView } from "./CallView";
import type { Feed } from "./Feed";
import { MessageView } from "./MessageView";
import type { MessageRow, NoticeRow, RetryRow, Row } from "./rows";
import { StageHeading } from "./StageHeading";

export const PROSE = "py-2 text-prose";
const DETAIL = "wrap-anywhere whitespace-pre-wrap border-l-2 pl-3 text-muted text-sm";

/** In characters. */
const LONG_PROMPT = 400;

const NOTICES = {
  quiet: { Icon: Info, className: "text-faint" },
  caution: { Icon: TriangleAlert, className: "text-warn" },
  bad: { Icon: CircleAlert, className: "text-bad" },
};

export interface RowOptions {
  /** Paths below it are shown without it. */
  workspace?: string | null;
  /** The call that waits for a person. */
  openCall?: string;
  /** Whether afk wrote this message, and not a person. */
  isBrief?: (text: string) => boolean;
  /** Left out while the session cannot be rewound. */
  onRewind?: (row: MessageRow) => void;
}

interface RowViewProps {
  id: string;
  row: Row;
  options: RowOptions;
  isRunning: boolean;
  /** Given to the call whose output is arriving. */
  liveFrom?: Feed;
}

export const RowView = memo(function RowView({ id, row, options, isRunning, liveFrom }: RowViewProps): ReactNode {
  switch (row.kind) {
    case "message":
      if (options.isBrief?.(row.message.text)) {
        return <Aside id={id} icon={Wrench} title={briefTitle(row.message.text)} text={row.message.text} />;
      }
      return <MessageView id={id} row={row} onRewind={options.onRewind} />;
    case "stage":
      return (
        <>
          <StageHeading row={row} />
          {row.prompt && <Prompt id={id} row={row.prompt} options={options} />}
        </>
      );
    case "prose":
      return (
        <div className={PROSE}>
          <Markdown text={row.text} />
        </div>
      );
    case "aside":
      return <Aside id={id} title={row.title} text={row.text} />;
    case "call":
      return <CallView {...{ id, row, options, isRunning, liveFrom }} />;
    case "question":
      // While it is open, its card shows it.
      return row.call === options.openCall ? null : <Put kind="question" text={row.text} />;
    case "plan":
      return <Put kind="plan" text={row.text} />;
    case "shell":
      return <ShellView id={id} row={row} />;
    case "shipping":
      return <InlineRun id={row.run} />;
    case "retry":
      return <RetryView id={id} row={row} />;
    case "notice":
      return <NoticeView row={row} />;
  }
});

function Prompt({ id, row, options }: { id: string; row: MessageRow; options: RowOptions }): ReactNode {
  const { text, attachments = [] } = row.message;
  if (text.length <= LONG_PROMPT && !options.isBrief?.(text)) {
    return <MessageView id={id} row={row} onRewind={options.onRewind} />;
  }
  return (
    <>
      <Aside id={id} icon={ScrollText} title={causeOf(text) ?? "The prompt for this stage"} text={text} />
      <AttachmentList attachments={attachments} />
    </>
  );
}

interface AsideProps {
  id: string;
  icon?: LucideIcon;
  title: string;
  text: string;
}

export function Aside({ id, icon: Icon = Sparkle, title, text }: AsideProps): ReactNode {
  return (
    <Fold id={id} icon={<Icon className="size-3.5" />} line={<span className="truncate">{title}</span>}>
      <p className={DETAIL}>{text.trim()}</p>
    </Fold>
  );
}

function Put({ kind, text }: { kind: "question" | "plan"; text: string }): ReactNode {
  const Icon = kind === "plan" ? ClipboardList : MessageCircleQuestion;
  return (
    <div className="py-2">
      <div className="rounded-xl border px-4 py-3 text-prose">
        <p className="mb-1.5 flex items-center gap-1.5 font-medium text-faint text-xs">
          <Icon className="size-3.5" />
          {kind === "plan" ? "Plan" : "Question"}
        </p>
        <Markdown text={text} />
      </div>
    </div>
  );
}

function ShellView({ id, row }: { id: string; row: Extract<Row, { kind: "shell" }> }): ReactNode {
  const line = (
    <>
      <span className="text-muted">You ran</span>
      <code className="truncate text-xs">{row.command}</code>
      {row.failure && <span className="text-bad text-xs">{row.failure}</span>}
    </>
  );
  return (
    <Fold id={id} icon={<Terminal className="size-3.5" />} line={line} startsOpen>
      <Output text={row.output} />
    </Fold>
  );
}

function RetryView({ id, row: { count, latest } }: { id: string; row: RetryRow }): ReactNode {
  const line = (
    <>
      <span className="text-muted">{count === 1 ? "1 retry" : `${count} retries`}</span>
      <span className="truncate">{latest.error}</span>
    </>
  );
  const detail = `Retry ${latest.attempt} of ${latest.of} in ${duration(latest.delayMs)}: ${latest.error}`;
  return (
    <Fold id={id} icon={<RotateCw className="size-3.5" />} line={line}>
      <p className={DETAIL}>
        <Ticked text={sentence(detail)} />
      </p>
    </Fold>
  );
}

function NoticeView({ row }: { row: NoticeRow }): ReactNode {
  const { Icon, className } = NOTICES[row.tone];
  return (
    <p className={clsx("flex gap-2 py-1 text-sm", className)}>
      <Icon className="mx-px mt-[0.1875rem] size-3.5" />
      <span className="wrap-anywhere min-w-0 whitespace-pre-wrap">
        <Ticked text={sentence(row.text)} />
      </span>
    </p>
  );
}
