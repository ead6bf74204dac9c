// The notification settings as the flat fields of a form, and back again.

import type { MailSecurity, NoticeSettings } from "../api/types";
import type { Faults } from "../state/form";
import { emailFault, required, wholeNumberFault } from "../text/rules";

export interface NoticeFields {
  whenNeeded: boolean;
  whenRunEnds: boolean;
  delaySeconds: string;
  hasEmail: boolean;
  to: string;
  from: string;
  host: string;
  port: string;
  security: MailSecurity;
  username: string;
  /** Empty to keep the stored one, which the hub never gives back. */
  password: string;
}

export const USUAL_PORTS = { starttls: "587", tls: "465", none: "25" };

const LONGEST_DELAY_SECONDS = 3600;

export function noticeFields({ whenNeeded, whenRunEnds, delaySeconds, email }: NoticeSettings): NoticeFields {
  return {
    whenNeeded,
    whenRunEnds,
    delaySeconds: String(delaySeconds),
    hasEmail: Boolean(email),
    to: email?.to ?? "",
    from: email?.from ?? "",
    host: email?.host ?? "",
    port: email ? String(email.port) : USUAL_PORTS.starttls,
    security: email?.security ?? "starttls",
    username: email?.username ?? "",
    password: "",
  };
}

export function noticeFaults(fields: NoticeFields): Faults<NoticeFields> {
  const delaySeconds = wholeNumberFault(fields.delaySeconds, 0, LONGEST_DELAY_SECONDS);
  if (!fields.hasEmail) return { delaySeconds };
  return {
    delaySeconds,
    to: emailFault(fields.to),
    from: emailFault(fields.from),
    host: required(fields.host, "Enter the name of your mail server."),
    port: wholeNumberFault(fields.port, 1, 65_535),
  };
}

export function noticeSettings(fields: NoticeFields): NoticeSettings {
  const email = {
    to: fields.to.trim(),
    from: fields.from.trim(),
    host: fields.host.trim(),
    port: Number(fields.port),
    security: fields.security,
    username: fields.username.trim() || null,
    password: fields.password || undefined,
  };
  return {
    whenNeeded: fields.whenNeeded,
    whenRunEnds: fields.whenRunEnds,
    delaySeconds: Number(fields.delaySeconds),
    email: fields.hasEmail ? email : null,
  };
}
