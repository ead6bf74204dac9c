// What a transcript shows for each event, taken by itself.

import type { UserMessage } from "../../api/types";
import { describeExit } from "../../content/exit";
import type { Answer, Reply, SessionEvent, ToolCall, ToolResult, TurnEnd } from "../../content/protocol";
import { describeSetting } from "./settings";

export interface CallRow {
  readonly kind: "call";
  readonly call: ToolCall;
  readonly result: ToolResult | null;
  readonly isDenied: boolean;
}

export interface NoticeRow {
  readonly kind: "notice";
  readonly tone: "quiet" | "caution" | "bad";
  readonly text: string;
}

/** One or more retries with no other row between them. */
export interface RetryRow {
  readonly kind: "retry";
  readonly count: number;
  readonly latest: Extract<SessionEvent, { type: "retry" }>;
}

export interface MessageRow {
  readonly kind: "message";
  readonly message: UserMessage;
  /** The moment before it, if the session can be rewound to there. */
  readonly before: { session: string; seq: number } | null;
}

export interface StageRow {
  readonly kind: "stage";
  readonly label: string;
  readonly role: string;
  /** The message that the workflow began it with. */
  readonly prompt: MessageRow | null;
}

export type Row =
  | StageRow
  | CallRow
  | NoticeRow
  | RetryRow
  | MessageRow
  | { readonly kind: "prose"; readonly text: string }
  | { readonly kind: "aside"; readonly title: string; readonly text: string }
  | { readonly kind: "question" | "plan"; readonly call: string; readonly text: string }
  | { readonly kind: "shell"; readonly command: string; readonly output: string; readonly failure: string | null }
  | { readonly kind: "shipping"; readonly run: string };

export type TranscriptEvent = SessionEvent & { session: string };

/** These calls show as the question or plan that they put. */
const ASKING_TOOLS = ["ask_user", "propose_plan"];

/** A session or a fork begins by setting its model, which is no change. */
const OPENING_EVENTS = 2;

/** How a /ship ends when its run has not landed yet. The run's own row says that, and stays up to date. */
const NOT_SHIPPED = "not shipped: ";

const WITHHELD = {
  documents: "The model refused the request, so PDFs now go as their text.",
  new_images: "The model refused the request, so it goes on without the new images.",
  images: "The model refused the request, so it goes on without the images.",
  nothing: "The attachments were not the cause, and will be sent again.",
};

export function rowsOf(event: TranscriptEvent): Row[] {
  switch (event.type) {
    case "user_message": {
      const message = { text: event.text, attachments: event.attachments, key: event.key };
      return [{ kind: "message", message, before: { session: event.session, seq: event.seq - 1 } }];
    }
    case "reply":
      return replyRows(event);
    case "asked":
      if (event.request.kind === "question") {
        return [{ kind: "question", call: event.call, text: event.request.question }];
      }
      return event.request.kind === "plan" ? [{ kind: "plan", call: event.call, text: event.request.plan }] : [];
    case "answered":
      return answerRows(event.answer);
    case "shell_ran": {
      const failure = event.exit ? describeExit(event.exit) : null;
      return [{ kind: "shell", command: event.command, output: event.output, failure }];
    }
    case "stage_began":
      return [{ kind: "stage", label: event.label, role: event.role, prompt: null }];
    case "shipping":
      return [{ kind: "shipping", run: event.run }];
    case "compacted":
      return [{ kind: "aside", title: "Compacted: the conversation so far is now a summary", text: event.summary }];
    case "results_cleared":
      return notice("quiet", "Compacted: old tool output was cleared.");
    case "retry":
      return [{ kind: "retry", count: 1, latest: event }];
    case "warning":
      return notice("caution", event.text);
    case "attachments_withheld":
      return notice("quiet", WITHHELD[event.which]);
    case "set":
      return event.seq > OPENING_EVENTS ? notice("quiet", describeSetting(event.setting)) : [];
    case "forked":
      return notice("quiet", "Forked here. The original stays as it was.");
    case "rewound":
      return notice("quiet", event.what === "files" ? "Rewound the files." : "Rewound to here.");
    case "taken_up":
      return notice("caution", "The turn was cut short here, when afk stopped.");
    case "turn_ended":
      return endRows(event.end);
    case "chore_ended":
      return event.error?.startsWith(NOT_SHIPPED) ? [] : notice("bad", event.error);
    default:
      return [];
  }
}

/** The one row that two neighbours make, if they make one. */
export function joined(earlier: Row | undefined, later: Row | undefined): Row | null {
  if (earlier?.kind === "stage" && !earlier.prompt && later?.kind === "message") return { ...earlier, prompt: later };
  if (earlier?.kind !== "retry" || later?.kind !== "retry") return null;
  return { ...later, count: earlier.count + later.count };
}

function notice(tone: NoticeRow["tone"], text: string | null | undefined): Row[] {
  return text ? [{ kind: "notice", tone, text }] : [];
}

function replyRows(reply: Reply): Row[] {
  const rows = reply.blocks.flatMap((block): Row[] => {
    if (block.type === "tool_call") {
      return ASKING_TOOLS.includes(block.name) ? [] : [{ kind: "call", call: block, result: null, isDenied: false }];
    }
    if (!block.text.trim()) return [];
    return [block.type === "text" ? { kind: "prose", text: block.text } : thought(block.text)];
  });
  return [...rows, ...notice("caution", reply.stop === "refused" ? "The model declined to go on." : null)];
}

function thought(text: string): Row {
  return { kind: "aside", title: "Thought", text };
}

function answerRows(answer: Answer): Row[] {
  if (answer.kind === "reply") return [{ kind: "message", message: answer, before: null }];
  if (answer.kind === "allow") return notice("quiet", "Approved.");
  return notice("quiet", answer.kind === "dismiss" ? "Declined. The turn ends here." : null);
}

function endRows(end: TurnEnd): Row[] {
  switch (end.state) {
    case "stopped":
      return notice("quiet", "Stopped. The work so far is kept.");
    case "limit_reached":
      return notice(
        "caution",
        `Paused: the agent reached its limit on ${end.limit === "turn" ? "the time for one turn" : end.limit}.`,
      );
    case "waiting_for_quota":
      return notice("caution", `The quota is spent: ${end.error}`);
    case "failed":
      return notice("bad", end.error);
    default:
      return [];
  }
}
