// Short names for the generated types that transcripts, menus and runs are made of.

import type { Schemas } from "../api/types";

export type Activity = Schemas["Activity"];
export type Answer = Schemas["Answer"];
export type CheckResult = Schemas["CheckResult"];
export type Choice = Schemas["Choice"];
export type Chore = Schemas["Chore"];
export type Delivery = Schemas["Delivery"];
export type Exit = Schemas["Exit"];
export type Grant = Schemas["Grant"];
export type HubMenu = Schemas["Menu"];
export type HubResponse = Schemas["Response"];
export type Part = Schemas["Part"];
export type Queued = Schemas["Queued"];
export type Reply = Schemas["Reply"];
export type RunEvent = Schemas["RunEventRecord"];
export type SessionCommand = Schemas["SessionCommand"];
export type SessionEvent = Schemas["SessionEventRecord"];
export type SessionFrame = Schemas["SessionFrame"];
export type Setting = Schemas["Setting"];
export type Slash = Schemas["Slash"];
export type Task = Schemas["Task"];
export type ToolCall = Schemas["ToolCall"];
export type ToolResult = Schemas["ToolResult"];
export type TurnEnd = Schemas["TurnEnd"];
