// Short names for the types that are generated from the hub's OpenAPI document.

import type { components } from "./schema.gen";

export type Schemas = components["schemas"];

export type Action = Schemas["Action"];
export type Attachment = Schemas["Attachment"];
export type Effort = Schemas["Effort"];
export type FileChange = Schemas["FileChange"];
export type PermissionMode = Schemas["PermissionMode"];
export type Project = Schemas["Project"];
export type Run = Schemas["Run"];
export type RunCommand = Schemas["RunCommand"];
export type Session = Schemas["Session"];
export type UserMessage = Schemas["UserMessage"];
export type AgentSettings = Schemas["AgentSettings"];
export type ApiKey = Schemas["ApiKey"];
export type Device = Schemas["Device"];
export type Folders = Schemas["Folders"];
export type GitSettings = Schemas["GitSettings"];
export type NoticeSettings = Schemas["NoticeSettings"];
export type Pairing = Schemas["Pairing"];
export type Provider = Schemas["Provider"];
export type Retention = Schemas["Retention"];
export type Setup = Schemas["Setup"];
export type SpentHour = Schemas["SpentHour"];
export type RetentionEffect = Schemas["RetentionEffect"];
