// Settings › Notifications: push to this device, when to notify, and e-mail.

import { useMutation, useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { Send } from "lucide-react";
import type { ReactNode } from "react";
import { api, unwrap } from "../api/client";
import type { MailSecurity, NoticeSettings } from "../api/types";
import { pushStatus, subscribe, unsubscribe } from "../pwa/push";
import { type Form, useForm } from "../state/form";
import { Button } from "../ui/Button";
import { Field, Input, type Option, Select, TWO_COLUMNS } from "../ui/Field";
import { ErrorNotice } from "../ui/Notice";
import { CARD, Loaded } from "../ui/Page";
import { Switch } from "../ui/Switch";
import { toast } from "../ui/toast";
import { Group, SavedForm } from "./layout";
import { type NoticeFields, noticeFaults, noticeFields, noticeSettings, USUAL_PORTS } from "./noticeFields";
import { settingsChanged } from "./saved";

const SECURITIES: Option<MailSecurity>[] = [
  { value: "starttls", label: "STARTTLS" },
  { value: "tls", label: "TLS" },
  { value: "none", label: "None" },
];

export function Notifications(): ReactNode {
  const notices = useQuery({ queryKey: ["settings", "notices"], queryFn: () => unwrap(api.GET("/settings/notices")) });
  return (
    <>
      <Group title="This device">
        <Push />
      </Group>
      <Group title="All devices">
        <Loaded query={notices} what="notifications">
          {(saved) => <NoticesForm saved={saved} />}
        </Loaded>
      </Group>
    </>
  );
}

function Push(): ReactNode {
  const status = useQuery({ queryKey: ["settings", "push"], queryFn: pushStatus });
  const change = useMutation({
    mutationFn: (isOn: boolean) => (isOn ? subscribe() : unsubscribe()),
    onSettled: () => status.refetch(),
    meta: { showsError: true },
  });
  const hint = change.isPending ? "Waiting for the browser…" : "They arrive even while the console is closed.";

  return (
    <div className={clsx(CARD, "flex flex-col gap-3 p-4")}>
      <Switch
        label="Push notifications"
        hint={status.data?.obstacle ?? hint}
        isOn={status.data?.isOn ?? false}
        disabled={!status.data || status.data.obstacle !== null || change.isPending}
        onChange={change.mutate}
      />
      <ErrorNotice error={change.error ?? status.error} />
      {status.data?.isOn && <TestButton channel="push" label="Send a test push" />}
    </div>
  );
}

function NoticesForm({ saved }: { saved: NoticeSettings }): ReactNode {
  const form = useForm({
    initial: noticeFields(saved),
    validate: noticeFaults,
    submit: async (fields) => {
      await unwrap(api.PUT("/settings/notices", { body: noticeSettings(fields) }));
      await settingsChanged();
    },
  });
  const { values, faults, set } = form;
  const test = saved.email && !form.isDirty && <TestButton channel="email" label="Send a test e-mail" />;

  return (
    <SavedForm form={form} extra={test}>
      <Switch
        label="When I am needed"
        hint="An agent has a question, a plan or something to approve."
        isOn={values.whenNeeded}
        onChange={(whenNeeded) => set({ whenNeeded })}
      />
      <Switch
        label="When a run ends"
        hint="It shipped, or it failed."
        isOn={values.whenRunEnds}
        onChange={(whenRunEnds) => set({ whenRunEnds })}
      />
      <Field
        label="Seconds to wait first"
        hint="Nothing is sent if you answer in that time."
        error={faults.delaySeconds}
      >
        <Input {...form.text("delaySeconds")} inputMode="numeric" className="max-w-24" />
      </Field>
      <hr className="-mx-4" />
      <Switch
        label="E-mail"
        hint="Sent through a mail server of your own."
        isOn={values.hasEmail}
        onChange={(hasEmail) => set({ hasEmail })}
      />
      {values.hasEmail && <EmailFields form={form} saved={saved.email} />}
    </SavedForm>
  );
}

function EmailFields({ form, saved }: { form: Form<NoticeFields>; saved: NoticeSettings["email"] }): ReactNode {
  const { values, faults, set } = form;
  // The hub never sends a stored password to another server, or for another user.
  const hasPassword = saved?.hasPassword && saved.host === values.host && (saved.username ?? "") === values.username;

  function secure(security: MailSecurity): void {
    const isUsualPort = values.port === USUAL_PORTS[values.security];
    set({ security, port: isUsualPort ? USUAL_PORTS[security] : values.port });
  }

  return (
    <div className={TWO_COLUMNS}>
      <Field label="To" error={faults.to}>
        <Input {...form.text("to")} type="email" placeholder="you@example.com" />
      </Field>
      <Field label="From" error={faults.from}>
        <Input {...form.text("from")} type="email" placeholder="afk@example.com" />
      </Field>
      <Field label="SMTP server" error={faults.host}>
        <Input {...form.text("host")} autoCapitalize="none" placeholder="smtp.example.com" />
      </Field>
      <div className="grid grid-cols-2 gap-3">
        <Field label="Encryption">
          <Select value={values.security} options={SECURITIES} onChange={secure} />
        </Field>
        <Field label="Port" error={faults.port}>
          <Input {...form.text("port")} inputMode="numeric" />
        </Field>
      </div>
      <Field label="User name">
        <Input {...form.text("username")} autoCapitalize="none" placeholder="Optional" />
      </Field>
      <Field label="Password">
        <Input
          {...form.text("password")}
          type="password"
          autoComplete="new-password"
          placeholder={hasPassword ? "Stored. Type to replace it" : "Optional"}
        />
      </Field>
    </div>
  );
}

function TestButton({ channel, label }: { channel: "push" | "email"; label: string }): ReactNode {
  const test = useMutation({
    mutationFn: () => unwrap(api.POST("/notices/test", { body: { channel } })),
    onSuccess: () => toast("The test was sent."),
  });
  return (
    <Button icon={Send} className="self-start" isBusy={test.isPending} onClick={() => test.mutate()}>
      {label}
    </Button>
  );
}
