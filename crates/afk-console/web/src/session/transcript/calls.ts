// A tool call in a few words.

import {
  FileDiff,
  FilePen,
  FilePlus,
  FileText,
  FolderSearch,
  ListChecks,
  type LucideIcon,
  Search,
  Signpost,
  Terminal,
  Wrench,
} from "lucide-react";
import type { ToolCall } from "../../content/protocol";

export interface CallSummary {
  icon: LucideIcon;
  verb: string;
  subject: string;
}

const TOOLS = new Map<string, Omit<CallSummary, "subject">>([
  ["bash", { icon: Terminal, verb: "Run" }],
  ["job", { icon: Terminal, verb: "Check job" }],
  ["read_file", { icon: FileText, verb: "Read" }],
  ["write_file", { icon: FilePlus, verb: "Write" }],
  ["edit_file", { icon: FilePen, verb: "Edit" }],
  ["glob", { icon: FolderSearch, verb: "Find" }],
  ["grep", { icon: Search, verb: "Search" }],
  ["workspace_diff", { icon: FileDiff, verb: "Review the changes" }],
  ["task_list", { icon: ListChecks, verb: "Update the tasks" }],
  ["choose_route", { icon: Signpost, verb: "Choose the route" }],
]);
/** The arguments that say most about a call, best first. */
const TELLING = ["command", "pattern", "path", "file_path", "filePath", "url", "query", "route", "id", "description"];

export function summarise(call: ToolCall, workspace?: string | null): CallSummary {
  const given = argumentsOf(call);
  const subject = String(TELLING.map((name) => given[name]).find(isPlain) ?? "");
  const isInside = workspace && call.name !== "bash" && subject.startsWith(`${workspace}/`);
  return {
    ...(TOOLS.get(call.name) ?? { icon: Wrench, verb: call.name }),
    subject: isInside ? subject.slice(workspace.length + 1) : subject,
  };
}

/** A model can write anything there. */
function argumentsOf(call: ToolCall): Record<string, unknown> {
  try {
    return Object(JSON.parse(call.arguments));
  } catch {
    return {};
  }
}

function isPlain(value: unknown): boolean {
  return typeof value === "string" || typeof value === "number";
}
