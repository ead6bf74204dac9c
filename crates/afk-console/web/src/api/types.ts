// Short names for the types that are generated from the hub's OpenAPI document.

import type { components } from "./schema.gen";

export type Schemas = components["schemas"];

export type Access = Schemas["Access"];
export type Action = Schemas["Action"];
export type AgentDefaults = Schemas["AgentDefaults"];
export type ApiKey = Schemas["Key"];
export type Attachment = Schemas["Attachment"];
export type Attribution = Schemas["Attribution"];
export type Check = Schemas["Check"];
export type Device = Schemas["Device"];
export type Effort = Schemas["Effort"];
export type Evidence = Schemas["Evidence"];
export type FileChange = Schemas["FileChange"];
export type Finding = Schemas["Weighed"];
export type Folder = Schemas["Folder"];
export type Gate = Schemas["Gate"];
export type GitDefaults = Schemas["GitDefaults"];
export type Hint = Schemas["Hint"];
export type Isolation = Schemas["Isolation"];
export type Issue = Schemas["Issue"];
export type MailSecurity = Schemas["MailSecurity"];
export type ModeOffer = Schemas["ModeOffer"];
export type ModelOffer = Schemas["ModelOffer"];
export type NoticeSettings = Schemas["NoticeSettings"];
export type Outlay = Schemas["Outlay"];
export type Pairing = Schemas["Pairing"];
export type PermissionMode = Schemas["PermissionMode"];
export type Probe = Schemas["Probe"];
export type ProblemCode = Schemas["ProblemCode"];
export type Project = Schemas["Project"];
export type ProjectFacts = Schemas["ProjectFacts"];
export type ProjectSetup = Schemas["ProjectSetup"];
export type Proof = Schemas["Proof"];
export type ProofOfWork = Schemas["ProofOfWork"];
export type Provider = Schemas["Provider"];
export type RetentionBatch = Schemas["RetentionBatch"];
export type RetentionPolicy = Schemas["RetentionPolicy"];
export type RetentionSweep = Schemas["RetentionSweep"];
export type Run = Schemas["Run"];
export type RunCommand = Schemas["RunCommand"];
export type Session = Schemas["Session"];
export type Setup = Schemas["Setup"];
export type UserMessage = Schemas["UserMessage"];
export type WireFormat = Schemas["Api"];
