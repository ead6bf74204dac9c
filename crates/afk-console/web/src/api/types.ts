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
