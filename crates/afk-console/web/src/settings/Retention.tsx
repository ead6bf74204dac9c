// Settings › History: the retention policy, and a preview of what it would do.

import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api, unwrap } from "../api/client";
import type { RetentionBatch, RetentionPolicy, RetentionSweep } from "../api/types";
import { useForm } from "../state/form";
import { count } from "../text/format";
import { type Fault, optional, wholeNumberFault } from "../text/rules";
import { sessionTitle } from "../text/states";
import { Age } from "../ui/Age";
import { Button } from "../ui/Button";
import { Confirm } from "../ui/Dialog";
import { Field, Input, TWO_COLUMNS } from "../ui/Field";
import { Loaded } from "../ui/Page";
import { Group, Rows, SavedForm } from "./layout";
import { settingsChanged } from "./saved";

const MOST_DAYS = 3650;
const MOST_NAMED = 8;

export function Retention(): ReactNode {
  const policy = useQuery({
    queryKey: ["settings", "retention"],
    queryFn: () => unwrap(api.GET("/settings/retention")),
  });
  return (
    <Loaded query={policy} what="the policy">
      {(saved) => <PolicyForm saved={saved} />}
    </Loaded>
  );
}

function PolicyForm({ saved }: { saved: RetentionPolicy }): ReactNode {
  const form = useForm({
    initial: { archive: String(saved.archiveAfterDays ?? ""), remove: String(saved.deleteAfterDays ?? "") },
    validate: ({ archive, remove }) => ({ archive: daysFault(archive), remove: daysFault(remove) }),
    submit: async (fields) => {
      await unwrap(api.PUT("/settings/retention", { body: policyOf(fields) }));
      await settingsChanged();
    },
  });

  return (
    <>
      <SavedForm form={form} extra={<p className="text-faint text-xs">A saved policy is applied every hour.</p>}>
        <div className={TWO_COLUMNS}>
          <Field label="Archive after" hint="Days that a session has been idle." error={form.faults.archive}>
            <Input {...form.text("archive")} inputMode="numeric" placeholder="Never" />
          </Field>
          <Field label="Delete after" hint="Days that it has been archived." error={form.faults.remove}>
            <Input {...form.text("remove")} inputMode="numeric" placeholder="Never" />
          </Field>
        </div>
      </SavedForm>
      {form.isValid && <Preview policy={policyOf(form.values)} isSaved={!form.isDirty} />}
    </>
  );
}

function Preview({ policy, isSaved }: { policy: RetentionPolicy; isSaved: boolean }): ReactNode {
  const preview = useQuery({
    queryKey: ["settings", "retention preview", policy],
    queryFn: () => unwrap(api.POST("/retention/preview", { body: policy })),
    staleTime: 0,
  });
  const effect = preview.data;
  const canApply = isSaved && effect && effect.archive.count + effect.delete.count > 0;

  return (
    <Group title="Preview" action={canApply && <ApplyNow effect={effect} />}>
      <Loaded query={preview} what="the preview">
        {(data) => (
          <Rows>
            <Affected verb="archived" {...data.archive} />
            <Affected verb="deleted" {...data.delete} />
          </Rows>
        )}
      </Loaded>
    </Group>
  );
}

function Affected({ verb, count: total, sessions }: RetentionBatch & { verb: string }): ReactNode {
  return (
    <li className="flex flex-col gap-1 px-4 py-3 text-sm">
      <p className={total > 0 ? "font-medium" : "text-muted"}>
        {total > 0 ? count(total, "session") : "Nothing"} would be {verb} now
      </p>
      {sessions.slice(0, MOST_NAMED).map((session) => (
        <p key={session.id} className="flex items-baseline justify-between gap-3 text-muted">
          <span className="truncate">{sessionTitle(session)}</span>
          <Age of={session.updatedAt} className="shrink-0 text-faint text-xs" />
        </p>
      ))}
      {total > MOST_NAMED && <p className="text-faint">and {total - MOST_NAMED} more</p>}
    </li>
  );
}

function ApplyNow({ effect }: { effect: RetentionSweep }): ReactNode {
  const [isAsking, setAsking] = useState(false);
  const apply = useMutation({
    mutationFn: () => unwrap(api.POST("/retention/apply")),
    onSuccess: (done) => settingsChanged(`Archived ${done.archive.count} and deleted ${done.delete.count}.`),
    onSettled: () => setAsking(false),
  });
  return (
    <>
      <Button size="sm" onClick={() => setAsking(true)}>
        Apply now
      </Button>
      {isAsking && (
        <Confirm
          title="Apply the policy now?"
          description={`This archives ${count(effect.archive.count, "session")}, and deletes ${effect.delete.count} for good.`}
          action="Apply"
          isBusy={apply.isPending}
          onConfirm={() => apply.mutate()}
          onClose={() => setAsking(false)}
        />
      )}
    </>
  );
}

function daysFault(text: string): Fault {
  return optional(text, (days) => wholeNumberFault(days, 1, MOST_DAYS));
}

function policyOf({ archive, remove }: { archive: string; remove: string }): RetentionPolicy {
  return { archiveAfterDays: Number(archive) || null, deleteAfterDays: Number(remove) || null };
}
